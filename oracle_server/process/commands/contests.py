"""`oracle-server contests`."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar, cast

import typer

from oracle_server.process.commands.options import DatabaseUrl, DataDir, read_settings, say

if TYPE_CHECKING:
    from oracle_server.database.pool import Connection

Result = TypeVar("Result")

ContestAddress = Annotated[
    str, typer.Argument(metavar="CONTEST", help="The contest's address, or the id in it.")
]
_ID_MAY_BEGIN_WITH_A_DASH = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

contests = typer.Typer(
    name="contests",
    help="List, allow, unlist or delete contests, erase their people, or replace a lost token.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@contests.command("list")
def list_all(data_dir: DataDir = None, database_url: DatabaseUrl = None) -> None:
    """Show every contest, unlisted ones too, newest first."""
    from oracle_server.contests.core.administration import all_contests

    rows = _run(all_contests, data_dir, database_url)
    say(f"{'id':22}  {'created':10}  {'state':9}  {'listed':6}  {'teams':>5}  title")
    for id_, created_at, state, listed, teams, title in rows:
        shown = "yes" if listed else "no"
        say(f"{id_}  {created_at:%Y-%m-%d}  {state:9}  {shown:6}  {teams:5,}  {title}")


@contests.command(context_settings=_ID_MAY_BEGIN_WITH_A_DASH)
def unlist(
    contest: ContestAddress,
    undo: Annotated[bool, typer.Option("--undo", help="List it again.")] = False,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Take a contest off the home page. Its address goes on working."""
    from oracle_server.contests.core.administration import set_listed

    title = _run(lambda c: set_listed(c, contest, listed=undo), data_dir, database_url)
    say(f"{title!r} is {'on' if undo else 'off'} the home page.")


@contests.command(context_settings=_ID_MAY_BEGIN_WITH_A_DASH)
def allow(
    contest: ContestAddress,
    undo: Annotated[bool, typer.Option("--undo", help="Forbid it again.")] = False,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Let the server's own judges run the bots that are handed in to a contest."""
    from oracle_server.contests.core.administration import allow_judging

    title = _run(lambda c: allow_judging(c, contest, allowed=not undo), data_dir, database_url)
    say(f"The server's judges {'no longer' if undo else 'now'} serve {title!r}.")


@contests.command(context_settings=_ID_MAY_BEGIN_WITH_A_DASH)
def allow_mail(
    contest: ContestAddress,
    undo: Annotated[bool, typer.Option("--undo", help="Forbid it again.")] = False,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Let a contest's organiser e-mail tokens to the people on its roster."""
    from oracle_server.contests.core.administration import allow_mail

    title = _run(lambda c: allow_mail(c, contest, allowed=not undo), data_dir, database_url)
    say(f"The organiser of {title!r} may {'no longer' if undo else 'now'} send e-mail.")


@contests.command(context_settings=_ID_MAY_BEGIN_WITH_A_DASH)
def delete(
    contest: ContestAddress,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Delete a contest with all its teams and games, for good."""
    from oracle_server.contests.core.administration import delete_contest, title_of

    if not yes:
        title = _run(lambda c: title_of(c, contest), data_dir, database_url)
        typer.confirm(f"Delete {title!r} with all its teams and games?", abort=True)
    title = _run(lambda c: delete_contest(c, contest), data_dir, database_url)
    say(f"Deleted {title!r}.")


@contests.command(context_settings=_ID_MAY_BEGIN_WITH_A_DASH)
def erase_people(
    contest: ContestAddress,
    sources: Annotated[bool, typer.Option("--sources", help="Delete all sources too.")] = False,
    team_names: Annotated[
        bool, typer.Option("--team-names", help="Give every team and version a made-up name.")
    ] = False,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Erase a revealed contest's members and their grades, for good. Its results stay."""
    from oracle_server.base.errors import OperatorError, Refusal
    from oracle_server.contests.core.administration import begin_act
    from oracle_server.contests.erasing import people

    async def erase(connection: "Connection") -> str:
        act = await begin_act(connection, contest)
        try:
            count = await people.erase_people(act, sources=sources, team_names=team_names)
        except Refusal as refusal:
            raise OperatorError(refusal.message) from None
        return f"Erased the people of {act.contest.title!r}: {count:,}."

    say(_run(erase, data_dir, database_url))


@contests.command(context_settings=_ID_MAY_BEGIN_WITH_A_DASH)
def replace_token(
    contest: ContestAddress, data_dir: DataDir = None, database_url: DatabaseUrl = None
) -> None:
    """Print a new organiser's token. The old one stops working."""
    from oracle_server.contests.core.administration import replace_organiser_token

    say(_run(lambda c: replace_organiser_token(c, contest), data_dir, database_url))


def _run(
    action: "Callable[[Connection], Awaitable[Result]]",
    data_dir: DataDir,
    database_url: DatabaseUrl,
) -> Result:
    """In one transaction."""
    from oracle_server.database.access import on_connection, reach_database
    from oracle_server.database.migrate import PlainConnection, check_is_current
    from oracle_server.database.pool import convert_json

    async def in_transaction(connection: PlainConnection) -> Result:
        async with connection.transaction():
            await check_is_current(connection)
            await convert_json(connection)
            return await action(cast("Connection", connection))  # it lacks only the pool

    with reach_database(read_settings(data_dir=data_dir, database_url=database_url)) as settings:
        return on_connection(settings, in_transaction)
