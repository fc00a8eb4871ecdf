import hashlib
import re
from collections import Counter
from itertools import product
from math import lcm
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from contest import Board, all_codes
from contest.competition.dealing import Dealer
from contest.competition.plan import BoardPlan
from contest.generators.built_in import BUILT_IN, recipe_of
from contest.generators.recipe import Part, Recipe
from contest.generators.sets import chances_of, codes_of, even_size, size_at_most, size_of
from contest.generators.spelling import (
    InvalidRecipe,
    check_on_board,
    generator_from,
    in_words,
    recipe_as_json,
)


@st.composite
def recipes(draw, most_base=4, most_length=4, most_parts=3):
    """With a board, on which some give no code."""
    board = Board(draw(st.integers(1, most_base)), draw(st.integers(1, most_length)))
    palettes = st.sets(st.integers(0, board.base - 1), min_size=1).map(sorted).map(tuple)
    part = st.builds(
        Part,
        st.integers(1, 5),
        st.none() | palettes,
        st.none() | st.integers(1, board.base),
        st.just(".") | st.text("abc.", min_size=1, max_size=board.length),
        st.sampled_from([False, False, True]),
    )
    return Recipe("mine", tuple(draw(st.lists(part, min_size=1, max_size=most_parts)))), board


def is_possible(recipe, board):
    try:
        check_on_board(recipe, board)
    except InvalidRecipe:
        return False
    return True


def meets(code, part):
    """The rules in their own words, without slots."""
    marks = (part.pattern * len(code))[: len(code)]
    lettered = {(mark, digit) for mark, digit in zip(marks, code, strict=True) if mark != "."}
    return (
        set(code) <= set(part.palette or code)
        and len(set(code)) <= (part.colours or len(code))
        and len(lettered) == len(dict(lettered)) == len({digit for _, digit in lettered})
        and (len(set(code)) == len(code) or not part.distinct)
    )


@given(recipes(most_base=255, most_length=40), st.integers(0, 2**2048))
def test_a_code_meets_a_part_of_its_recipe_on_any_board(drawn, number):
    recipe, board = drawn
    assume(is_possible(recipe, board))
    code = board.check(recipe.code_from(number, board))
    assert any(meets(code, part) for part in recipe.parts)


@given(recipes(most_parts=1))
def test_a_part_is_refused_only_if_it_can_give_no_code(drawn):
    recipe, board = drawn
    [part] = recipe.parts
    fitting = [c for c in product(range(board.base), repeat=board.length) if meets(c, part)]
    has_its_colours = part.colours_on(board) <= len(part.palette_on(board))
    assert is_possible(recipe, board) == (bool(fitting) and has_its_colours)
    assert not is_possible(recipe, board) or size_of(part, board) == len(fitting)


@given(recipes())
def test_the_listing_has_each_possible_code_once(drawn):
    recipe, board = drawn
    assume(is_possible(recipe, board))
    every = product(range(board.base), repeat=board.length)
    possible = [code for code in every if any(meets(code, part) for part in recipe.parts)]
    listed = codes_of(recipe, board)
    assert sorted(map(tuple, listed.tolist())) == possible
    assert len(listed) <= size_at_most(recipe, board)
    chances = chances_of(recipe, board, listed)
    assert chances.sum() == pytest.approx(1)
    if size := even_size(recipe, board):
        assert chances == pytest.approx([1 / size] * len(listed))


@given(recipes(most_base=3, most_length=3))
def test_codes_come_in_exactly_their_proportions(drawn):
    """Every run of choices repeats within this many numbers."""
    recipe, board = drawn
    assume(is_possible(recipe, board))
    period = sum(part.weight for part in recipe.parts) * lcm(*range(1, board.base + 1)) ** 4
    counts = Counter(recipe.code_from(number, board) for number in range(period))
    shares = [counts[tuple(code)] / period for code in all_codes(board).tolist()]
    assert shares == pytest.approx(chances_of(recipe, board, all_codes(board)))


