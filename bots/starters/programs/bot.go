// A first Mastermind bot. Try it with: go build bot.go; oracle-bot bench --strategy run:./bot
//
// It reads one line for each guess: base, length, the number of turns, and each turn's digits, full
// and partial. It answers with one line. Print anything else to os.Stderr.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type Turn struct {
	guess         []int
	full, partial int // how many digits were right and in place, and right but elsewhere
}

// IMPROVE THIS. Return `length` digits, each from 0 to base - 1.
// For now it turns one position at a time until the full count moves, like a slow safecracker.
// Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
// walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in 100
// of the steps that take full, and full + partial, further from the real counts.
func nextGuess(base, length int, history []Turn) []int {
	guess, position, best := make([]int, length), 0, 0
	for number, turn := range history {
		if turn.full < best {
			guess[position] = 0 // it was right before we turned it
		}
		if number > 0 && turn.full != best {
			position++
		}
		if turn.full > best {
			best = turn.full
		}
		guess[position]++
	}
	return guess
}

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var numbers []int
		for _, word := range strings.Fields(lines.Text()) {
			number, _ := strconv.Atoi(word)
			numbers = append(numbers, number)
		}
		base, length := numbers[0], numbers[1]
		var history []Turn
		for rest := numbers[3:]; len(rest) > 0; rest = rest[length+2:] {
			history = append(history, Turn{rest[:length], rest[length], rest[length+1]})
		}
		fmt.Println(strings.Trim(fmt.Sprint(nextGuess(base, length, history)), "[]"))
	}
}
