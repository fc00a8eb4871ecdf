"""A contest to look at: the reference bots play it over HTTP, slowly enough to watch."""

import asyncio
from collections.abc import Callable
from random import Random

from aiohttp import ClientSession

from bots.entering import play_contest
from oracle_server.base.tokens import new_token

_CONTEST = {
    "title": "Demo: an afternoon in two minutes",
    "description": "Our bots stand in for teams that keep improving. Yours can join them.",
    "boards": [{"base": 6, "length": 4, "games": 200}, {"base": 8, "length": 4, "games": 100}],
    "scoring": "skill",
    "ranked_entry": "latest",
}
_TEAMS = {
    "Minimax": ("first-consistent", "knuth"),
    "Splitters": ("first-consistent", "random-consistent", "knuth", "most-parts"),
    "Bit Counters": ("random-consistent", "knuth", "entropy"),
    "Averagers": ("first-consistent", "random-consistent", "expected-size"),
    "Dice Rollers": ("first-consistent", "random-consistent"),
    "Plodders": ("first-consistent",),
}
"""Each with the strategies that it enters, one after the other."""
_SECONDS_BETWEEN_ROUNDS = 1.0
_SECONDS_BETWEEN_ENTRIES = (5, 25)


async def run_demo(base_url: str, admin_token: str, announce: Callable[[str], None]) -> None:
    """Create the contest on the server at `base_url`, `announce` its address, and play it out."""
    authorised = {"Authorization": f"Bearer {admin_token}"}  # creation may be restricted
    async with (
        ClientSession(headers=authorised, raise_for_status=True) as session,
        session.post(f"{base_url}/newcontest", json=_CONTEST, allow_redirects=False) as created,
    ):
        watch_uri = (await created.json())["self"]
    announce(watch_uri)
    await asyncio.gather(*(_improve(watch_uri, team) for team in _TEAMS))


async def _improve(watch_uri: str, team: str) -> None:
    token, chance = new_token(), Random(team)
    for strategy in _TEAMS[team]:
        await play_contest(
            watch_uri, team, strategy, team_token=token, pause=_SECONDS_BETWEEN_ROUNDS
        )
        await asyncio.sleep(chance.uniform(*_SECONDS_BETWEEN_ENTRIES))
