// A first Mastermind bot. Try it with: oracle-bot bench --strategy "run:java Bot.java"
//
// It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
// and partial. It answers with one line. Print anything else to System.err.
import java.util.*;

public class Bot {
    // full: how many digits were right and in place. partial: right but elsewhere.
    record Turn(int[] guess, int full, int partial) {}

    // IMPROVE THIS. Return `length` digits, each from 0 to base - 1.
    // For now it turns one position at a time until the full count moves, like a slow safecracker.
    // Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
    // walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in
    // 100 of the steps that take full, and full + partial, further from the real counts.
    static int[] nextGuess(int base, int length, List<Turn> history) {
        int[] guess = new int[length];
        int position = 0, best = history.isEmpty() ? 0 : history.get(0).full();
        for (Turn turn : history) {
            if (turn.full() < best) guess[position] = 0; // it was right before we turned it
            if (turn.full() != best) position++;
            best = Math.max(best, turn.full());
            guess[position]++;
        }
        return guess;
    }

    public static void main(String[] args) {
        new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).lines().forEach(line -> {
            int[] n = Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
            List<Turn> history = new ArrayList<>();
            for (int at = 3, length = n[1]; at < n.length; at += length + 2)
                history.add(new Turn(Arrays.copyOfRange(n, at, at + length), n[at + length], n[at + length + 1]));
            System.out.println(Arrays.toString(nextGuess(n[0], n[1], history)).replaceAll("[\\[\\],]", ""));
        });
    }
}
