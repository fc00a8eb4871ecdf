"""Reads games and delivers guesses: in batches where a server has them, else one by one."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Coroutine, Iterable, Iterator, Sequence
from http import HTTPStatus
from typing import Any, TypeVar, cast

from pydantic_core import to_json
from yarl import URL

from bots.client.connection import Connection, http_url
from bots.client.errors import ContestError, OracleAway, Refused, Unavailable
from bots.client.remote_game import RemoteGame
from bots.protocol.contests import EntryBasics, OpenGame, OpenGamesReply
from bots.protocol.games import BatchReply, GameProgress, GameReply, VerdictReply, verdict_of

T = TypeVar("T")

MAX_BODY_BYTES = 900_000
_NO_SUCH_ROUTE = frozenset({404, 405, 501})
_OUT_OF_STEP = frozenset({400, 409})


class Oracles:
    """`batch_url` is the contest's; without one, `guesses` beside `oracle/` is tried."""

    def __init__(self, connection: Connection, batch_url: URL | None = None) -> None:
        self._connection = connection
        self._batch_url = batch_url
        self._missing_routes: set[URL] = set()

    async def open_games(self, entry: EntryBasics, entry_url: URL) -> list[RemoteGame]:
        """The entry's games as they stand. Only those that no list describes are read alone."""
        urls = [http_url(uri, entry_url) for uri in entry["oracle_URIs"]]
        summaries = entry["games"] if len(entry["games"]) == len(urls) else []
        states = {
            url: GameReply(**cast(GameProgress, game), guesses=[])
            for url, game in zip(urls, summaries, strict=False)
        }
        begun = {
            url: states.pop(url)
            for url, game in list(states.items())
            if not game["solved"] and 0 < game["attempts"] < game["max_guesses"]
        }
        async for game in self._listed_at(entry["open_games"] if begun else None, entry_url):
            if summary := begun.get(url := http_url(game["self"], entry_url)):
                states[url] = summary | {
                    "attempts": len(game["guesses"]),
                    "guesses": game["guesses"],
                }
        unclear = [url for url in urls if url not in states]
        read = await _all(self._connection.fetch(GameReply, url) for url in unclear)
        states.update(zip(unclear, read, strict=True))
        return [RemoteGame(url, states[url]) for url in urls]

    async def _listed_at(self, page: str | None, base: URL) -> AsyncIterator[OpenGame]:
        while page:
            reply = await self._connection.fetch(OpenGamesReply, http_url(page, base))
            for game in reply["games"]:
                yield game
            page = reply["next"]

    async def deliver(self, games: Sequence[RemoteGame]) -> None:
        """Send each game's pending guess. Returns once one has moved on, or all are skipped."""
        try:
            await self._connection.persist(lambda: self._try_to_deliver(games))
        except OracleAway:
            for game in games:
                game.skipped = True

    async def _try_to_deliver(self, games: Sequence[RemoteGame]) -> None:
        by_route: defaultdict[URL | None, list[RemoteGame]] = defaultdict(list)
        for game in games:
            by_route[self._route_for(game)].append(game)
        progress_before = _progress(games)
        sendings = [self._send_one(game) for game in by_route.pop(None, [])]
        sendings += [
            self._send_batch(route, batch, body)
            for route, members in by_route.items()
            if route
            for batch, body in _batches(members)
        ]
        setbacks = [setback for setback in await _all(sendings) if setback]
        if setbacks and _progress(games) == progress_before:
            raise setbacks[0]

    def _route_for(self, game: RemoteGame) -> URL | None:
        route = self._batch_url
        if route is None and game.url.parent.name == "oracle":
            route = game.url.parent.parent / "guesses"
        return None if route in self._missing_routes else route

    async def _send_batch(
        self, route: URL, games: Sequence[RemoteGame], body: bytes
    ) -> Unavailable | None:
        try:
            results = (await self._connection.request(BatchReply, route, body))["results"]
        except Unavailable as setback:
            return setback
        except Refused as refusal:
            if refusal.status not in _NO_SUCH_ROUTE:
                raise
            self._missing_routes.add(route)
            return None
        if len(results) != len(games):
            raise ContestError(f"the server gave {len(results)} results for {len(games)} guesses")
        failed = []
        for game, result in zip(games, results, strict=True):
            if "full_match_count" in result:
                game.record(verdict_of(cast(VerdictReply, result)))
            else:
                error = self._connection.failure(result)
                is_relay = result["error"].startswith("factory_") and isinstance(error, Unavailable)
                failed.append((game, OracleAway(str(error)) if is_relay else error))
        setbacks = await _all(self._recover(game, error) for game, error in failed)
        return next(filter(None, setbacks), None)

    async def _send_one(self, game: RemoteGame) -> Unavailable | None:
        try:
            # A server without batches may not know `attempt` either, and would count a repeat.
            if game.in_doubt and await self._catch_up(game):
                return None
            game.in_doubt = True
            body = to_json(game.as_request())
            reply = await self._connection.request(VerdictReply, game.url, body, may_overlap=False)
            game.record(verdict_of(reply))
        except (Refused, Unavailable) as error:
            return await self._recover(game, error)
        return None

    async def _recover(self, game: RemoteGame, error: ContestError) -> Unavailable | None:
        """Returns an error that may pass, and raises one that will not."""
        if isinstance(error, Unavailable):
            return error
        if isinstance(error, Refused) and error.status == HTTPStatus.GONE:
            game.withdrawn = True
            return None
        # The last guess of a bot that was killed can land after its successor has read the game.
        if isinstance(error, Refused) and error.status in _OUT_OF_STEP:
            try:
                if await self._catch_up(game):
                    return None
            except Unavailable as setback:
                return setback
        raise error

    async def _catch_up(self, game: RemoteGame) -> bool:
        """Whether the server was ahead of us."""
        state = await self._connection.request(GameReply, game.url)
        if state["attempts"] <= game.attempts:
            return False
        game.adopt(state)
        return True


def _progress(games: Sequence[RemoteGame]) -> int:
    return sum(game.attempts + game.withdrawn for game in games)


def _batches(games: Sequence[RemoteGame]) -> Iterator[tuple[Sequence[RemoteGame], bytes]]:
    """The games with their request's body, halved until that is small enough."""
    body = to_json({"guesses": [{"oracle": str(game.url), **game.as_request()} for game in games]})
    if len(body) <= MAX_BODY_BYTES or len(games) == 1:
        yield games, body
    else:
        yield from _batches(games[: len(games) // 2])
        yield from _batches(games[len(games) // 2 :])


async def _all(steps: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run the steps at once. The first to fail stops the others, and its error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(step) for step in steps]
    except* ContestError as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
