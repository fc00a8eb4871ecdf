"""`bench` plays a decision tree's fair games many at a time. Nothing but the speed may show it."""

from types import SimpleNamespace

import pytest

from bots import Contradiction, bench, make_strategy
from bots.strategies import tree
from contest import Board, InvalidCode, Verdict
from tests.support.games import plain_score


def games_of(strategy, board, **options):
    games = []
    bench(strategy, board, on_game=games.append, **options)
    return games


@pytest.mark.parametrize("board", [Board(1, 1), Board(2, 7), Board(6, 4), Board(40, 1)], ids=str)
@pytest.mark.parametrize(
    "options",
    [{}, {"games": 50, "seed": 3, "adjust": True}, {"max_guesses": 3}, {"max_guesses": 0}],
    ids=["every code", "drawn", "cut short", "no guesses"],
)
def test_the_games_are_those_that_players_make_one_by_one(board, options):
    one_by_one = SimpleNamespace(new_player=make_strategy("knuth", board).new_player)
    games = games_of(make_strategy("knuth", board), board, **options)
    assert games == games_of(one_by_one, board, **options)
    for game in games:
        assert all(verdict == plain_score(game.code, guess) for guess, verdict in game.history)


def test_a_tree_that_scores_wrongly_is_found_out(monkeypatch):
    monkeypatch.setattr(tree, "score", lambda code, guess: Verdict(0, 0))
    with pytest.raises(Contradiction):
        bench(make_strategy("first-consistent", Board(3, 3)), Board(3, 3))


def test_the_guesses_of_a_tree_for_another_board_are_refused():
    with pytest.raises(InvalidCode, match="digits run from 0 to 1"):
        bench(make_strategy("entropy", Board(6, 4)), Board(2, 4))
