"""The form by which a team tries its source, or hands it in."""

from datetime import UTC, datetime
from hashlib import sha256
from io import BytesIO
from tokenize import detect_encoding
from typing import NamedTuple

from aiohttp import web

from bots.protocol.hosting import MAX_FILES, MAX_SOURCE_BYTES, MAX_UNPACKED_BYTES
from bots.protocol.languages import LANGUAGES, Language
from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import new_token
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.entering import team_cookie
from oracle_server.contests.entering.door import at_the_door
from oracle_server.contests.frame.paths import ContestInPath
from oracle_server.contests.hosting import handing_in
from oracle_server.contests.hosting.handing_in import Intake
from oracle_server.contests.hosting.judges import judges_of
from oracle_server.contests.hosting.listing import starter_likenesses
from oracle_server.contests.hosting.source_view import text_of
from oracle_server.contests.hosting.submissions import (
    Submission,
    check_is_hosted,
    last_among,
    newest_that_counts,
    source_of,
    submissions_of_team,
)
from oracle_server.contests.roster.tokens import team_with_token
from oracle_server.contests.starters.commands import STARTERS
from oracle_server.database.pool import Database
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.forms import FORM, Form, check_same_origin
from oracle_server.web.pages import page
from oracle_server.web.rejected import rejected
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes
from oracle_server.web.uploads import File, read_fields, receive_parts

_NEWER = web.RequestKey("newer", Submission)
_CONFIRMED = "may_follow"

routes = Routes()


class Editor(NamedTuple):
    name: str
    language: Language
    text: str
    function: str
    """The one to improve."""
    is_open: bool
    is_saved: bool
    """Its text is that of the submission which the page is about."""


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
    token = form.get("team_token", "").strip() or await _token_at_hand(request, contest)
    if "open" in form:
        return await team_cookie.open_team_page(request, contest, token)
    if "try" in form:  # each editor has buttons of its own, and a button sends one field
        form |= {"language": form["try"], "practice": "true"}
    if language := form.get("language"):
        text = form.get(f"code_{language}", "").replace("\r\n", "\n")
        upload = File("", _as_saved(text, language), None)
    if upload and token and (team := await team_with_token(database, contest.id, token)):
        bots = await submissions_of_team(database, team.id, with_tries=True)
        _check_is_no_slip(request, team, bots, upload)
    is_drawn = not token and contest.takes_claims and "team_name" in form
    token = new_token() if is_drawn else token
    fields = {
        name: text for name, text in form.items() if not name.startswith(("code_", "team_token"))
    }
    fields |= {"team_token": token} if token else {}
    submission, is_new = await intake.take(request, contest, fields, upload)
    news = "?new-team" if is_drawn else "" if is_new else "?again"
    response = see_other(request, submission.route + news)
    team_cookie.remember(request, response, contest, token)
    return response


async def _token_at_hand(request: web.Request, contest: Contest) -> str:
    """The form may be older than the browser's token, if another tab has got that since."""
    team, name = await team_cookie.remembered_team(request, contest), request[FORM].get("team_name")
    is_meant = team and (not name or name_key(name) in team.name_keys)
    return team_cookie.remembered_token(request) if is_meant else ""


def _as_saved(text: str, language: str) -> bytes:
    """Python reads a file by its `# coding:` line, so an editor has to save it by that."""
    saved = text.encode(errors="replace")
    try:
        coding = detect_encoding(BytesIO(saved).readline)[0] if language == "python" else None
        return text.encode(coding) if coding and not coding.startswith("utf-8") else saved
    except (SyntaxError, UnicodeError, LookupError):
        words = "The source cannot be saved as its coding line says. Remove that line."
        raise Refusal(400, "invalid_source", Fault("source", words)) from None


