"""The published totals: Knuth 1977, Kooi 2005, Koyama and Lai 1993, Ville 2013, and Magruder."""

import pytest

from bots import bench, make_strategy
from contest import Board

CLASSIC = Board(6, 4)


@pytest.mark.parametrize(
    ("name", "opening", "total", "wins"),
    [
        ("knuth", (0, 0, 1, 1), 5801, [1, 6, 62, 533, 694]),
        ("most-parts", (0, 0, 1, 2), 5668, [1, 12, 72, 635, 569, 7]),
        ("expected-size", (0, 0, 1, 2), 5696, [1, 10, 54, 645, 583, 3]),
        ("entropy", (0, 1, 2, 3), 5722, [1, 4, 71, 612, 596, 12]),
        ("first-consistent", (0, 0, 0, 0), 7471, [1, 4, 25, 108, 305, 602, 196, 49, 6]),
    ],
)
def test_the_classic_board_gives_the_published_histogram(name, opening, total, wins):
    strategy = make_strategy(name, CLASSIC)
    tally = bench(strategy, CLASSIC)
    assert strategy.new_player()([]) == opening
    assert tally.guesses == total
    assert tally.histogram == dict(enumerate(wins, start=1))


@pytest.mark.parametrize(
    ("name", "total", "worst"), [("knuth", 183775, 7), ("most-parts", 181834, 8)]
)
def test_eight_colours_in_five_positions_give_the_published_total(name, total, worst):
    board = Board(8, 5)
    tally = bench(make_strategy(name, board, opening=(0, 0, 1, 1, 2)), board)
    assert (tally.guesses, tally.worst) == (total, worst)


@pytest.mark.parametrize(
    ("base", "length", "total"),
    [(4, 3, 206), (6, 3, 854), (4, 4, 905), (5, 4, 2463), (6, 4, 5625), (7, 4, 11228)],
)
def test_the_optimal_search_finds_the_published_optimum(base, length, total):
    board = Board(base, length)
    assert bench(make_strategy("optimal", board), board).guesses == total


@pytest.mark.parametrize("name", ["knuth", "expected-size"])
def test_the_evil_oracle_gets_five_guesses_from_a_good_bot(name):
    tally = bench(make_strategy(name, CLASSIC), CLASSIC, games=10, oracle_type="evil")
    assert tally.histogram == {5: 10}
