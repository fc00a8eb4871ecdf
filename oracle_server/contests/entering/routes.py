"""The JSON routes by which a team enters, and resumes its entry."""

from functools import partial

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.teams import final_window_of
from oracle_server.contests.entering.door import ARRIVED_AT, at_the_door
from oracle_server.contests.entering.entrance import Entrance, NewEntry
from oracle_server.contests.entering.refusal_log import RefusalLog
from oracle_server.contests.entering.replies import EntryReply, entry_reply
from oracle_server.contests.frame.paths import CONTESTS, SAME_CONTEST, EntryInPath
from oracle_server.database.pool import Database
from oracle_server.oracles.routes import GAME_OPERATIONS
from oracle_server.web.bodies import checked, keep_body, parse_json, read_body
from oracle_server.web.declarations import ANYBODY, HOLDER, Link, Reply, id_in
from oracle_server.web.links import Links
from oracle_server.web.rates import charge
from oracle_server.web.routes import Routes
from oracle_server.web.warnings import warn

_AFTER_ENTERING = [
    Link("showEntry", {"entry": id_in("self")}),
    Link(GAME_OPERATIONS, {"game": id_in("oracle_URIs/0")}),
    Link("listTeams showLeaderboard", SAME_CONTEST),
]
_WITHOUT_A_TOKEN = {
    "practice": "Send a team_token of your choice before your first ranked entry, or with it.",
    "ranked": "Without a team_token, this is the team's only ranked entry, and it can play no "
    "final. Ask the organiser for a token, or begin under another team_name with one of your own.",
    "training": "This entry is not ranked, since the team first entered without a team_token. Ask "
    "the organiser for one.",
}

routes = Routes(CONTESTS)


@routes.api(
    "POST /contest/{contest}/entry",
    ANYBODY,
    Reply(200, "The entry. Keep its URIs private.", links=_AFTER_ENTERING),
    body=NewEntry,
    example={"team_name": "Ants", "software_version": "1.0"},
    refusals={
        403: "not_admitted hosted_contest",
        409: "already_entered not_started contest_ended contest_full too_many_entries no_final "
        "final_not_begun entry_voided",
        429: "rate_limited too_soon",
        503: "entrance_busy",
    },
    first=at_the_door(keep_body),
)
async def enter(
    request: web.Request,
    links: Links,
    database: Database,
    refusal_log: RefusalLog,
    entrance: Entrance,
) -> EntryReply:
    """Enter a contest.

    A team's first entry other than practice is its ranked one. Where `ranked_entry` is `latest`,
    so is every later one that comes with the team's token, and it ends the one before. In the
    contest's `late_days`, an entry has its `lateness` instead.
    """
    contest_id, body, content = request.match_info["contest"], await read_body(request), None
    try:
        wanted = checked(request, content := parse_json(body), NewEntry)
        charge(request, "entries")  # refused tries too, or a join code could be guessed
        charge_games = partial(charge, request, "games in entries")
        contest, entry = await entrance.enter(contest_id, wanted, request[ARRIVED_AT], charge_games)
    except Refusal as refusal:
        if refusal.error != "final_not_begun":  # a bot that waits needs no help
            refusal_log.note_entry(contest_id, content, refusal)
        raise
    if contest.takes_claims and not (
        wanted.team_token or contest.is_hosted or entry.kind == "late"
    ):
        warn(request, _WITHOUT_A_TOKEN[entry.kind])
    final = await final_window_of(database, contest, entry.team_id)
    if final.state == "open" and not (entry.in_final or contest.is_hosted):
        warn(request, 'The final is open, and this is not your entry for it. Send "final": true.')
    return await entry_reply(database, contest, entry, links)


@routes.api("GET /entry/{entry}", HOLDER, Reply(200, "The entry, with its progress."))
async def show_entry(links: Links, entry: EntryInPath, database: Database) -> EntryReply:
    """Resume an entry."""
    contest = await load_contest(database, entry.contest_id)
    return await entry_reply(database, contest, entry, links)
