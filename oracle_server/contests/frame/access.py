"""Who may create a contest, and who may act as its organiser.

An assistant is let in as the organiser is, and `Act.log` says what they may change.
A program sends the token as a header, and a browser as a cookie.
"""

from dataclasses import replace
from datetime import timedelta
from urllib.parse import quote, unquote

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.passes import is_valid_pass, issue_pass
from oracle_server.base.tokens import matches, token_hash
from oracle_server.contests.core.model import Actor, Contest, Organiser
from oracle_server.contests.core.staff import staff_with_token
from oracle_server.contests.frame.paths import contest_in
from oracle_server.web.clients import bearer_token
from oracle_server.web.cookies import RememberedIds, set_secret_cookie
from oracle_server.web.declarations import Access, Credential
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.links import links_for
from oracle_server.web.rates import charge

OPERATOR_COOKIE = "operator"
_COOKIE = "organiser"
_COOKIE_SECONDS = 30 * 24 * 60 * 60

OWN_CONTESTS = RememberedIds("own_contests", "/", 30, timedelta(days=365))
"""Those that a browser has made or signed in to. Their ids open no console."""


async def organiser_of(request: web.Request) -> Organiser:
    """For reading, and for forms, whose origin `read_form` checks."""
    return await organiser_by_token(request, bearer_token(request) or cookie_token(request))


async def organiser_by_token(request: web.Request, token: str | None) -> Organiser:
    holder = await _holder_of(request, token)
    if isinstance(holder, Contest):
        raise Refusal(403, "wrong_token", "The token is a judge's, and can only judge.")
    return holder


async def _holder_of(request: web.Request, token: str | None) -> Organiser | Contest:
    """A judge is nobody in particular, so for one this is just the contest."""
    contest = await contest_in(request)
    if token is None:
        words = (
            "This takes the contest's organiser_token. Send it as Authorization: Bearer, or "
            "sign in to the console with it."
        )
        on_a_page = "This is for the organiser. Sign in to the contest's console first."
        raise Refusal(401, "token_required", Fault((), words, on_a_page))
    if matches(token, contest.organiser_token_hash):
        return Organiser(contest, "organiser")
    if _is_one_of(token, request.app[SETTINGS].admin_token):
        return Organiser(contest, "operator")
    if staff := await staff_with_token(request.app[DATABASE], contest.id, token):
        is_judge = staff["role"] == "judge"
        return contest if is_judge else Organiser(contest, "assistant", staff["name"])
    words = "The token is not this contest's organiser_token, nor one of its staff's."
    on_a_page = "Your token has been replaced or revoked. Sign in to the console again."
    raise Refusal(403, "wrong_token", Fault((), words, on_a_page))


def cookie_token(request: web.Request) -> str | None:
    return unquote(request.cookies.get(_COOKIE, "")) or None


def sign_in(request: web.Request, response: web.Response, contest: Contest, token: str) -> None:
    """The cookie is the token itself, so replacing the token signs every browser out."""
    set_secret_cookie(
        request, response, _COOKIE, quote(token), route=contest.route, seconds=_COOKIE_SECONDS
    )
    OWN_CONTESTS.add(request, response, contest.id)


def sign_out(request: web.Request, response: web.Response, contest: Contest) -> None:
    response.del_cookie(_COOKIE, path=links_for(request).path(contest.route))
    OWN_CONTESTS.remove(request, response, contest.id)


def sign_operator_in(request: web.Request, response: web.Response, admin_token: str) -> None:
    """The cookie lets a browser create contests and allow them, and opens no console."""
    text = issue_pass(admin_token, "cookie", timedelta(seconds=_COOKIE_SECONDS))
    set_secret_cookie(request, response, OPERATOR_COOKIE, text, route="/", seconds=_COOKIE_SECONDS)


def is_operators_browser(request: web.Request) -> bool:
    token = request.app[SETTINGS].admin_token
    text = request.cookies.get(OPERATOR_COOKIE, "")
    return token is not None and is_valid_pass(text, token, "cookie")


