"""Who sent a request. Forwarded headers count only when a trusted proxy passed them on."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address

from aiohttp import web

from oracle_server.web.keys import SETTINGS


def client_address(request: web.Request) -> str:
    address = request.remote or ""
    proxies = request.app[SETTINGS].trusted_proxies
    if proxies:
        # Each proxy appends its peer. Whatever stands before the first stranger is hearsay.
        chain = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
        while chain and _is_among(address, proxies):
            address = chain.pop().strip() or address
    return address


def client_network(request: web.Request) -> str:
    """The client's address or, since one subscriber has all of it, its IPv6 /64."""
    address = client_address(request)
    with suppress(ValueError):
        parsed = IPv6Address(address)
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def forwarded(request: web.Request, header: str) -> str | None:
    """What the nearest proxy put in a header, if that proxy is trusted."""
    if not _is_among(request.remote or "", request.app[SETTINGS].trusted_proxies):
        return None
    return request.headers.getall(header, [""])[-1].rpartition(",")[2].strip() or None


def bearer_token(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() or None if scheme.lower() == "bearer" else None


@lru_cache(4096)
def _is_among(text: str, networks: tuple[IPv4Network | IPv6Network, ...]) -> bool:
    with suppress(ValueError):
        address = ip_address(text)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in networks)
    return False
