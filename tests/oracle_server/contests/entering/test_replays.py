import asyncio
import re
import threading
import time

import pytest
from playwright.async_api import expect

from oracle_server.base.errors import Refusal
from oracle_server.coaching import analyst
from oracle_server.coaching.analyst import ANALYST, MAX_WAITING
from tests.support.browser import assert_accessible
from tests.support.server import id_of
from tests.support.standings import entry_number, play, solve_games, thaw


async def test_a_team_replays_its_finished_games_and_no_others(api):
    contest = await api.new_contest(max_guesses=3)
    entry = await play(api, contest, "Ants", [3])
    _, lost, still_open = entry["oracle_URIs"]
    await api.batch(*[(lost, await api.miss(lost))] * 3, (still_open, await api.miss(still_open)))
    team_page = await api.page(entry["self"])
    assert [f"/games/{number}" in team_page for number in (1, 2, 3)] == [True, True, False]
    assert "Contradicts verdict 1" in await api.page(entry["self"] + "/games/1")
    unsolved = await api.page(entry["self"] + "/games/2")
    assert "Not solved after 3 guesses" in unsolved
    assert "The code was" not in unsolved
    await api.page(entry["self"] + "/games/3", expect=409)
    for unknown in ("0", "4", "-1", "x", "9" * 5_000):
        await api.page(f"{entry['self']}/games/{unknown}", expect=404)


async def test_everybody_replays_every_game_once_the_contest_is_revealed(api):
    contest, other = await api.new_contest(), await api.new_contest()
    entry = await play(api, contest, "Ants", [2])
    standing = f"/standings/{await entry_number(api, entry)}"
    public = contest["self"] + standing
    await api.move_time(contest, "freezes_at", 0)
    await api.move_time(contest, "ends_at", 0)
    await api.move_time(other, "ends_at", 0)
    assert "/games/" not in await api.page(public)
    await api.page(public + "/games/1", expect=403)
    await api.page(other["self"] + standing + "/games/1", expect=404)

    await thaw(api, contest)
    pages = [await api.page(public + tail) for tail in ("", "/games/1", "/games/2")]
    assert f"{standing}/games/3" in pages[0]
    assert "Solved in 2 guesses" in pages[1]
    assert "The code was" in pages[2]
    assert not any(id_of(uri) in "".join(pages) for uri in [entry["self"], *entry["oracle_URIs"]])


async def test_under_a_freeze_a_team_sees_its_own_games_but_not_its_rank(api):
    contest = await api.new_contest()
    await play(api, contest, "Ants", [4])
    bees = await api.enter(contest, "Bees")
    await api.move_time(contest, "freezes_at", 0)
    await solve_games(api, bees["oracle_URIs"], [1, 1, 1])
    page = await api.page(bees["self"])
    assert "<dt>Solved</dt><dd>3 " in page
    assert '<dt>Rank</dt><dd><b class="peg">2</b>' in page


async def test_a_replay_says_what_a_better_guess_saves_and_estimates_on_a_large_board(api):
    small, large = [
        await play(api, await api.new_contest(games=1, **board), "Ants", [3])
        for board in ({}, {"base": 20, "length": 10})
    ]
    exact, estimated = [await api.page(entry["self"] + "/games/1") for entry in (small, large)]
    assert re.search(r"needs \d\.\d\d guesses fewer on average", exact)
    assert re.search(r"needs about \d\.\d guesses fewer on average", estimated)
    assert re.search(r"A rare verdict; ≈ \d\.\d bits expected", estimated)


async def test_a_long_game_comes_in_pages_that_link_back_to_the_verdict(api):
    entry = await play(api, await api.new_contest(base=100, length=40, games=1), "Ants", [102])
    second = await api.page(entry["self"] + "/games/1?page=2")
    assert second.count('<li id="guess-') == 2
    assert 'href="?page=1#guess-1"' in second
    await api.page(entry["self"] + "/games/1?page=3", expect=400)


async def test_while_the_coach_is_busy_play_goes_on_and_replays_come_bare(api):
    contest = await api.new_contest()
    release = threading.Event()
    jobs = [asyncio.create_task(api.app[ANALYST].run(release.wait)) for _ in range(MAX_WAITING)]
    try:
        entry = await play(api, contest, "Ants", [3])
        bare = await api.page(entry["self"] + "/games/1")
    finally:
        release.set()
    await asyncio.gather(*jobs)
    assert "The coach is busy" in bare
    assert bare.count('<li id="guess-') == 3
    assert "1 code left" in await api.page(entry["self"] + "/games/1")


async def test_analysis_past_its_ration_is_refused(api, monkeypatch):
    monkeypatch.setattr(analyst, "SAVED_SECONDS", 0.02)
    monkeypatch.setattr(analyst, "SHARE_OF_TIME", 1e-6)

    def think():
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            pass

    outcomes = await asyncio.gather(
        *(api.app[ANALYST].run(think) for _ in range(5)), return_exceptions=True
    )
    assert outcomes[0] is None
    assert isinstance(outcomes[-1], Refusal)
    assert outcomes[-1].status == 503


@pytest.mark.parametrize(("scheme", "base", "length"), [("light", 6, 4), ("dark", 100, 40)])
async def test_a_replay_is_reached_and_stepped_through_on_a_phone(
    api, open_window, scheme, base, length
):
    entry = await play(api, await api.new_contest(base=base, length=length), "漢" * 20, [2, 3])
    page = await open_window(color_scheme=scheme, viewport={"width": 360, "height": 740})
    await page.goto(entry["self"])
    await assert_accessible(page)
    await page.locator("#longest a").first.click()
    await page.wait_for_selector("#player:not([hidden])")
    await assert_accessible(page)
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    code = await api.peek(entry["oracle_URIs"][1])
    winning = page.locator("#guess-3 .turn")
    await expect(winning.locator(".peg")).to_have_text([str(digit) for digit in code])
    await page.keyboard.press("ArrowLeft")
    await expect(winning).to_be_hidden()
    await page.get_by_role("button", name="Play").click()
    await expect(winning).to_be_visible(timeout=30_000)