def is_operator(request: web.Request) -> bool:
    token, admin_token = bearer_token(request), request.app[SETTINGS].admin_token
    return is_operators_browser(request) or (token is not None and _is_one_of(token, admin_token))


def check_may_create(request: web.Request, token: str | None) -> bool:
    """Returns whether the token is one of the operator's."""
    charge(request, "contests")  # first, or the creation token could be guessed
    settings = request.app[SETTINGS]
    if token is not None and _is_one_of(token, settings.creation_token, settings.admin_token):
        return True
    if settings.creation_token is None:
        return False
    if token is None:
        words = (
            "Creating a contest on this server takes a creation token, which its operator has. "
            "Send it as Authorization: Bearer."
        )
        on_a_page = "{field} is required. This server's operator has it."
        raise Refusal(401, "token_required", Fault("creation_token", words, on_a_page))
    fault = Fault("creation_token", "The token is not this server's creation token.")
    raise Refusal(403, "wrong_token", fault)


def _is_one_of(token: str, *known: str | None) -> bool:
    return any(matches(token, token_hash(other)) for other in known if other is not None)


async def _by_header(request: web.Request) -> Organiser:
    return await organiser_by_token(request, bearer_token(request))


async def _contest_to_judge(request: web.Request) -> Contest:
    holder = await _holder_of(request, bearer_token(request))
    if isinstance(holder, Contest):
        return holder
    if holder.actor == "assistant":
        raise Refusal(403, "wrong_token", "The token is an assistant's, and cannot judge.")
    return holder.contest


async def _if_token_is_given(request: web.Request) -> Organiser | None:
    return await _by_header(request) if bearer_token(request) else None


async def _unless_revealed(request: web.Request) -> Organiser | None:
    contest = await contest_in(request)
    return None if contest.state == "revealed" else await organiser_of(request)


async def _operator(request: web.Request) -> Actor:
    if (token := bearer_token(request)) is None:
        message = "This takes the server's admin token. Send it as Authorization: Bearer."
        raise Refusal(401, "token_required", message)
    if not _is_one_of(token, request.app[SETTINGS].admin_token):
        message = "The token is not this server's admin token. An organiser's needs its contest."
        raise Refusal(403, "wrong_token", message)
    return "operator"


async def _creation_token(request: web.Request) -> str | None:
    return bearer_token(request)


_BY_TOKEN = Credential(
    "organiserToken",
    "The contest's `organiser_token`, an assistant's token, or the operator's admin token.",
    variable="ORGANISER_TOKEN",
)
_BY_COOKIE = Credential(
    "organiserCookie", "Set by signing in to a contest's console. In JSON it only reads.", _COOKIE
)
_AS_JUDGE = Credential("judgeToken", "A judge's, from the contest's staff.", variable="JUDGE_TOKEN")
_TO_CREATE = Credential(
    "creationToken",
    "Needed if the operator has set one. With it or the admin token, a contest is `allowed`.",
)
_AS_OPERATOR = Credential("adminToken", "The operator's.", variable="ADMIN_TOKEN")
_REFUSALS = {401: "token_required", 403: "wrong_token"}

ORGANISER = Access(_by_header, [_BY_TOKEN], _REFUSALS | {403: "wrong_token organiser_only"})
"""For JSON that changes something. No other site can make a browser send the header."""
ORGANISER_READING = Access(organiser_of, [_BY_TOKEN, _BY_COOKIE], _REFUSALS)
ORGANISER_UNTIL_REVEALED = replace(ORGANISER_READING, identify=_unless_revealed, is_optional=True)
PERHAPS_ORGANISER = Access(_if_token_is_given, [_BY_TOKEN], {403: "wrong_token"}, is_optional=True)
"""A wrong token is refused, lest a public reply pass for the truth."""
JUDGE = Access(_contest_to_judge, [_AS_JUDGE, _BY_TOKEN], _REFUSALS)
OPERATOR = Access(_operator, [_AS_OPERATOR], _REFUSALS)
CREATOR = Access(_creation_token, [_TO_CREATE], _REFUSALS, is_optional=True)
"""The `caller` is a token, which `create_for` checks once it has counted the try."""
