from dataclasses import replace
from random import Random
from statistics import mean

import numpy as np
import pytest

from bots import make_strategy
from bots.offline.bench import play_out
from bots.strategies.learner.fitting import ANY_CODE, fit
from bots.strategies.learner.walk import walk_in
from contest import Board, Turn, consistent, new_game, score
from contest.game.evidence import Evidence
from contest.generators.built_in import recipe_of
from contest.generators.recipe import EVERY_CODE, Part, Recipe
from contest.generators.sets import codes_of

BOARD = Board(7, 10)
EFFORT = 0.05


def mystery(*parts):
    return Recipe("mystery", parts)


def strategy_for(recipe, board=BOARD, name="learner", seed=0):
    return make_strategy(name, recipe.for_bots(board), seed=seed, effort=EFFORT)


def histories(strategy, recipe, games, board=BOARD):
    random = Random(1)
    played = [new_game(board, code=recipe.draw(board, random)) for _ in range(games)]
    for game in played:
        play_out(game, strategy.new_player(), max_guesses=40)
        assert game.solved
    return [game.history for game in played]


@pytest.mark.parametrize(
    ("board", "part"),
    [
        (Board(10, 4), Part(distinct=True)),
        (BOARD, Part(colours=2)),
        (BOARD, Part(pattern="a........a")),
        (BOARD, Part(palette=(1, 2, 4, 6), colours=3)),
        (Board(12, 6), Part(palette=(0, 3, 5, 7, 9), pattern="ab.ab.")),
        (Board(100, 12), Part(colours=2)),  # whose sample lacks some colours by chance
    ],
    ids=str,
)
def test_a_part_is_recognised_from_its_sample(board, part):
    assert fit(mystery(part).for_bots(board)) == {part: pytest.approx(1)}


def test_a_mixture_is_taken_apart():
    parts = {Part(palette=(0, 2, 4)): 0.5, Part(pattern="aabaabaaba"): 0.3, ANY_CODE: 0.2}
    recipe = mystery(*(replace(part, weight=int(10 * share)) for part, share in parts.items()))
    assert fit(recipe.for_bots(BOARD)) == pytest.approx(parts, abs=0.08)


@pytest.mark.parametrize("board", [Board(2, 3), Board(6, 4), Board(200, 1), BOARD], ids=str)
def test_no_bias_is_seen_in_uniform_codes(board):
    for seed in range(3):
        assert list(fit(EVERY_CODE.for_bots(board, seed))) == [ANY_CODE]


@pytest.mark.parametrize("board", [Board(4, 3), BOARD], ids=str)
def test_uniform_codes_are_played_as_auto_plays_them(board):
    of_auto = histories(strategy_for(EVERY_CODE, board, "auto"), EVERY_CODE, 3, board)
    without_a_sample = make_strategy("learner", board, seed=0, effort=EFFORT)
    assert histories(strategy_for(EVERY_CODE, board), EVERY_CODE, 3, board) == of_auto
    assert histories(without_a_sample, EVERY_CODE, 3, board) == of_auto


@pytest.mark.parametrize(
    "recipe",
    [
        recipe_of("alternating", BOARD),
        recipe_of("two-colours", BOARD),
        mystery(Part(pattern="a.b.a.b..."), Part(pattern="abc")),  # the first is too large to list
    ],
    ids=lambda recipe: recipe.name,
)
def test_the_sample_saves_guesses(recipe):
    learner, auto = (
        mean(map(len, histories(strategy_for(recipe, name=name), recipe, 20)))
        for name in ("learner", "auto")
    )
    assert learner < auto - 0.5


def test_the_games_depend_on_the_sample_and_seed_and_not_on_the_name():
    recipe = recipe_of("usually-few", BOARD)
    misnamed = replace(recipe, name="alternating")
    assert histories(strategy_for(recipe), recipe, 4) == histories(
        strategy_for(misnamed), recipe, 4
    )


@pytest.mark.parametrize("generator", ["alternating", "first-and-last", "prefer-few"])
def test_codes_that_the_sample_rules_out_are_solved_too(generator):
    strategy = strategy_for(recipe_of(generator, BOARD))
    assert max(map(len, histories(strategy, mystery(Part(pattern="abcdefg")), 4))) < 20


def test_a_code_that_is_one_peg_from_a_part_costs_no_repeated_guess():
    board = Board(20, 16)
    game = new_game(board, code=(3, 7, 7, 3) * 3 + (3, 7, 11, 3))
    play_out(game, strategy_for(recipe_of("two-colours", board), board).new_player(), 40)
    assert game.solved
    assert len({turn.guess for turn in game.history}) == len(game.history)


@pytest.mark.parametrize("generator", ["two-fixed", "distinct", "usually-few"])
def test_an_evil_oracle_is_beaten(generator):
    board = Board(6, 4)
    game = new_game(board, "evil", seed=0)
    play_out(game, strategy_for(recipe_of(generator, board), board).new_player(), max_guesses=10)
    assert game.solved


@pytest.mark.parametrize(
    "part",
    [Part(colours=3), Part(distinct=True), Part(palette=(0, 2, 3, 5), colours=3, pattern="ab.")],
    ids=str,
)
def test_the_walk_finds_the_codes_of_a_part_that_fit_and_no_others(part):
    board, random = Board(6, 5), np.random.default_rng(0)
    codes = codes_of(mystery(part), board)
    hidden = tuple(codes[len(codes) // 3].tolist())
    history = [Turn(guess, score(hidden, guess)) for guess in [(0, 0, 1, 2, 3), (5, 2, 2, 4, 0)]]
    found, misfit = walk_in(part, board, Evidence.of(board, history), codes, 16_000, random)
    assert (misfit, found.tolist()) == (0, sorted(consistent(codes, history).tolist()))
