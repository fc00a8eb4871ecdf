from collections import Counter

import pytest

from bots import STRATEGY_NAMES, OutOfReach, StrategyError, bench, make_strategy
from bots.offline.bench import play_out
from bots.strategies.catalogue import resolve
from contest import Board, Turn, Verdict, new_game, score

BOARD = Board(5, 3)

every_strategy = pytest.mark.parametrize("name", STRATEGY_NAMES)


@every_strategy
@pytest.mark.parametrize("board", [Board(1, 3), Board(2, 1), Board(6, 1), Board(2, 4)], ids=str)
def test_every_code_of_a_tiny_board_is_found(name, board):
    assert bench(make_strategy(name, board), board, max_guesses=8).solved == board.size


@every_strategy
def test_the_opening_is_played_first(name):
    assert make_strategy(name, BOARD, opening=[4, 4, 2]).new_player()([]) == (4, 4, 2)


@every_strategy
def test_a_game_that_somebody_else_began_is_finished(name):
    game = new_game(BOARD, code=(3, 1, 4))
    for guess in [(4, 4, 4), (4, 4, 4), (2, 0, 3)]:
        game.guess(guess)
    play_out(game, make_strategy(name, BOARD, seed=1).new_player(), max_guesses=9)
    assert game.solved


@every_strategy
def test_interleaving_games_does_not_change_their_guesses(name):
    def table():
        strategy = make_strategy(name, BOARD, seed=7)
        return [(new_game(BOARD, seed=seed), strategy.new_player()) for seed in range(8)]

    in_turn, interleaved = table(), table()
    for game, player in in_turn:
        play_out(game, player)
    while unsolved := [(game, player) for game, player in interleaved if not game.solved]:
        for game, player in unsolved:
            game.guess(player(game.history))
    assert [game.history for game, _ in in_turn] == [game.history for game, _ in interleaved]


@every_strategy
@pytest.mark.parametrize("opening", [None, (0, 0, 1)])
def test_contradictory_verdicts_are_reported(name, opening):
    player = make_strategy(name, BOARD, opening=opening).new_player()
    with pytest.raises(StrategyError, match="no code fits"):
        player([Turn((0, 0, 1), Verdict(0, 0)), Turn((0, 0, 0), Verdict(1, 0))])


@pytest.mark.parametrize("board", [Board(3, 3), Board(17, 4)], ids=["listed", "drawn"])
def test_random_consistent_guesses_each_candidate_about_as_often(board):
    guess = (0,) * board.length
    history = [Turn(guess, Verdict(board.length - 1, 0))]
    candidates = board.length * (board.base - 1)
    strategy = make_strategy("random-consistent", board, seed=3)
    chosen = Counter(strategy.new_player()(history) for _ in range(40 * candidates))
    assert {score(code, guess) for code in chosen} == {history[0].verdict}
    assert len(chosen) == candidates
    assert 15 < min(chosen.values()) <= max(chosen.values()) < 70


@pytest.mark.parametrize(
    ("name", "board", "fitting"),
    [
        ("optimal", Board(9, 4), "entropy"),
        ("optimal", Board(2, 11), "entropy"),
        ("knuth", Board(9, 6), "large"),
        ("random-consistent", Board(100, 40), "large"),
    ],
)
def test_a_board_out_of_reach_is_refused_with_a_strategy_that_plays_it(name, board, fitting):
    with pytest.raises(OutOfReach, match=f"{name} cannot play {board}.*use {fitting}"):
        make_strategy(name, board)
    assert bench(make_strategy(fitting, board, seed=0, effort=0.05), board, games=1).solved == 1


def test_auto_takes_optimal_only_where_it_is_quick():
    boards = [Board(6, 4), Board(7, 3), Board(3, 5), Board(7, 4), Board(2, 10), Board(9, 6)]
    assert [resolve("auto", board) for board in boards] == [
        *["optimal"] * 3,
        *["entropy"] * 2,
        "large",
    ]


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(StrategyError, match=r"no strategy 'knut'.*knuth"):
        make_strategy("knut", BOARD)


def test_an_opening_must_fit_the_board():
    with pytest.raises(StrategyError, match="the opening needs 3 digits"):
        make_strategy("knuth", BOARD, opening=(0, 1))
