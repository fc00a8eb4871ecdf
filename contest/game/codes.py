"""Many codes at once: listing, scoring, filtering and partitioning them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from contest.game.board import MAX_BASE, Board, Code
from contest.game.notation import verdict_at, verdict_index
from contest.game.verdict import Turn, Verdict

Codes: TypeAlias = NDArray[np.uint8]
"""One code in each row. Any memory layout works; column-major is the fast one."""

MAX_LISTED = 2**24
MAX_MATRIX_CODES = 2**15  # the matrix then takes 1 GiB

KERNEL_THRESHOLD = 2**15
"""Up to this many codes are scored by NumPy, so that small boards never wait for a compiler."""

MATRIX_KERNEL_THRESHOLD = 2**12
_ROWS_AT_ONCE = 64  # of a matrix: few enough to stay in the processor's cache


class BoardTooLarge(ValueError):
    """The result would not fit in memory. The message names the limit."""


def all_codes(board: Board) -> Codes:
    """Every code of the board, so that row i is `board.code_at(i)`. Raises `BoardTooLarge`."""
    if board.size > MAX_LISTED:
        raise BoardTooLarge(f"{board} has too many codes to list: the limit is {MAX_LISTED:,}")
    columns = np.empty((board.length, board.size), np.uint8)
    digits = np.arange(board.base, dtype=np.uint8)[:, None]
    for position, column in enumerate(columns):
        column.reshape(board.base**position, board.base, -1)[:] = digits
    return columns.T


def code_in(codes: Codes, row: int) -> Code:
    """One row as a plain tuple."""
    return tuple(codes[row].tolist())


def score_all(codes: Codes, guess: Sequence[int], *, compiled: bool = False) -> NDArray[np.uint16]:
    """For each code, the `verdict_index` of the verdict that it gives the guess.

    With `compiled` even a short list goes to the kernel, which is quicker once it has loaded.
    """
    if codes.dtype != np.uint8 or codes.shape[1:] != (len(guess),):
        raise ValueError(
            f"a guess of {len(guess)} digits needs a uint8 array of shape (n, {len(guess)}), "
            f"not {codes.dtype} of shape {codes.shape}"
        )
    digits = np.array(Board(MAX_BASE, len(guess)).check(guess), np.uint8)
    is_long = len(codes) > KERNEL_THRESHOLD
    score_columns = _score_compiled if compiled or is_long else _score_with_numpy
    return score_columns(np.ascontiguousarray(codes.T), digits)


def consistent(codes: Codes, history: Iterable[Turn]) -> Codes:
    """The codes that would have given every verdict of the history, in their order."""
    for guess, verdict in history:
        codes = select(codes, score_all(codes, guess) == verdict_index(verdict, len(guess)))
    return codes


def select(codes: Codes, keep: NDArray[np.bool_]) -> Codes:
    """Like `codes[keep]`, but column-major."""
    return codes.T.compress(keep, axis=1).T


def as_rows(codes: Codes) -> NDArray[np.void]:
    """Each code as one value, which sorts and compares as its digits do."""
    return np.ascontiguousarray(codes).view(f"V{codes.shape[1]}").ravel()


def distinct(codes: Codes) -> Codes:
    """Each code once, in ascending order. `np.unique` by rows takes ten times as long."""
    return np.unique(as_rows(codes)).view(np.uint8).reshape(-1, codes.shape[1])


def class_sizes(codes: Codes, guess: Sequence[int]) -> dict[Verdict, int]:
    """How many of the codes give each verdict. Verdicts that none gives are left out."""
    sizes = np.bincount(score_all(codes, guess)).tolist()
    return {verdict_at(index, len(guess)): size for index, size in enumerate(sizes) if size}


def partition(codes: Codes, guess: Sequence[int]) -> dict[Verdict, Codes]:
    """The codes grouped by the verdict that they give. Empty classes are left out."""
    indices = score_all(codes, guess)
    return {
        verdict_at(index, len(guess)): select(codes, indices == index)
        for index in np.flatnonzero(np.bincount(indices)).tolist()
    }


def verdict_matrix(board: Board) -> NDArray[np.uint8]:
    """The `verdict_index` of every pair of codes, by their indices. Raises `BoardTooLarge`."""
    if board.size > MAX_MATRIX_CODES:
        raise BoardTooLarge(
            f"{board} has too many codes for a verdict matrix: the limit is "
            f"{MAX_MATRIX_CODES:,}, as on 8x5; score_all gives one row at a time"
        )
    codes = all_codes(board)
    # A byte is enough: with two colours or more, such a board has at most 15 positions.
    matrix = np.empty((board.size, board.size), np.uint8)
    if board.size > MATRIX_KERNEL_THRESHOLD:
        for row, guess in zip(matrix, np.ascontiguousarray(codes), strict=True):
            row[:] = _score_compiled(codes.T, guess)
    else:
        for start in range(0, board.size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            matrix[rows] = score_pairs(codes.T[:, None, :], codes.T[:, rows, None])
    return matrix


def score_pairs(codes: NDArray[np.uint8], guesses: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """The `verdict_index` that each code gives a guess of its own.

    The first axis of both arrays is the position. The other axes are broadcast together.
    """
    full = (codes == guesses).sum(axis=0, dtype=np.uint8)
    shared = np.zeros_like(full)
    for position, colours in enumerate(guesses):
        used = (guesses[:position] == colours).sum(axis=0, dtype=np.uint8)
        shared += (codes == colours).sum(axis=0, dtype=np.uint8) > used
    return _verdict_indices(full, shared, len(codes))


def _verdict_indices(
    full: NDArray[np.uint8], shared: NDArray[np.uint8], length: int
) -> NDArray[np.uint16]:
    misses = length - full.astype(np.uint16)
    indices: NDArray[np.uint16] = misses * (misses + 1) // 2 + (shared - full)
    return indices


def _score_with_numpy(columns: NDArray[np.uint8], guess: NDArray[np.uint8]) -> NDArray[np.uint16]:
    full = (columns == guess[:, None]).sum(axis=0, dtype=np.uint8)
    shared = np.zeros_like(full)
    for colour, copies in Counter(guess.tolist()).items():
        shared += np.minimum((columns == colour).sum(axis=0, dtype=np.uint8), copies)
    return _verdict_indices(full, shared, len(guess))


def _score_compiled(columns: NDArray[np.uint8], guess: NDArray[np.uint8]) -> NDArray[np.uint16]:
    from contest.game.scoring_kernel import score_columns

    indices = np.empty(columns.shape[1], np.uint16)
    score_columns(columns, guess, indices)
    return indices
