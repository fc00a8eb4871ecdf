"""A coach's remarks on each guess of a game."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from contest.coaching.information import Gain, estimated_gain, gain_of
from contest.coaching.trail import candidate_trail
from contest.game.board import Board, Code
from contest.game.codes import Codes, code_in, consistent
from contest.game.evidence import Evidence
from contest.game.verdict import Turn, Verdict, score
from contest.generators.recipe import EVERY_CODE, Recipe
from contest.generators.sets import even_size

if TYPE_CHECKING:
    from contest.coaching.advice import Advice, Adviser

SAMPLE = 1_100
"""Codes in each of the two samples that stand for a position with more than both hold."""
WALKED = 4_000
"""The same where they must be walked to. A walk's codes are kin, so it takes more."""
STEPS, LATER_STEPS = 1_000_000, 100_000
THOROUGH_TURNS = 14
"""So many turns of a page get the `STEPS` for each sample, which keeps a long game quick."""


class Contradiction(NamedTuple):
    """Why a guess could not have been the code."""

    number: int
    """Of the first verdict that rules it out, from 1."""
    given: Verdict
    implied: Verdict
    """What that verdict would have been, had this guess been the code."""


class Lesson(NamedTuple):
    """A count is None where the candidates could not be listed."""

    number: int
    turn: Turn
    contradiction: Contradiction | None = None
    codes_before: int | None = None
    codes_left: int | None = None
    gain: Gain | None = None
    """None where they could not be sampled either."""
    better: "Advice | None" = None
    fitting: Code | None = None
    """For a guess that contradicts a verdict: one that does not, unless `better` is that."""
    is_good_probe: bool = False
    """It could not win, but no guess was found that is clearly better."""


def coach(
    board: Board,
    turns: Sequence[Turn],
    skip: int = 0,
    witness: Code | None = None,
    recipe: Recipe = EVERY_CODE,
) -> list[Lesson]:
    """A lesson for each turn after the first `skip`.

    A `witness` is a code that fits all turns, and that the lessons may give away. Bits and advice
    need candidates that are equally likely, and samples know nothing of a `recipe`.
    """
    steps = islice(pairwise(candidate_trail(board, turns, recipe)), skip, None)
    tutor, lessons = _Tutor(board, turns, witness), []
    for lesson, (before, after) in zip(_bare_lessons(board, turns, skip), steps, strict=True):
        if after is not None:
            lesson = lesson._replace(codes_left=len(after))
        if before is None:
            lesson = tutor.estimate(lesson) if recipe.is_uniform else lesson
        elif len(before) and even_size(recipe, board):
            lesson = tutor.count(lesson, before)
        lessons.append(lesson)
    return lessons


class _Tutor:
    """Fills in the lessons of one game, in their order."""

    def __init__(self, board: Board, turns: Sequence[Turn], witness: Code | None) -> None:
        self._board, self._turns = board, turns
        self._random = np.random.default_rng(0)
        self._witnesses = np.array([witness] if witness else [], np.uint8).reshape(-1, board.length)
        self._samples = [self._witnesses[:0]] * 2
        self._estimates = 0
        self._by_count: dict[int, Adviser] = {}  # candidates only dwindle, so a count names them

    def count(self, lesson: Lesson, candidates: Codes) -> Lesson:
        if (count := len(candidates)) not in self._by_count:
            parts = [candidates]
            if count > 2 * SAMPLE:
                parts = list(candidates[self._random.choice(count, (2, SAMPLE), replace=False)])
            self._by_count[count] = self._adviser(*parts)
        gain = gain_of(lesson.turn, candidates)
        return _advised(lesson._replace(codes_before=count), gain, self._by_count[count])

    def estimate(self, lesson: Lesson) -> Lesson:
        """From two samples that owe nothing to each other, or to hindsight."""
        earlier = self._turns[: lesson.number - 1]
        evidence = Evidence.of(self._board, earlier)
        self._estimates += 1
        one, other = self._samples = [
            self._sample(evidence, WALKED, consistent(each, earlier[-1:])) for each in self._samples
        ]
        if gain := estimated_gain(lesson.turn, one, other):
            return _advised(lesson, gain, self._adviser(one, other))
        if lesson.contradiction:
            found = one if len(one) else self._sample(evidence, 2, self._witnesses)
            return lesson._replace(fitting=code_in(found, -1) if len(found) else None)
        return lesson

    def _sample(self, evidence: Evidence, size: int, leads: Codes) -> Codes:
        from contest.sampling.sample import THOROUGH, sample_fitting  # imports Numba

        steps = STEPS if self._estimates <= THOROUGH_TURNS else LATER_STEPS
        return sample_fitting(evidence, size, steps, self._random, leads, care=THOROUGH).codes

    def _adviser(self, codes: Codes, control: Codes | None = None) -> "Adviser":
        from contest.coaching.advice import Adviser  # imports Numba

        return Adviser(self._board, codes, control)


def _advised(lesson: Lesson, gain: Gain, adviser: "Adviser") -> Lesson:
    if lesson.turn.wins:
        return lesson._replace(gain=gain)
    better, cannot_win = adviser.better_than(lesson.turn.guess), lesson.contradiction is not None
    is_shown = better is not None and better.guess == adviser.fitting
    return lesson._replace(
        gain=gain,
        better=better,
        fitting=adviser.fitting if cannot_win and not is_shown else None,
        is_good_probe=cannot_win and not better and gain.expected_bits > 0,
    )


def _bare_lessons(board: Board, turns: Sequence[Turn], skip: int) -> Iterator[Lesson]:
    """With contradictions, which can be found on any board."""
    evidence = Evidence.of(board, turns)
    distinct = list(dict.fromkeys(turns))  # the evidence's columns
    for index, turn in enumerate(turns[skip:], skip):
        contradiction = None
        broken = np.flatnonzero(np.any(evidence.errors(turn.guess), axis=0))
        if len(broken) and (first := turns.index(distinct[broken[0]])) < index:
            implied = score(turn.guess, turns[first].guess)
            contradiction = Contradiction(first + 1, turns[first].verdict, implied)
        yield Lesson(index + 1, turn, contradiction)
