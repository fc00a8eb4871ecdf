// A first Mastermind bot. Try it with:
// rustc -O --edition 2021 bot.rs; oracle-bot bench --strategy run:./bot
//
// It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
// and partial. It answers with one line. Print anything else with eprintln!.
#![allow(dead_code, unused_variables)]
use std::io::BufRead;

// full: how many digits were right and in place. partial: right but elsewhere.
struct Turn<'a> { guess: &'a [usize], full: usize, partial: usize }

// IMPROVE THIS. Return `length` digits, each from 0 to base - 1.
// For now it turns one position at a time until the full count moves, like a slow safecracker.
// Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
// walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in 100
// of the steps that take full, and full + partial, further from the real counts.
fn next_guess(base: usize, length: usize, history: &[Turn]) -> Vec<usize> {
    let mut guess = vec![0; length];
    let (mut position, mut best) = (0, history.first().map_or(0, |turn| turn.full));
    for turn in history {
        if turn.full < best { guess[position] = 0; } // it was right before we turned it
        if turn.full != best { position += 1; }
        best = best.max(turn.full);
        guess[position] += 1;
    }
    guess
}

fn main() {
    for line in std::io::stdin().lock().lines() {
        let numbers: Vec<usize> = line.unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
        let (base, length) = (numbers[0], numbers[1]);
        let history: Vec<Turn> = numbers[3..].chunks(length + 2)
            .map(|turn| Turn { guess: &turn[..length], full: turn[length], partial: turn[length + 1] })
            .collect();
        let digits: Vec<String> = next_guess(base, length, &history).iter().map(usize::to_string).collect();
        println!("{}", digits.join(" "));
    }
}
