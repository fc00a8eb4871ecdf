"""How the application holds its services: one of each class."""

from typing import Any, TypeVar

from aiohttp import web

from oracle_server.database.pool import Database
from oracle_server.settings import Settings
from oracle_server.web.storage import Storage

Service = TypeVar("Service")

_keys: dict[type, web.AppKey[Any]] = {}


def key_of(kind: type[Service]) -> web.AppKey[Service]:
    """A handler gets what is kept under it by asking for an argument of that class."""
    return _keys.get(kind) or _keys.setdefault(kind, web.AppKey(kind.__name__, kind))


def provide(app: web.Application, *services: object) -> None:
    for service in services:
        app[key_of(type(service))] = service


SETTINGS = key_of(Settings)
DATABASE = key_of(Database)
STORAGE = key_of(Storage)
