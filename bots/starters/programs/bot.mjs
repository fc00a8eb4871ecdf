// A first Mastermind bot. Try it with: oracle-bot bench --strategy "run:node bot.mjs"
//
// It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
// and partial. It answers with one line. Print anything else with console.error.
import { createInterface } from "node:readline";

// IMPROVE THIS. Return `length` digits, each from 0 to base - 1. A turn has a `guess`, and how many
// of its digits were right and in place (`full`), or right but elsewhere (`partial`).
// For now it turns one position at a time until the full count moves, like a slow safecracker.
// Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
// walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in 100
// of the steps that take full, and full + partial, further from the real counts.
function nextGuess(base, length, history) {
  const guess = Array(length).fill(0);
  let position = 0;
  let best = history[0]?.full;
  for (const { full } of history) {
    if (full < best) guess[position] = 0; // it was right before we turned it
    if (full !== best) position += 1;
    best = Math.max(best, full);
    guess[position] += 1;
  }
  return guess;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [base, length, turns, ...rest] = line.split(" ").map(Number);
  const history = Array.from({ length: turns }, () => (
    { guess: rest.splice(0, length), full: rest.shift(), partial: rest.shift() }
  ));
  console.log(nextGuess(base, length, history).join(" "));
}