def _check_is_no_slip(
    request: web.Request, team: Team, bots: list[Submission], upload: File
) -> None:
    """One click could replace a good bot: by a starter, an older source or another team's."""
    form, last = request[FORM], newest_that_counts(bots)
    if last and last.sha256 == sha256(upload.content).hexdigest():
        return
    began_with, stamp = form.get("began_with"), str(last.stamp if last else 0)
    stamps = {"0", *(str(each.stamp) for each in bots)}
    is_starter = any(upload.content == each.starter.encode() for each in LANGUAGES.values())
    if began_with and began_with not in stamps:  # a member's token follows a regrouping
        words = "this source began with another team's bot, and it would go to {team}"
    elif last and began_with and int(began_with) < last.stamp:
        request[_NEWER] = last  # a try is stopped too, since the next source begins with that
        words = "your team has a newer bot, {version}, whose work this source may lack"
    elif (
        last and is_starter and last.likeness not in starter_likenesses() and "practice" not in form
    ):
        words = "this is the starter, unchanged, and it would follow a bot of your own"
    else:
        return
    if form.get(_CONFIRMED) == stamp:
        return
    form[_CONFIRMED] = stamp
    again = "press the button again" if "language" in form else "choose the file and send it again"
    words = f"Nothing was sent: {words}. If you mean that, {again}."
    fault = Fault((), words, team=team.name, version=last and last.software_version)
    raise Refusal(409, "would_replace", fault)


async def form_context(
    request: web.Request, database: Database, contest: Contest, shown: Submission | None = None
) -> dict[str, object]:
    """For hand_in.html. The editors hold the `shown` bot, and the team's last in each language."""
    team = await team_cookie.remembered_team(request, contest)
    if team and shown and shown.team_id != team.id:
        team = None
    team_id = shown.team_id if shown else team and team.id
    bots = await submissions_of_team(database, team_id, with_tries=True) if team_id else []
    last, newest = last_among(bots), newest_that_counts(bots)
    own, judges = shown or last, await judges_of(database, contest.id)
    # The address of one bot does not open another, but the token does.
    texts = await _texts_of(database, [own, *(bots if team else ())] if own else [])
    is_behind = team and own and newest and newest.stamp > own.stamp
    return {
        "editors": _editors(rejected(request).sent, judges.offered, texts, own),
        "own": own,
        "is_last": own is None or last is None or own.id == last.id,
        "newer": request.get(_NEWER) or (newest if is_behind else None),
        "judges": judges,
        "team": team,
        "token": team_cookie.remembered_token(request) if team else None,
        "next_at": handing_in.next_hand_in_at(contest, bots, datetime.now(UTC)),
        "limits": contest.bot_limits,
        "sizes": (MAX_SOURCE_BYTES // 1024, MAX_FILES, MAX_UNPACKED_BYTES // 2**20),
    }


async def _texts_of(database: Database, bots: list[Submission]) -> dict[str, str]:
    """By language, the text of the first of the bots in it, if an editor can hold that."""
    texts = {}
    for name, bot in {each.language: each for each in reversed(bots)}.items():
        source = await source_of(database, bot)
        # An editor saves under the starter's name, and a .js file means something else as .mjs.
        fits = len(source.files) == 1 and not source.main.endswith((".js", ".cjs"))
        if fits and (text := text_of(source.main, source.files[source.main])):
            texts[name] = text
    return texts


def _editors(
    sent: Form, offered: list[str], texts: dict[str, str], own: Submission | None
) -> list[Editor]:
    """A language that no judge has just now keeps its editor, if that holds a team's text."""
    saved = own.language if own and own.language in texts else None
    opened = saved if own else offered[0]  # or else the panel for a file
    opened = sent.get("language") if sent and "open" not in sent else opened
    editors = []
    for name, language in LANGUAGES.items():
        if name in (*offered, *texts, opened):
            text = sent.get(f"code_{name}") or texts.get(name) or language.starter
            function = STARTERS[language.starter_file].function
            is_saved = name == saved and text == texts[name]
            editors.append(Editor(name, language, text, function, name == opened, is_saved))
    return editors