def test_a_contest_deals_parts_by_their_weights():
    recipe = Recipe("mine", (Part(9, palette=(0,)), Part(1, palette=(1, 2), pattern="ab")))
    dealer = Dealer(bytes(32), (BoardPlan(3, 4, "fair", 4_000, 10, generator=recipe),), "shared")
    counts = Counter(game.code for game in dealer.deal(1, None, fresh=False))
    expected = {(0, 0, 0, 0): 3_600, (1, 2, 1, 2): 200, (2, 1, 2, 1): 200}
    assert counts == pytest.approx(expected, abs=50)


@given(recipes())
def test_a_recipe_survives_json(drawn):
    assert generator_from(recipe_as_json(drawn[0])) == drawn[0]


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("distinct", lambda code: len(set(code)) == 6),
        ("two-colours", lambda code: len(set(code)) <= 2),
        ("two-fixed", lambda code: set(code) <= {0, 1}),
        ("alternating", lambda code: code == code[:2] * 3 and code[0] != code[1]),
        ("first-and-last", lambda code: code[0] == code[-1]),
    ],
)
def test_a_built_in_generator_gives_all_that_its_name_says_and_nothing_else(name, holds):
    board = Board(7, 6)
    listed = set(map(tuple, codes_of(recipe_of(name, board), board).tolist()))
    assert listed == set(filter(holds, product(range(7), repeat=6)))


def test_the_other_built_in_generators_favour_few_colours():
    def colours_in(name):
        recipe, random = recipe_of(name, board := Board(7, 10)), Random(0)
        return np.bincount([len(set(recipe.draw(board, random))) for _ in range(2_000)])[1:]

    assert 0.85 < colours_in("usually-few")[1:3].sum() / 2_000 < 0.95
    assert (np.diff(colours_in("prefer-few")) < 0).all()


def test_the_built_in_generators_never_change():
    plans = tuple(BoardPlan(9, 7, "fair", 20, 100, generator=name) for name in BUILT_IN)
    dealer = Dealer(bytes(32), plans, "shared")
    dealt = repr((dealer.commitment, [game.code for game in dealer.deal(1, None, fresh=True)]))
    assert hashlib.sha256(dealt.encode()).hexdigest()[:16] == "3fe326df860e082b"


def test_a_recipe_is_put_in_words():
    recipe = generator_from({"parts": [{"weight": 3, "colours": 2}, {"pattern": "a.."}]})
    assert in_words(recipe, Board(6, 4)) == [
        "With a chance of 75%, a code uses only 2 of all colours, picked anew for each code.",
        "With a chance of 25%, a code is drawn evenly from all colours, and has the pattern a..a, "
        "in which each letter is a colour of its own, and a dot is any.",
    ]


@pytest.mark.parametrize(
    ("given_", "cause"),
    [
        ("two-colors", "one of uniform, distinct, two-colours"),
        ({"parts": []}, "1 to 20 parts"),
        ({"parts": [{}] * 21}, "1 to 20 parts"),
        ({"parts": [{"colors": 2}]}, "'colors', but a part has only weight, palette, colours"),
        ({"parts": [{"weight": 0.5}]}, "whole number from 1 to 1,000,000 as the weight of part 1"),
        ({"parts": [{"weight": True}]}, "whole number"),
        ({"parts": [{"weight": float("nan")}]}, "whole number"),
        ({"parts": [{}, {"palette": [1, 1]}]}, "without repeats as the palette of part 2"),
        ({"parts": [{"pattern": "a-a"}]}, "letters and dots"),
        ({"name": "distinct", "parts": [{}]}, "a name of its own"),
        ({"name": "a\nb", "parts": [{}]}, "a name of up to 30"),
        ({"parts": [{"palette": [6]}]}, "Use the digits from 0 to 5"),
        ({"parts": [{"colours": 3, "distinct": True}]}, "needs 4 different colours, and has 3"),
        ({"parts": [{}, {"pattern": "abcde"}]}, "in part 2: its pattern has 5 places"),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_cause(given_, cause):
    with pytest.raises(InvalidRecipe, match=re.escape(cause)):
        check_on_board(generator_from(given_), Board(6, 4))
