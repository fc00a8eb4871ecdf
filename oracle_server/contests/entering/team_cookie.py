"""A browser remembers its team by the token itself, so a new token signs every browser out."""

from urllib.parse import quote, unquote

from aiohttp import web

from oracle_server.base.errors import invalid
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import unknown_token
from oracle_server.contests.roster.tokens import team_with_token
from oracle_server.web.cookies import set_secret_cookie
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import links_for
from oracle_server.web.rates import charge
from oracle_server.web.replies import see_other

_COOKIE = "team"
_COOKIE_SECONDS = 30 * 24 * 60 * 60


def remembered_token(request: web.Request) -> str:
    """The team's, or a member's own. Empty if there is none."""
    return unquote(request.cookies.get(_COOKIE, ""))


async def remembered_team(request: web.Request, contest: Contest) -> Team | None:
    token = remembered_token(request)
    return await team_with_token(request.app[DATABASE], contest.id, token) if token else None


def remember(request: web.Request, response: web.Response, contest: Contest, token: str) -> None:
    set_secret_cookie(
        request, response, _COOKIE, quote(token), route=contest.route, seconds=_COOKIE_SECONDS
    )


async def open_team_page(request: web.Request, contest: Contest, token: str) -> web.Response:
    """The answer to a form with a token."""
    if not token:
        raise invalid("team_token", "{field} is required.")
    charge(request, "entries")  # or tokens could be guessed
    if not await team_with_token(request.app[DATABASE], contest.id, token):
        raise unknown_token()
    response = see_other(request, f"{contest.route}/team")
    remember(request, response, contest, token)
    return response


def forget_team(request: web.Request, contest: Contest) -> web.Response:
    response = see_other(request, contest.route)
    response.del_cookie(_COOKIE, path=links_for(request).path(contest.route))
    return response
