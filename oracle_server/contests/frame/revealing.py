"""No form reveals a contest unless its page has said so, and has named the teams that it stops.

That is judged when the form arrives, since the page may be old.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Act, Acts
from oracle_server.contests.core.finals import teams_before_their_final
from oracle_server.contests.core.model import Contest, Organiser, Team
from oracle_server.contests.core.teams import teams_yet_to_play
from oracle_server.database.pool import Queryable
from oracle_server.web.forms import Form


class RevealWarning(NamedTuple):
    teams: list[Team]
    """Those that are yet to play."""
    finalists: list[Team]
    """Those whose final it would cut off."""
    calls_off_final: bool

    @property
    def receipt(self) -> str:
        """What a form sends as `reveals`, to show that its page gave this warning."""
        words = "for good unplayed" if self.calls_off_final else "for good"
        return " ".join([words, *(str(team.id) for team in self.teams + self.finalists)])

    def was_given(self, receipt: str) -> bool:
        """Teams may have finished since."""
        return set(self.receipt.split()) <= set(receipt.split())


async def reveal_warning(database: Queryable, contest: Contest) -> RevealWarning:
    cuts_short = contest.final_has_begun and contest.reveal_ends_final
    return RevealWarning(
        await teams_yet_to_play(database, contest.id),
        await teams_before_their_final(database, contest) if cuts_short else [],
        contest.final_state == "planned",
    )


UNHEARD = web.RequestKey("unheard", RevealWarning)
"""The warning that a refused form lacked."""


@asynccontextmanager
async def act_of_form(
    request: web.Request, acts: Acts, organiser: Organiser, form: Form
) -> AsyncIterator[Act]:
    async with acts.begin(organiser) as act:
        warning = await reveal_warning(act.connection, act.contest)
        yield act
        is_final_step = form.get("act") in ("reveal", "close") and "holds_freeze" not in form
        is_meant = is_final_step and not any(warning)
        if (
            not (is_meant or warning.was_given(form.get("reveals", "")))
            and await act.has_revealed()
        ):
            request[UNHEARD] = warning
            raise Refusal(
                409,
                "would_reveal",
                "Nothing was done: as things stand, that would reveal the contest.",
            )
