from math import log2
from random import Random

import pytest

from bots import make_strategy
from bots.offline.bench import play_out
from bots.starters import starter
from bots.strategies.large import Large
from contest import Board, Turn, Verdict, all_codes, code_in, consistent, new_game, score
from contest.coaching import advice
from contest.coaching.information import gain_of
from contest.coaching.lessons import coach
from contest.solving.exact import Solver
from oracle_server.coaching.hints import suggest_guess

CLASSIC = Board(6, 4)


def turns_against(code, *guesses):
    return [Turn(tuple(guess), score(code, guess)) for guess in guesses]


def test_knuths_own_example_leaves_the_published_counts():
    guesses = [(0, 0, 1, 1), (0, 2, 3, 3), (4, 4, 1, 4), (0, 4, 0, 5), (4, 5, 1, 4)]
    lessons = coach(CLASSIC, turns_against(guesses[-1], *guesses))
    assert [lesson.codes_left for lesson in lessons] == [256, 16, 3, 1, 1]
    assert sum(lesson.gain.bits for lesson in lessons) == pytest.approx(log2(1296))


def test_a_poor_opening_is_shown_the_best_one():
    [poor] = coach(CLASSIC, turns_against((5, 5, 5, 4), (0, 0, 0, 1)))
    [good] = coach(CLASSIC, turns_against((5, 5, 5, 4), (2, 2, 4, 5)))
    assert sorted(map(poor.better.guess.count, set(poor.better.guess))) == [1, 1, 2]
    assert poor.better.is_exact
    assert good.better is None


def test_the_guess_that_tells_the_most_is_not_held_up_against_one_that_wins_sooner():
    opening = [Turn((0, 0, 1, 2), Verdict(1, 1)), Turn((0, 3, 0, 4), Verdict(0, 3))]
    left = consistent(all_codes(CLASSIC), opening)
    code = code_in(left, len(left) - 1)
    assert len(left) == 12
    best, telling = (
        coach(CLASSIC, [*opening, *turns_against(code, guess)])[-1]
        for guess in [(1, 0, 4, 3), (3, 1, 5, 0)]
    )
    assert best.better is None
    assert telling.gain.expected_bits > best.gain.expected_bits
    assert telling.better.saving == pytest.approx(2.333 - 2.250, abs=0.001)


def test_the_optimal_strategy_is_never_corrected():
    strategy = make_strategy("optimal", CLASSIC)
    for seed in range(60):
        play_out(game := new_game(CLASSIC, seed=seed), strategy.new_player())
        assert not any(lesson.better for lesson in coach(CLASSIC, game.history))


def test_a_guess_names_the_first_verdict_that_rules_it_out():
    turns = turns_against((3, 3, 4, 5), (0, 0, 0, 0), (1, 1, 1, 1), (1, 2, 2, 2), (0, 0, 0, 0))
    assert [lesson.contradiction for lesson in coach(CLASSIC, turns)] == [
        None,
        None,
        (2, (0, 0), (1, 0)),
        (1, (0, 0), (4, 0)),
    ]


def test_passing_over_the_last_code_is_pointed_out():
    lessons = coach(Board(2, 1), turns_against((1,), (0,), (0,), (1,)))
    assert [lesson.better and lesson.better.guess for lesson in lessons] == [None, (1,), None]


@pytest.mark.parametrize("board", [CLASSIC, Board(2, 7), Board(9, 3), Board(17, 2)], ids=str)
def test_advice_from_an_estimate_holds_up_under_the_exact_search(board, monkeypatch):
    monkeypatch.setattr(advice, "can_search", lambda *_: False)
    random, solver, savings = Random(1), Solver(board), []
    for _ in range(12):
        turns = turns_against(*(board.random_code(random) for _ in range(4)))
        for lesson in coach(board, turns, skip=1):
            if lesson.better:
                left = consistent(all_codes(board), turns[: lesson.number - 1])
                own, better = lesson.turn.guess, lesson.better.guess
                savings.append(solver.guesses_after(left, own) - solver.guesses_after(left, better))
    assert len(savings) > 5
    assert min(savings) > 0


