"""A first Mastermind bot. Try it with: oracle-bot bench --strategy "run:python3 bot.py".

It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
and partial. It answers with one line. Print anything else to standard error.
"""

import sys

Turn = tuple[list[int], int, int]  # guess; full: right and in place; partial: right but elsewhere


def next_guess(base: int, length: int, history: list[Turn]) -> list[int]:
    """IMPROVE THIS. Return `length` digits, each from 0 to base - 1.

    For now it turns one position at a time until the full count moves, like a slow safecracker.
    Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
    walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in
    100 of the steps that take full, and full + partial, further from the real counts.
    """
    guess, position, best = [0] * length, 0, history[0][1] if history else 0
    for _, full, _partial in history:
        if full < best:
            guess[position] = 0  # it was right before we turned it
        if full != best:
            position, best = position + 1, max(best, full)
        guess[position] += 1
    return guess


for line in sys.stdin:
    base, length, _, *rest = map(int, line.split())
    turns = [rest[start : start + length + 2] for start in range(0, len(rest), length + 2)]
    print(*next_guess(base, length, [(t[:length], t[-2], t[-1]) for t in turns]), flush=True)
