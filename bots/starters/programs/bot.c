// A first Mastermind bot. Try it with: gcc -O2 -o bot bot.c; oracle-bot bench --strategy run:./bot
//
// It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
// and partial. It answers with one line. Print anything else to stderr.
#include <stdio.h>

// full: how many digits were right and in place. partial: right but elsewhere.
typedef struct { int guess[40], full, partial; } Turn;

// IMPROVE THIS. Fill `guess`, which is all zeros, with `length` digits, each from 0 to base - 1.
// For now it turns one position at a time until the full count moves, like a slow safecracker.
// Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
// walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in 100
// of the steps that take full, and full + partial, further from the real counts.
void next_guess(int base, int length, const Turn history[], int turns, int guess[]) {
    int position = 0, best = turns ? history[0].full : 0;
    for (const Turn *turn = history; turn < history + turns; turn++) {
        if (turn->full < best) guess[position] = 0;  // it was right before we turned it
        if (turn->full != best) position++;
        if (turn->full > best) best = turn->full;
        guess[position]++;
    }
}

int read_number(void) {
    int number;
    return scanf("%d", &number) == 1 ? number : -1;
}

int main(void) {
    static Turn history[6000];
    for (int base; (base = read_number()) > 0;) {
        int length = read_number(), turns = read_number(), guess[40] = {0};
        for (Turn *turn = history; turn < history + turns; turn++) {
            for (int place = 0; place < length; place++) turn->guess[place] = read_number();
            turn->full = read_number();
            turn->partial = read_number();
        }
        next_guess(base, length, history, turns, guess);
        for (int place = 0; place < length; place++) printf("%d ", guess[place]);
        printf("\n");
        fflush(stdout);  // without this the answer never arrives
    }
}
