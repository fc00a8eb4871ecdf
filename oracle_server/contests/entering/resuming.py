"""The guesses so far in an entry's open games, so that a bot need not read them one by one."""

from typing import Annotated

from pydantic import BeforeValidator

from bots.protocol.contests import OpenGame, OpenGamesReply
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.frame.paths import CONTESTS, EntryInPath
from oracle_server.database.pool import Database
from oracle_server.games.progress import Progress, read_progress
from oracle_server.games.transcripts import read_played_games
from oracle_server.games.wire import oracle_route, past_guess
from oracle_server.web.declarations import HOLDER, Reply
from oracle_server.web.fields import RequestModel, Whole, as_number
from oracle_server.web.links import Links
from oracle_server.web.routes import Routes

GUESSES_IN_A_REPLY = 10_000

routes = Routes(CONTESTS)


class OpenGamesQuery(RequestModel):
    after: Annotated[int, Whole(0, 999_999), BeforeValidator(as_number)] = 0
    """Leaves out so many of the entry's first games."""


@routes.api("GET /entry/{entry}/open-games", HOLDER, Reply(200, "As many as fit in one reply."))
async def list_open_games(
    links: Links, entry: EntryInPath, query: OpenGamesQuery, database: Database
) -> OpenGamesReply:
    """Read the games that have begun and are neither solved nor out of guesses."""
    boards = (await load_contest(database, entry.contest_id)).boards
    wanted, guesses, rest = list[Progress](), 0, None
    games = await read_progress(database, entry.id)
    for place, game in enumerate(games[query.after :], start=query.after):
        if not game.solved and 0 < game.attempts < boards[game.board_number].max_guesses:
            if (guesses := guesses + game.attempts) > GUESSES_IN_A_REPLY and wanted:
                rest = links.uri(f"{entry.route}/open-games?after={place}")
                break
            wanted.append(game)
    open_games = [
        OpenGame(self=links.uri(oracle_route(each.game.id)), guesses=[*map(past_guess, each.turns)])
        async for part in read_played_games(database, wanted)
        for each in part
        if not each.game.solved  # by a guess that was still under way
    ]
    return OpenGamesReply(games=open_games, next=rest)
