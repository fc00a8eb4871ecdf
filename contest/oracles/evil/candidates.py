"""Every code that fits a history, on boards small enough to list."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from threading import Lock

from cachetools import LRUCache

from contest.game.board import Board
from contest.game.codes import Codes, all_codes, consistent
from contest.game.verdict import Turn

ENTRY_BYTES = 600  # what an entry costs beyond its digits: key, array headers, bookkeeping


class CandidateCache:
    """Lists candidates, and remembers them within `max_bytes`. Threads may share it."""

    def __init__(self, max_bytes: int) -> None:
        self._lists: LRUCache[tuple[Board, bytes], Codes] = LRUCache(max_bytes, _bytes_for)
        self._lock = Lock()

    def candidates(self, board: Board, history: Sequence[Turn]) -> Codes:
        """The codes that fit, in order. The array is shared: do not change it."""
        turns = list(_worth_a_pass(history))
        keys = [(board, digest) for digest in _digests_of_prefixes(turns)]
        with self._lock:
            known = next((n for n in reversed(range(len(keys))) if keys[n] in self._lists), 0)
            codes = self._lists.get(keys[known])
        if codes is None:
            codes = all_codes(board)
            self._remember(keys[0], codes)
        if known < len(turns):
            codes = consistent(codes, turns[known:])
            self._remember(keys[-1], codes)
        return codes

    def _remember(self, key: tuple[Board, bytes], codes: Codes) -> None:
        if _bytes_for(codes) <= self._lists.maxsize:
            with self._lock:
                self._lists[key] = codes


def _bytes_for(codes: Codes) -> int:
    return codes.nbytes + ENTRY_BYTES


def _worth_a_pass(history: Sequence[Turn]) -> Iterator[Turn]:
    """Leave out repeats, and guesses of colours known to be absent.

    Neither shortens the list, so thousands of them would make a replay take minutes.
    """
    absent: set[int] = set()
    for turn in dict.fromkeys(history):
        if turn.verdict == (0, 0):
            if absent.issuperset(turn.guess):
                continue
            absent.update(turn.guess)
        yield turn


def _digests_of_prefixes(turns: Sequence[Turn]) -> list[bytes]:
    running = blake2b(digest_size=16)
    digests = [running.digest()]
    for guess, verdict in turns:
        running.update(bytes((*guess, *verdict)))
        digests.append(running.digest())
    return digests
