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
from oracle_server.contests.similarity.fingerprints import Fingerprints, family_of, fingerprints_of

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
    bounds = np.zeros((len(teams), len(teams)), np.float32)
    for team, sources in enumerate(index.own):
        for own in sources:
            bounds[team] = np.maximum(bounds[team], index.shared_with_teams(own) / _size(own))
    bounds = np.triu(np.maximum(bounds, bounds.T), 1)
    likeliest = np.argsort(-bounds, axis=None, kind="stable")[:MAX_PAIRS]
    for first, second in zip(*np.unravel_index(likeliest, bounds.shape), strict=True):
        if bounds[first, second]:
            yield index.closest(int(first), int(second))


class _Index:
    """Which teams have each fingerprint, leaving out the starters' and what most teams share."""

    def __init__(self, teams: Sequence[Sequence[_Bot]], family: str) -> None:
        self._teams = teams
        of_teams = [np.unique(np.concatenate([bot.prints.hashes for bot in own])) for own in teams]
        hashes = np.concatenate(of_teams)
        team_of = np.repeat(np.arange(len(teams)), list(map(len, of_teams)))
        self._holders = team_of[np.argsort(hashes, kind="stable")]
        self._hashes, self._counts = np.unique(hashes, return_counts=True)
        self._starts = np.cumsum(self._counts) - self._counts
        # Two more than half, or in a small contest two copies would be most teams.
        counts = (self._counts <= len(teams) / 2 + 2) & ~np.isin(self._hashes, _of_starters(family))
        places = ([np.unique(self._hashes.searchsorted(b.prints.hashes)) for b in t] for t in teams)
        self.own = [[each[counts[each]] for each in sources] for sources in places]
        """For each team and source, the places in `_hashes` of the fingerprints that count."""

    def shared_with_teams(self, own: NDArray[np.intp]) -> NDArray[np.intp]:
        counts = self._counts[own]
        offsets = np.repeat(self._starts[own] - (np.cumsum(counts) - counts), counts)
        holders = self._holders[offsets + np.arange(len(offsets))]
        return np.bincount(holders, minlength=len(self._teams))

    def closest(self, first: int, second: int) -> Pair:
        """Of equally similar sources, the earliest."""
        ours, theirs = self.own[first], self.own[second]
        both = np.intersect1d(np.concatenate(ours), np.concatenate(theirs))
        we_have, they_have = (
            np.array([np.isin(both, own) for own in sources], np.float32)
            for sources in (ours, theirs)
        )
        sizes = np.minimum.outer(list(map(_size, ours)), list(map(_size, theirs)))
        shares = we_have @ they_have.T / sizes
        our, their = divmod(int(shares.argmax()), len(theirs))
        matches = self._hashes[np.intersect1d(ours[our], theirs[their])]
        left, right = (
            Side(bot.id, bot.prints.lines_with(matches))
            for bot in (self._teams[first][our], self._teams[second][their])
        )
        return Pair(round(float(shares[our, their]), 3), (left, right))


def _size(own: NDArray[np.intp]) -> int:
    return max(len(own), LEAST_OWN)


def _of_starters(family: str) -> NDArray[np.uint64]:
    languages = (each for name, each in LANGUAGES.items() if family_of(name) == family)
    starters = (unpack(each.starter_file, each.starter.encode()) for each in languages)
    return np.concatenate([fingerprints_of(starter).hashes for starter in starters])


def _uploads() -> Iterator[Upload]:
    with suppress(EOFError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def main() -> None:
    os.nice(10)  # guesses come first
    pickle.dump(compare(_uploads()), sys.stdout.buffer)
