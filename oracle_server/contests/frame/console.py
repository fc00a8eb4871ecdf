"""What all of the console's pages share: the frame around them, and the ways of their forms."""

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.model import Contest
from oracle_server.contests.frame.edits import as_shown
from oracle_server.contests.frame.revealing import UNHEARD
from oracle_server.web.fields import as_number
from oracle_server.web.forms import Form
from oracle_server.web.links import links_for
from oracle_server.web.pages import page, render
from oracle_server.web.rejected import rejected
from oracle_server.web.replies import see_other

_NOTICES = {
    "start": "The contest has started.",
    "freeze": "The public leaderboard is frozen.",
    "close": "The contest is closed.",
    "thaw": "The freeze is lifted.",
    "reveal": "The contest is revealed.",
    "reveal_later": "The contest is closed. It is revealed once the bots in its queue are played.",
    "final": "The final has begun.",
    "end_final": "The final is over.",
    "rejudge": "The bot is in the queue again.",
    "rejudge_all": "The bots are in the queue again.",
    "drop": "The bot is dropped.",
    "drop_queue": "The queue is empty.",
    "announce": "The announcement is public.",
    "retract": "The announcement is retracted.",
    "save": "Saved.",
    "save_to_reveal": "Saved. With no freeze, the contest will be revealed for good at its end.",
    "void": "The entry is voided.",
    "regrant": "The team's next entry will be ranked, on fresh codes.",
    "rule": "The ruling is in force.",
    "mail": "The e-mail is on its way.",
    "mail_nobody": "Nobody was still waiting for a token, so nothing was sent.",
    "remove_member": "The member is removed. A list that has them again brings their result back.",
    "erase": "The people are erased.",
    "revoke": "The token is revoked.",
    "remove": "The team is removed.",
    "remove_all": "The teams are removed.",
}
IS_UPDATE = web.RequestKey("is_update", bool)
"""Set by the console's stream, which wants only the live part of a page."""


def console_page(
    request: web.Request, name: str, contest: Contest, /, **context: object
) -> web.Response:
    context |= {
        "view": name,
        "contest": contest,
        "console": console_route(contest),
        "as_shown": as_shown,
        "is_update": IS_UPDATE in request,
        "notice": None if rejected(request).faults else _NOTICES.get(request.query.get("done", "")),
        "unheard": request.get(UNHEARD),
    }
    if IS_UPDATE in request:
        return web.Response(text=render(f"organiser_{name}.html", links_for(request), **context))
    return page(request, f"organiser_{name}.html", status=200, **context)


def done(request: web.Request, contest: Contest, act: str, place: str = "") -> web.Response:
    return see_other(request, f"{console_route(contest)}{place}?done={act}")


def console_route(contest: Contest) -> str:
    return f"{contest.route}/console"


def id_in_form(form: Form, name: str) -> int:
    number = as_number(form.get(name, ""))
    if isinstance(number, str):
        raise Refusal(400, "invalid_form", f"{name} should be a whole number.")
    return number


def unknown_act() -> Refusal:
    return Refusal(400, "invalid_form", "act is not one that this page offers.")
