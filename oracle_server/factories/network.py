"""The guard at work on the factory that a new contest names."""

import asyncio

from aiohttp import web
from yarl import URL

from oracle_server.base.address_guard import could_be_permitted, is_permitted, parse_address
from oracle_server.base.errors import Fault, Refusal
from oracle_server.web.keys import SETTINGS

_LOOKUP_SECONDS = 3

RELAY_HEADER = "Oracle-Relay"
"""Marks a request that a server sends to a factory on a team's behalf."""


async def needs_relay(request: web.Request, factory: URL) -> bool:
    """False for this server's own factory. Raises a `Refusal` for one that is not allowed."""
    settings = request.app[SETTINGS]
    if settings.public_url and factory == URL(f"{settings.public_url}/neworacle"):
        return False
    # The socket says who we are. The Host header says whatever the client likes.
    own_host, own_port, *_ = request.get_extra_info("sockname") or ("", 0)
    own_paths = ("/neworacle", f"{settings.path_prefix}/neworacle")
    may_be_own = factory.port == own_port and factory.path in own_paths
    host, port = factory.raw_host or "", factory.port or 0
    if may_be_own or could_be_permitted(settings.factory_allow, host):
        addresses = await _look_up(host, port)
        if may_be_own and own_host in addresses:
            return False
        if any(is_permitted(settings.factory_allow, host, address, port) for address in addresses):
            return True
    words = (
        "{field} names {host}, which this server may not connect to, or cannot find. Its operator "
        "can allow a host or a network in ORACLE_FACTORY_ALLOW; a host on a private network must "
        "be listed by its address."
    )
    raise Refusal(400, "factory_not_allowed", Fault("oraclefactories", words, host=host))


async def _look_up(host: str, port: int) -> list[str]:
    if parse_address(host):
        return [host]
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            found = await asyncio.get_running_loop().getaddrinfo(host, port)
    except (OSError, UnicodeError):
        return []
    return [str(address[0]) for *_, address in found]
