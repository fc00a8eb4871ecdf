"""The results for export, in JSON and as a spreadsheet."""

from collections.abc import Sequence
from typing import cast

from aiohttp import web
from typing_extensions import TypedDict

from bots.protocol.leaderboard import Figures
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.frame.access import ORGANISER_READING
from oracle_server.contests.frame.paths import TEAMS
from oracle_server.contests.standings.luck_test import scope_note
from oracle_server.contests.teams.statuses import Result, Statuses, TeamStatus
from oracle_server.web.declarations import Reply
from oracle_server.web.routes import Routes
from oracle_server.web.spreadsheet import csv_reply, write_csv

_RESULT_COLUMNS = (
    "rank", "team_name", "external_id", "email", "category", "status", "software_version",
    "games", "solved", "guesses", "mean", "worst", "regranted",
    "luck_test", "suspicious", "luck_sigmas", "luck_games", "reference_bot",
)  # fmt: skip
_SCORE_COLUMNS = ("score", "score_margin", "score_pending")

routes = Routes(TEAMS)


class ResultsReply(TypedDict):
    teams: list[Result]
    luck_note: str | None


@routes.api(
    "GET /contest/{contest}/results.json",
    ORGANISER_READING,
    Reply(200, "A row for each team."),
    refusals={503: "scores_pending"},
)
async def export_results(caller: Organiser, statuses: Statuses) -> ResultsReply:
    """Export the results."""
    results = _results_of(await statuses.settled(caller.contest))
    return ResultsReply(teams=results, luck_note=scope_note(caller.contest))


@routes.api(
    "GET /contest/{contest}/results.csv",
    ORGANISER_READING,
    Reply(200, "The same rows, as CSV.", file="text/csv"),
    refusals={503: "scores_pending"},
)
async def export_spreadsheet(caller: Organiser, statuses: Statuses) -> web.Response:
    """Export them as a spreadsheet."""
    return csv_reply(
        _results_csv(caller.contest, await statuses.settled(caller.contest)), "results.csv"
    )


def _results_of(teams: Sequence[TeamStatus]) -> list[Result]:
    names = [*_RESULT_COLUMNS, "source_sha256", *Figures.__annotations__]
    return [cast(Result, {name: fields[name] for name in names}) for fields in map(dict, teams)]


def _results_csv(contest: Contest, teams: Sequence[TeamStatus]) -> bytes:
    """It can be imported again as a roster."""
    columns = list(_RESULT_COLUMNS)
    columns += _SCORE_COLUMNS if contest.has_scores else ()
    columns += ["source_sha256"] if contest.is_hosted else []
    by_board = {
        f"{name} {figure}": (number, figure)
        for number, name in enumerate(contest.board_names if contest.boards[1:] else ())
        for figure in ("solved", "mean", "adjusted_mean")
        if figure != "adjusted_mean" or number in contest.adjusted_boards
    }
    finals = ["played_final"] if contest.final_state else []
    rows = (
        {**team, **{name: team["boards"][n].get(figure) for name, (n, figure) in by_board.items()}}
        for team in teams
    )
    return write_csv([*columns, *by_board, *finals], rows)
