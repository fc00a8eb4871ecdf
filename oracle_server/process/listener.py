"""The listening socket, which all workers share."""

import errno
import os
import resource
import socket
from contextlib import suppress
from ipaddress import ip_address

import psutil
from yarl import URL

from oracle_server.base.errors import OperatorError

BACKLOG = 4096  # a whole class connects in the same second
OPEN_FILES = (65_536, 10_240)  # the second is as much as macOS may grant


def listen(host: str, port: int) -> socket.socket:
    try:
        addresses = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise OperatorError(f"Cannot listen on {host!r}: it is no address or host name.") from None
    family, *_, address = min(addresses, key=lambda found: found[0] != socket.AF_INET)
    try:
        return socket.create_server(
            address, family=family, backlog=BACKLOG, dualstack_ipv6=address[0] == "::"
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OperatorError(f"Port {port} is in use. Choose another with --port.") from None
        reason = os.strerror(error.errno) if error.errno else error
        raise OperatorError(f"Cannot listen on {host}, port {port}: {reason}.") from None


def local_url(listener: socket.socket) -> str:
    """Where a client on this machine finds the socket."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "127.0.0.1"
    return str(URL.build(scheme="http", host=host, port=port))


def outward_urls(listener: socket.socket) -> list[str]:
    """Where other machines find a socket that listens on every address. Else there are none."""
    host, port = listener.getsockname()[:2]
    return [
        f"http://{each.address}:{port}"
        for addresses in psutil.net_if_addrs().values()
        for each in addresses
        if ip_address(host).is_unspecified
        and each.family == socket.AF_INET
        and not ip_address(each.address).is_loopback
    ]


def raise_open_file_limit() -> None:
    """Each connection is an open file, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in OPEN_FILES:
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            if 0 <= soft < limit:
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return
