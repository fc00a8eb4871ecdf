"""Compares every source with all of the other teams'.

That takes seconds, and a lexer's patterns can take far longer over odd text. So this file runs as a
process of its own, which reads pickled `Upload`s and writes one pickled `Report`.
"""

import os
import pickle
import signal
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bots.protocol.languages import LANGUAGES, Source
from oracle_server.contests.hosting.unpacking import unpack
from oracle_server.contests.similarity.fingerprints import (
    Fingerprints,
    family_of,
    fingerprints_of,
    is_among,
)

FLAGGED_FROM = 0.5
MAX_PAIRS = 1_000
LEAST_OWN = 60
"""A source with fewer fingerprints of its own is measured against so many: a few lines prove
nothing."""
SECONDS_FOR_A_SOURCE = 3


class Upload(NamedTuple):
    id: int
    team_id: int
    file_name: str
    content: bytes
    main: str | None


class Side(NamedTuple):
    submission_id: int
    lines: list[int]
    """Those that match, as `Fingerprints` counts them."""


class Pair(NamedTuple):
    """The two most similar sources of two teams."""

    similarity: float
    """The share of the smaller one's own fingerprints that the other has too."""
    sides: tuple[Side, Side]

    @property
    def flagged(self) -> bool:
        return self.similarity >= FLAGGED_FROM


class Report(NamedTuple):
    pairs: list[Pair]
    """The most similar first."""
    unread: list[int]
    """The ids of the submissions that took too long to read."""


class _Bot(NamedTuple):
    id: int
    team_id: int
    prints: Fingerprints


def compare(uploads: Iterable[Upload]) -> Report:
    """For a main thread, since it takes a signal."""
    by_family, unread = defaultdict(list), []
    for upload in uploads:
        source = unpack(upload.file_name, upload.content, upload.main)
        if prints := _read_in_time(source):
            by_family[family_of(source.language)].append(_Bot(upload.id, upload.team_id, prints))
        else:
            unread.append(upload.id)
    pairs = [pair for family, bots in by_family.items() for pair in _pairs_among(bots, family)]
    return Report(sorted(pairs, reverse=True)[:MAX_PAIRS], unread)


def _read_in_time(source: Source) -> Fingerprints | None:
    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_FOR_A_SOURCE)
    try:
        return fingerprints_of(source)
    except TimeoutError:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _pairs_among(bots: Sequence[_Bot], family: str) -> Iterator[Pair]:
    teams = defaultdict(list)
    for bot in bots:
        teams[bot.team_id].append(bot)
    index = _Index(list(teams.values()), family)
    # A pair of sources shares no more than one of them does with all of the other's team.
    bounds = np.array([index.most_shared_by(team) for team in index.teams], np.float32)
    bounds = np.triu(np.maximum(bounds, bounds.T), 1)
    likeliest = np.argsort(-bounds, axis=None, kind="stable")[:MAX_PAIRS]
    for first, second in zip(*np.unravel_index(likeliest, bounds.shape), strict=True):
        if bounds[first, second]:
            yield index.closest(index.teams[first], index.teams[second])


class _Team(NamedTuple):
    bots: Sequence[_Bot]
    places: NDArray[np.intp]
    """Of all its fingerprints that count, among those of the contest."""
    has: NDArray[np.bool_]
    """For each bot, which of those it has."""
    sizes: NDArray[np.intp]


class _Index:
    """Which teams have each fingerprint, leaving out the starters' and what most teams share."""

    def __init__(self, teams: Sequence[Sequence[_Bot]], family: str) -> None:
        of_teams, tables = zip(*map(_table_of, teams), strict=True)
        self._hashes, places, self._counts = np.unique(
            np.concatenate(of_teams), return_inverse=True, return_counts=True
        )
        lengths = list(map(len, of_teams))
        self._holders = np.repeat(np.arange(len(teams)), lengths)[np.argsort(places)]
        self._starts = np.cumsum(self._counts) - self._counts
        # Two more than half, or in a small contest two copies would be most teams.
        counts = self._counts <= len(teams) / 2 + 2
        counts &= ~is_among(self._hashes, _of_starters(family))
        self.teams = []
        for bots, own, table in zip(
            teams, np.split(places, np.cumsum(lengths)[:-1]), tables, strict=True
        ):
            has = table[:, counts[own]]
            self.teams.append(_Team(bots, own[counts[own]], has, has.sum(1).clip(LEAST_OWN)))

    def most_shared_by(self, team: _Team) -> NDArray[np.float64]:
        """For each team, the largest share of one of this team's bots that it has anywhere."""
        most = np.zeros(len(self.teams))
        for has, size in zip(team.has, team.sizes, strict=True):
            own = team.places[has]
            counts = self._counts[own]
            offsets = np.repeat(self._starts[own] - (np.cumsum(counts) - counts), counts)
            holders = self._holders[offsets + np.arange(len(offsets))]
            most = np.maximum(most, np.bincount(holders, minlength=len(most)) / size)
        return most

    def closest(self, we: _Team, they: _Team) -> Pair:
        """Of equally similar sources, the earliest."""
        both, ours, theirs = np.intersect1d(
            we.places, they.places, assume_unique=True, return_indices=True
        )
        we_have, they_have = we.has[:, ours], they.has[:, theirs]
        shares = we_have.astype(np.int32) @ they_have.T / np.minimum.outer(we.sizes, they.sizes)
        our, their = divmod(int(shares.argmax()), len(they.bots))
        matches = self._hashes[both[we_have[our] & they_have[their]]]
        left, right = (
            Side(bot.id, bot.prints.lines_with(matches)) for bot in (we.bots[our], they.bots[their])
        )
        return Pair(round(float(shares[our, their]), 3), (left, right))


def _table_of(bots: Sequence[_Bot]) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
    """All of their fingerprints, and for each bot which it has."""
    each = [bot.prints.hashes for bot in bots]
    hashes, columns = np.unique(np.concatenate(each), return_inverse=True)
    table = np.zeros((len(bots), len(hashes)), np.bool_)
    table[np.repeat(np.arange(len(bots)), list(map(len, each))), columns] = True
    return hashes, table


def _of_starters(family: str) -> NDArray[np.uint64]:
    languages = (each for name, each in LANGUAGES.items() if family_of(name) == family)
    starters = (unpack(each.starter_file, each.starter.encode()) for each in languages)
    return np.sort(np.concatenate([fingerprints_of(starter).hashes for starter in starters]))


def _uploads() -> Iterator[Upload]:
    with suppress(EOFError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def main() -> None:
    os.nice(10)  # guesses come first
    pickle.dump(compare(_uploads()), sys.stdout.buffer)
