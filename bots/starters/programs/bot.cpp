// A first Mastermind bot. Try it with:
// g++ -O2 -std=c++20 -o bot bot.cpp; oracle-bot bench --strategy run:./bot
//
// It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
// and partial. It answers with one line. Print anything else to std::cerr.
#include <algorithm>
#include <iostream>
#include <vector>

// full: how many digits were right and in place. partial: right but elsewhere.
struct Turn { std::vector<int> guess; int full, partial; };

// IMPROVE THIS. Return `length` digits, each from 0 to base - 1.
// For now it turns one position at a time until the full count moves, like a slow safecracker.
// Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
// walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in 100
// of the steps that take full, and full + partial, further from the real counts.
std::vector<int> next_guess(int base, int length, const std::vector<Turn>& history) {
    std::vector<int> guess(length);
    int position = 0, best = history.empty() ? 0 : history[0].full;
    for (const Turn& turn : history) {
        if (turn.full < best) guess[position] = 0;  // it was right before we turned it
        if (turn.full != best) position++;
        best = std::max(best, turn.full);
        guess[position]++;
    }
    return guess;
}

int main() {
    std::ios::sync_with_stdio(false);
    for (int base, length, turns; std::cin >> base >> length >> turns;) {
        std::vector<Turn> history(turns, Turn{std::vector<int>(length), 0, 0});
        for (Turn& turn : history) {
            for (int& digit : turn.guess) std::cin >> digit;
            std::cin >> turn.full >> turn.partial;
        }
        for (int digit : next_guess(base, length, history)) std::cout << digit << ' ';
        std::cout << std::endl;  // this also flushes, without which the answer never arrives
    }
}
