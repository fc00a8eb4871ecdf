"""`oracle-server reset-password`."""

from functools import partial
from typing import Annotated

from typer import Argument

from oracle_server.process.commands.options import DatabaseUrl, DataDir, read_settings


def reset_password(
    name: Annotated[str, Argument(help="The player's name.")],
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Give a player a new password, and revoke all their sessions and API tokens."""
    from oracle_server.database.access import on_connection, reach_database
    from oracle_server.database.migrate import check_is_current
    from oracle_server.players.accounts import credentials

    with reach_database(read_settings(data_dir=data_dir, database_url=database_url)) as settings:
        on_connection(settings, check_is_current)
        password = on_connection(settings, partial(credentials.reset_password, name=name))
    print(f"The new password is {password}")
