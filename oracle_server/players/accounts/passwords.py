"""Hashing passwords, and checking them under limits on wrong ones."""

import asyncio
import secrets
import unicodedata
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import cache
from typing import TypeVar

from aiohttp import web
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal
from oracle_server.database.pool import Database
from oracle_server.database.throttles import Throttle, refund, spend
from oracle_server.players.accounts.players import Player, find_player, read_password_hash
from oracle_server.web.clients import client_network
from oracle_server.web.keys import DATABASE, SETTINGS, key_of

Result = TypeVar("Result")

THREADS = 2
MAX_WAITING = 300

# One lane and 19 MiB: a class of hundreds can sign in at once on a small machine.
_ARGON2 = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

WRONG_FOR_NAME_AND_ADDRESS = 10
WRONG_FOR_NAME = 100  # higher, so that one stranger cannot lock a player out
WRONG_FOR_ADDRESS = 1_000  # room for the typing mistakes of a lecture hall
_WINDOW = timedelta(minutes=15)


def hash_password(password: str) -> str:
    return _ARGON2.hash(_composed(password))


def is_right(password: str, stored_hash: str | None) -> bool:
    """Takes as long without a hash as with one."""
    try:
        return _ARGON2.verify(stored_hash or _decoy(), _composed(password))
    except VerifyMismatchError:
        return False


class Passwords:
    """Argon2id, in threads of its own so that a crowd that signs in holds up no game."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="passwords")
        self._waiting = 0

    async def hash(self, password: str) -> str:
        return await self._in_thread(lambda: hash_password(password))

    async def is_right(self, password: str, stored_hash: str | None) -> bool:
        return await self._in_thread(lambda: is_right(password, stored_hash))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _in_thread(self, work: Callable[[], Result]) -> Result:
        if self._waiting >= MAX_WAITING:
            message = "Too many passwords are being checked. Try again shortly."
            raise Refusal(503, "sign_in_busy", message, retry_after=5)
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self._waiting -= 1


PASSWORDS = key_of(Passwords)


@asynccontextmanager
async def counted(database: Database, throttles: Sequence[Throttle]) -> AsyncIterator[None]:
    """Counts a try beforehand, or many at once would all get through.

    It is given back if the server turns out to be too busy for it.
    """
    await spend(database, throttles)
    try:
        yield
    except Refusal as refusal:
        if refusal.status == 503:
            await refund(database, throttles)
        raise


async def check_password(request: web.Request, name: str, password: str) -> Player:
    """The player of that name and password. Raises a 401, 429 or 503 `Refusal`."""
    database = request.app[DATABASE]
    player = await find_player(database, name)
    stored_hash = await read_password_hash(database, player) if player else None
    # Counted by the hash, so that a new password begins with a clean slate.
    throttles = _sign_in_throttles(request, stored_hash or name_key(name))
    async with counted(database, throttles):
        if not await request.app[PASSWORDS].is_right(password, stored_hash) or player is None:
            raise Refusal(401, "wrong_password", "The name or the password is wrong.")
    await refund(database, throttles)
    return player


async def check_own_password(request: web.Request, player: Player, password: str) -> None:
    """For a player who is signed in, and so cannot have mistyped the name."""
    try:
        await check_password(request, player.name, password)
    except Refusal as refusal:
        if refusal.error == "wrong_password":
            refusal.faults = [Fault("password", "{field} is wrong.")]
        raise


def _sign_in_throttles(request: web.Request, account: str) -> list[Throttle]:
    network = client_network(request)
    limits = [
        ("for this name from your address", f"{network} {account}", WRONG_FOR_NAME_AND_ADDRESS),
        ("for this name", account, WRONG_FOR_NAME),
    ]
    if request.app[SETTINGS].rate_limits:
        limits.append(("from your address", network, WRONG_FOR_ADDRESS))
    return [
        Throttle(f"wrong passwords {scope}", whose, limit, _WINDOW)
        for scope, whose, limit in limits
    ]


def _composed(password: str) -> str:
    return unicodedata.normalize("NFKC", password)  # keyboards differ in how they spell an accent


@cache
def _decoy() -> str:
    return _ARGON2.hash(secrets.token_bytes())
