"""How a command gets at the database, whether that is private, running, stopped or remote."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

import asyncpg

from oracle_server.base.data_folder import FolderInUse
from oracle_server.base.errors import OperatorError
from oracle_server.database.migrate import PlainConnection
from oracle_server.database.pool import connect
from oracle_server.database.private.cluster import private_cluster, running_cluster_url
from oracle_server.database.private.layout import Layout
from oracle_server.database.url import warning_about
from oracle_server.settings import Settings

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_BAD_URL = (
    "The database URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
    "with any special characters in the password percent-encoded."
)


@contextmanager
def own_database(settings: Settings) -> Iterator[Settings]:
    """Yields settings with a database URL, making and running the private cluster if need be."""
    if settings.database_url is not None:
        with suppress(ValueError):  # connecting will say what is wrong with the URL
            if warning := warning_about(settings):
                log.warning(warning)
        yield settings
        return
    with private_cluster(settings) as url:
        disk = settings.database_disk or Layout(settings.data_dir).cluster
        yield settings.model_copy(update={"database_url": url, "database_disk": disk})


@contextmanager
def reach_database(settings: Settings) -> Iterator[Settings]:
    """Like own_database, but it joins a private cluster that a server runs, and makes none."""
    with ExitStack() as stack:
        try:
            if settings.database_url is None and not Layout(settings.data_dir).cluster.exists():
                raise OperatorError(
                    f"There is no database in {settings.data_dir}. "
                    "Give the same --data-dir or --database-url as the server has."
                )
            try:
                reached = stack.enter_context(own_database(settings))
            except FolderInUse:
                url = running_cluster_url(settings.data_dir)
                reached = settings.model_copy(update={"database_url": url})
        except OSError as error:
            raise OperatorError(f"Cannot read {error.filename}: {error.strerror}.") from None
        yield reached


def on_connection(
    settings: Settings, action: Callable[[PlainConnection], Awaitable[Result]]
) -> Result:
    """Runs `action` on a new connection. What the database refuses becomes an OperatorError."""

    async def connected() -> Result:
        connection = await _connect(settings)
        try:
            return await action(connection)
        except asyncpg.PostgresError as error:
            # The first line only: the details quote rows, and rows hold secrets.
            reason = str(error).partition("\n")[0]
            raise OperatorError(f"The database could not do this: {reason}.") from None
        except (asyncpg.InterfaceError, ConnectionError):
            if connection.is_closed():
                raise OperatorError("The connection to the database was lost.") from None
            raise
        finally:
            connection.terminate()

    return asyncio.run(connected())


async def _connect(settings: Settings) -> PlainConnection:
    try:
        return await connect(settings)
    except asyncpg.InvalidPasswordError:
        raise OperatorError(
            "The database refused the user name or the password. The password goes in the "
            "database URL, or in NUMBER_ORACLE_DB_PASSWORD."
        ) from None
    except asyncpg.PostgresError as error:
        raise OperatorError(f"The database refused the connection: {error}.") from None
    except (OSError, asyncpg.TargetServerAttributeNotMatched) as error:
        raise OperatorError(
            f"Cannot reach the database: {str(error) or 'it did not answer in time'}. "
            "Check the URL's host and port, and that PostgreSQL is running."
        ) from None
    except (ValueError, IndexError, OverflowError):  # their messages can quote the password
        raise OperatorError(_BAD_URL) from None
