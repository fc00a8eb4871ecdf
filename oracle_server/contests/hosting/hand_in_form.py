"""The form by which a team hands in its source. A browser remembers the team by its token."""

from contextlib import suppress
from datetime import UTC, datetime
from importlib.util import decode_source
from io import BytesIO
from tokenize import detect_encoding
from typing import NamedTuple
from urllib.parse import quote, unquote

from aiohttp import web

from bots.protocol.hosting import MAX_FILES, MAX_SOURCE_BYTES, MAX_UNPACKED_BYTES
from bots.protocol.languages import LANGUAGES, Language
from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import new_token
from oracle_server.contests.core.model import Contest
from oracle_server.contests.entering.door import at_the_door
from oracle_server.contests.frame.paths import ContestInPath
from oracle_server.contests.hosting import handing_in
from oracle_server.contests.hosting.handing_in import Intake
from oracle_server.contests.hosting.judges import judges_of
from oracle_server.contests.hosting.listing import starter_likenesses
from oracle_server.contests.hosting.submissions import (
    Submission,
    check_is_hosted,
    shown_to_their_team,
    source_of,
    submissions_of_team,
)
from oracle_server.contests.roster.tokens import team_with_token
from oracle_server.contests.starters.commands import STARTERS
from oracle_server.database.pool import Database
from oracle_server.web.cookies import set_secret_cookie
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.forms import FORM, check_same_origin
from oracle_server.web.links import links_for
from oracle_server.web.pages import page
from oracle_server.web.rejected import rejected
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes
from oracle_server.web.uploads import File, read_fields, receive_parts

_COOKIE = "team"
_COOKIE_SECONDS = 30 * 24 * 60 * 60
_BOTS_LISTED = 30
_CONFIRMED = "starter_is_meant"

routes = Routes()


class Editor(NamedTuple):
    name: str
    language: Language
    text: str
    function: str
    """The one to improve."""
    is_open: bool


@routes.page("GET /contest/{contest}/bots", ANYBODY)
async def show(request: web.Request, contest: ContestInPath, database: Database) -> web.Response:
    check_is_hosted(contest)
    context = await form_context(request, database, contest)
    return page(request, "hand_in_page.html", status=200, contest=contest, **context)


@routes.page(
    "POST /contest/{contest}/bots", ANYBODY, refused_on=show, first=at_the_door(receive_parts)
)
async def take_form(
    request: web.Request, contest: ContestInPath, intake: Intake, database: Database
) -> web.Response:
    check_same_origin(request)
    upload = await handing_in.read_source(request)
    request[FORM] = form = await read_fields(request)
    if "forget" in form:
        response = see_other(request, f"{contest.route}#enter")
        response.del_cookie(_COOKIE, path=links_for(request).path(contest.route))
        return response
    if language := form.get("language"):  # each editor has a button of its own
        text = form.get(f"code_{language}", "").replace("\r\n", "\n")
        upload = File("", _as_saved(text, language), None)
    token = form.get("team_token", "").strip()
    is_drawn = not token and contest.takes_claims and "team_name" in form
    token = new_token() if is_drawn else token
    if language and upload and _CONFIRMED not in form:
        await _check_is_no_slip(request, database, contest, token, upload)
    fields = {
        name: text for name, text in form.items() if not name.startswith(("code_", "team_token"))
    }
    fields |= {"team_token": token} if token else {}
    submission, is_new = await intake.take(request, contest, fields, upload)
    news = "?new-team" if is_drawn else "" if is_new else "?again"
    response = see_other(request, submission.route + news)
    set_secret_cookie(
        request, response, _COOKIE, quote(token), route=contest.route, seconds=_COOKIE_SECONDS
    )
    return response


def _as_saved(text: str, language: str) -> bytes:
    """Python reads a file by its `# coding:` line, so an editor has to save it by that."""
    saved = text.encode(errors="replace")
    try:
        coding = detect_encoding(BytesIO(saved).readline)[0] if language == "python" else None
        return text.encode(coding) if coding and not coding.startswith("utf-8") else saved
    except (SyntaxError, UnicodeError, LookupError):
        words = "The source cannot be saved as its coding line says. Remove that line."
        raise Refusal(400, "invalid_source", Fault("source", words)) from None


async def _check_is_no_slip(
    request: web.Request, database: Database, contest: Contest, token: str, upload: File
) -> None:
    """Every editor begins with a starter, so one click could replace a good bot by that."""
    if not any(upload.content == each.starter.encode() for each in LANGUAGES.values()):
        return
    team = await team_with_token(database, contest.id, token)
    bots = await submissions_of_team(database, team.id) if team else []
    last = next((each for each in bots if each.counts), None)
    if last and last.likeness not in starter_likenesses():
        request[FORM][_CONFIRMED] = "yes"
        raise Refusal(
            409,
            "would_replace",
            "Nothing was handed in: this is the starter, unchanged, and it would follow a bot of "
            "your own. If you mean that, press the button again.",
        )


async def form_context(
    request: web.Request, database: Database, contest: Contest, shown: Submission | None = None
) -> dict[str, object]:
    """For hand_in.html. The editor holds the `shown` bot, or else the team's last."""
    token = unquote(request.cookies.get(_COOKIE, ""))
    team = await team_with_token(database, contest.id, token) if token else None
    if team and shown and shown.team_id != team.id:
        team = None
    bots = await submissions_of_team(database, team.id) if team else []
    bots = shown_to_their_team(contest, bots)
    judges = await judges_of(database, contest.id)
    return {
        "editors": await _editors(
            request, database, judges.offered, shown or next(iter(bots), None)
        ),
        "judges": judges,
        "team": team,
        "token": token if team else None,
        "bots": bots[:_BOTS_LISTED],
        "next_at": handing_in.next_hand_in_at(contest, bots, datetime.now(UTC)),
        "limits": contest.bot_limits,
        "sizes": (MAX_SOURCE_BYTES // 1024, MAX_FILES, MAX_UNPACKED_BYTES // 2**20),
    }


async def _editors(
    request: web.Request, database: Database, names: list[str], own: Submission | None
) -> list[Editor]:
    sent, texts = rejected(request).sent, {}
    # An editor saves under the starter's name, and a .js file means something else as .mjs.
    if own and own.language in names and not own.main_path.endswith((".js", ".cjs")):
        saved, *others = (await source_of(database, own)).files.values()
        with suppress(SyntaxError, UnicodeError, LookupError):  # an editor would change it
            text = decode_source(saved) if own.language == "python" else saved.decode("utf-8-sig")
            texts = {} if others else {own.language: text}
    opened = next(iter(texts), None if own else names[0])  # or else the panel for a file
    opened = sent.get("language") if sent else opened
    editors = []
    for name in names:
        starter = STARTERS[LANGUAGES[name].starter_file]
        text = sent.get(f"code_{name}") or texts.get(name) or starter.language.starter
        editors.append(Editor(name, LANGUAGES[name], text, starter.function, name == opened))
    return editors
