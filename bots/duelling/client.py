"""The duel routes of one server, for one player."""

from contextlib import suppress

from yarl import URL

from bots.client.connection import Connection, http_url, json_body
from bots.client.errors import ContestError, Refused
from bots.protocol.duels import ChallengeReply, ChallengesReply, DuelReply, DuelsReply, GuessReply
from bots.protocol.reading import Located
from contest.duels.terms import Terms


class DuelClient:
    """Every request here is safe to repeat. The connection has to carry the player's token."""

    def __init__(self, connection: Connection, server: URL) -> None:
        self._connection = connection
        self._server = server

    async def join_lobby(self, terms: Terms) -> str:
        """The URI of a duel, once there is one, and until then empty."""
        pool, length, round_seconds = terms
        body = json_body(pool=pool.characters, length=length, round_seconds=round_seconds)
        return (await self._connection.fetch(Located, self._server / "lobby", body))["self"]

    async def leave_lobby(self) -> None:
        """Tried once only, since the bot may be on its way out. The place expires anyway."""
        with suppress(ContestError):  # also raised for the empty body of a 204
            await self._connection.request(Located, self._server / "lobby/leave", b"")

    async def open_duels(self) -> list[DuelReply]:
        url = (self._server / "duels").with_query(state="playing")
        return (await self._connection.fetch(DuelsReply, url))["duels"]

    async def challenges(self) -> list[ChallengeReply]:
        return (await self._connection.fetch(ChallengesReply, self._server / "challenges"))[
            "received"
        ]

    async def accept(self, challenge: ChallengeReply) -> None:
        with suppress(Refused):  # it was withdrawn, or one of us has no room for it
            await self._connection.fetch(
                Located, self._at("challenges", challenge["self"], "accept"), b""
            )

    async def decline(self, challenge: ChallengeReply) -> None:
        with suppress(ContestError):
            await self._connection.fetch(
                Located, self._at("challenges", challenge["self"], "decline"), b""
            )

    async def look_at(self, uri: str) -> DuelReply:
        return await self._connection.fetch(DuelReply, self._at("duels", uri))

    async def make_code(self, uri: str) -> None:
        await self._connection.fetch(DuelReply, self._at("duels", uri, "code"), b"{}")

    async def guess(self, uri: str, text: str, attempt: int) -> GuessReply:
        body = json_body(text=text, attempt=attempt)
        return await self._connection.fetch(GuessReply, self._at("duels", uri, "guesses"), body)

    def _at(self, collection: str, uri: str, *action: str) -> URL:
        """Only the id is taken from a URI, so that the token goes to no other host."""
        return self._server.joinpath(collection, http_url(uri).name, *action)
