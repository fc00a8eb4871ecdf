"""A contest's boards, as bots are given them: each with its generator's name and sample."""

from dataclasses import replace

from yarl import URL

from bots.client.connection import Connection, http_url
from bots.client.errors import ContestError
from bots.protocol.contests import ContestBasics
from bots.protocol.games import board_of
from contest import Board, InvalidCode, parse_code
from contest.game.board import UNIFORM


async def boards_of(connection: Connection, contest: ContestBasics, at: URL) -> list[Board]:
    """Each board and generator once."""
    boards = {plan.board.key: plan.board for plan in contest["boards"]}
    for plan, uri in zip(contest["boards"], contest["samples"], strict=False):
        if (board := boards[plan.board.key]).generator != UNIFORM and not board.sample:
            lines = (await connection.fetch_text(http_url(uri, at))).splitlines()
            try:
                sample = tuple(parse_code(line, board) for line in lines)
            except InvalidCode as fault:
                raise ContestError(f"a code in the sample of {board.label} {fault}") from None
            boards[board.key] = replace(board, sample=sample)
    return list(boards.values()) or [board_of(contest)]