def test_where_codes_cannot_be_counted_the_gain_is_estimated():
    board, random = Board(8, 7), Random(0)
    turns = turns_against(*(board.random_code(random) for _ in range(3)))
    codes = all_codes(board)
    for lesson in coach(board, turns):
        true = gain_of(lesson.turn, codes)
        assert (lesson.codes_before, lesson.gain.is_estimate) == (None, True)
        assert lesson.gain[:2] == pytest.approx(true[:2], abs=0.3)
        codes = consistent(codes, [lesson.turn])


def test_on_a_jams_largest_board_nearly_every_guess_of_a_game_has_its_gain():
    board = Board(20, 10)
    play_out(game := new_game(board, seed=0), Large(board, seed=0, effort=0.05).new_player())
    gains = [lesson.gain for lesson in coach(board, game.history)]
    assert gains.count(None) <= 1
    bits = [gain.bits for gain in gains if gain and gain.bits is not None]
    assert sum(bits) == pytest.approx(log2(board.size), abs=1 + 7 * (len(gains) - len(bits)))


def test_on_a_huge_board_only_a_clearly_poor_guess_is_corrected():
    board = Board(20, 10)
    [poor], [good] = (
        coach(board, turns_against(range(5, 15), guess)) for guess in ([0] * 10, range(10))
    )
    assert (poor.better.is_exact, good.better) == (False, None)


def test_a_board_too_large_to_list_is_counted_once_few_codes_are_left():
    board = Board(8, 7)
    game, player = new_game(board, seed=3), Large(board, seed=3, effort=0.1).new_player()
    while not game.solved:
        game.guess(player(game.history))
    counts = [lesson.codes_left for lesson in coach(board, game.history)]
    codes = all_codes(board)
    true = [len(codes := consistent(codes, [turn])) for turn in game.history]
    unknown = counts.count(None)
    assert 0 < unknown < len(counts) - 1
    assert counts[unknown:] == true[unknown:]


def test_a_long_game_that_learns_nothing_runs_out_of_budget_but_keeps_its_contradictions():
    board = Board(100, 3)
    idle = [
        board.code_at(a * 10_000 + b * 100 + c)
        for a in range(6)
        for b in range(6)
        for c in range(6)
    ]
    lessons = coach(board, turns_against((99, 99, 99), *idle), skip=200)
    assert [lesson.number for lesson in lessons] == list(range(201, 217))
    assert all(lesson.codes_left is None and lesson.contradiction for lesson in lessons)


def test_an_oracle_that_lied_leaves_no_code():
    turns = [Turn((0, 0), Verdict(0, 0)), Turn((1, 1), Verdict(0, 0)), Turn((0, 1), Verdict(0, 0))]
    assert [lesson.codes_left for lesson in coach(Board(2, 2), turns)] == [1, 0, 0]


@pytest.mark.parametrize(
    ("board", "at_most"),
    [(Board(1, 20), 1), (CLASSIC, 6), (Board(255, 1), 255), (Board(20, 8), 30)],
    ids=str,
)
async def test_following_the_hints_wins(api, board, at_most):
    game = new_game(board, seed=5)
    while not game.solved:
        game.guess(await suggest_guess(api.app, board, game.history))
        assert len(game.history) <= at_most


@pytest.mark.parametrize("board", [Board(10, 6), Board(20, 10)], ids=str)
def test_every_guess_that_cannot_win_is_shown_one_that_could(board):
    game, history = new_game(board, seed=1), []
    while not game.solved:
        guess = starter.next_guess(board.base, board.length, history)
        history.append(starter.Turn(guess, *game.guess(guess)))
    lessons = coach(board, game.history[:100], witness=game.history[-1].guess)
    ruled_out = [lesson for lesson in lessons if lesson.contradiction]
    assert len(ruled_out) > 30
    for lesson in ruled_out:
        offered, before = lesson.fitting or lesson.better.guess, game.history[: lesson.number - 1]
        assert all(score(offered, turn.guess) == turn.verdict for turn in before)


def test_a_probe_is_praised_only_if_no_guess_is_better():
    opening = (0, 0, 1, 1), (0, 2, 3, 3)
    good, poor = (
        coach(CLASSIC, turns_against((4, 5, 1, 4), *opening, (4, 4, 1, 4), (0, 4, 0, 5)))[-1],
        coach(CLASSIC, turns_against((4, 5, 1, 4), *opening, (0, 0, 0, 4)))[-1],
    )
    assert poor.contradiction
    assert not poor.is_good_probe
    assert good.contradiction
    assert good.is_good_probe
