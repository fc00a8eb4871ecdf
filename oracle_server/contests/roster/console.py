"""The console's pages that import a class list, and show its tokens."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.frame.console import console_page
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.roster import importing
from oracle_server.contests.roster.columns import LABELS
from oracle_server.contests.roster.effects import PointsChange
from oracle_server.contests.roster.plan import Choices, Plan
from oracle_server.contests.roster.reader import MAX_ROSTER_BYTES, ClassList
from oracle_server.contests.roster.sheet import CODE_PAGES
from oracle_server.contests.roster.tokens import (
    Ticket,
    holders_in,
    reissue_unused_tokens,
    tokens_csv,
)
from oracle_server.contests.roster.upload import ListReader, RosterOptions, SavedList, read_upload
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.settings import Settings
from oracle_server.web.bodies import too_large
from oracle_server.web.forms import FORM, Form, check_same_origin, parse_form, read_form
from oracle_server.web.routes import Routes
from oracle_server.web.uploads import read_fields

routes = Routes()


async def take_roster(
    request: web.Request,
    caller: Organiser,
    acts: Acts,
    reader: ListReader,
    settings: Settings,
    scoreboards: Scoreboards,
) -> web.Response:
    """The preview carries the file. Only what it showed is imported, unless none was asked for."""
    check_same_origin(request)
    form = request[FORM] = await read_fields(request)
    upload = _carried(form) if "saved" in form else await read_upload(request, ["act"])
    options = _options(form)
    read = await reader.read(caller.contest.id, upload, options)
    standings = (await scoreboards.fresh(caller.contest.id)).true
    async with acts.begin(caller) as act:
        plan = await importing.plan_for(act, read, settings.max_teams, options.choices)
        changes = await importing.changes_by(act, plan, standings)
        receipt = _receipt(read, plan, changes)
        if "act" not in form or (form["act"] == "import" and form.get("receipt") == receipt):
            importing.check_no_faults(read)
            tickets = await importing.carry_out(act, plan)
            unseen = [] if "act" in form else read.warnings
            return tokens_page(request, caller.contest, tickets, unseen)
    return console_page(
        request,
        "preview",
        caller.contest,
        read=read,
        plan=plan,
        obstacles=importing.faults_of(read),
        warnings=read.warnings,
        saved=b64encode(upload.saved).decode(),
        charset=upload.charset or "",
        options=options,
        changes=changes,
        receipt=receipt,
        has_changed=form["act"] == "import",
        labels=LABELS,
        code_pages=CODE_PAGES,
    )


@routes.page("POST /contest/{contest}/console/tokens", CONSOLE)
async def reissue(request: web.Request, caller: Organiser, acts: Acts) -> web.Response:
    await read_form(request)
    async with acts.begin(caller) as act:
        tickets = await reissue_unused_tokens(act)
    return tokens_page(request, caller.contest, tickets)


def tokens_page(
    request: web.Request,
    contest: Contest,
    tickets: Sequence[Ticket],
    warnings: Sequence[Fault | str] = (),
) -> web.Response:
    """The download is in the page itself, since the server keeps no token."""
    issued = [
        ticket | {"members": holders}
        for ticket in tickets
        if (holders := [person for person in holders_in(ticket) if person["token"]])
    ]
    download = f"data:text/csv;base64,{b64encode(tokens_csv(issued)).decode()}"
    kept = sum(not person["token"] for ticket in tickets for person in holders_in(ticket))
    return console_page(
        request, "tokens", contest, issued=issued, kept=kept, download=download, warnings=warnings
    )


def _carried(form: Form) -> SavedList:
    try:
        saved = b64decode(form["saved"], validate=True)
    except ValueError:
        fault = Fault("roster", "The form has lost its file. Choose it again.")
        raise Refusal(400, "invalid_form", fault) from None
    if len(saved) > MAX_ROSTER_BYTES:
        raise too_large(MAX_ROSTER_BYTES)
    return SavedList(saved, form.get("charset"))


def _options(form: Form) -> RosterOptions:
    """In another encoding the headers read differently, so only what was chosen by hand stays."""
    columns: list[str | None] = []
    while (meaning := form.get(name := f"column_{len(columns)}")) is not None:
        columns.append(None if meaning == form.get(f"guessed_{name}") else meaning)
    ticked = {name: name in form for name in Choices._fields}
    return parse_form({"columns": columns if any(columns) else [], **ticked}, RosterOptions)


def _receipt(read: ClassList, plan: Plan, changes: Sequence[PointsChange]) -> str:
    """Stands for what the preview shows."""
    faults, gone = [str(fault) for _, fault in read.faults], [member.id for member in plan.gone]
    points = [(each["name"], each["before"], each["after"]) for each in changes]
    shown = faults, read.lines, [team.name for team in plan.teams], gone, points
    return hashlib.sha256(ascii(shown).encode()).hexdigest()
