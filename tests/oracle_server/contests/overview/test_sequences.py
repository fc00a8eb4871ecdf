"""Drawn acts, entries and waits. After each step, all public views must fit the model."""

import re
from datetime import datetime, timedelta
from random import Random

import pytest
from playwright.async_api import expect

from tests.support.jam_model import FINAL, Jam, Run, Team, now
from tests.support.organising import organise
from tests.support.standings import entry_number

HOUR = timedelta(hours=1)
STEPS = 45

_STORED_TIMES = {
    "contests": "starts_at freezes_at ends_at planned_freeze final_closed_at",
    "teams": "ends_at",
    "entries": "created_at",
    "games": "last_guess_at",
}


class Event:
    """Each step does a thing to the server and to the model, if the model allows it."""

    def __init__(self, cup, jam, random):
        self.cup, self.jam, self.random = cup, jam, random

    def later(self, moment, most_hours=2):
        return moment + self.random.uniform(0.1, most_hours) * HOUR

    async def act(self, step):
        contest = await self.cup.post(step)
        return {
            name: contest[name] and datetime.fromisoformat(contest[name])
            for name in vars(self.jam)
            if name in contest
        }

    async def wait(self):
        time = self.random.uniform(0.2, 1) * HOUR
        async with self.cup.api.database.transaction() as transaction:
            for table, names in _STORED_TIMES.items():
                moved = ", ".join(f"{name} = {name} - $1::interval" for name in names.split())
                await transaction.execute(f"UPDATE {table} SET {moved}", time)
        self.jam.let_pass(time)

    async def start(self):
        jam, is_early = self.jam, self.jam.state == "scheduled"
        shift = (await self.act("/start"))["starts_at"] - jam.starts_at
        if is_early:
            jam.let_pass(-shift)

    async def freeze(self):
        jam = self.jam
        if jam.state in ("running", "ended") and not jam.is_frozen:
            jam.put_aside, jam.freezes_at = (
                jam.freezes_at,
                (await self.act("/freeze"))["freezes_at"],
            )
            assert abs(jam.freezes_at - min(now(), jam.ends_at)) < HOUR / 60

    async def thaw(self):
        jam = self.jam
        if jam.is_frozen:
            await self.act("/thaw")
            jam.freezes_at = jam.put_aside if jam.put_aside and jam.put_aside > now() else None
            jam.put_aside = None

    async def move_freeze(self):
        jam = self.jam
        if jam.ends_at - jam.starts_at < HOUR / 6:
            return  # it would fall in the middle of a step, which the model takes for an instant
        jam.freezes_at = jam.starts_at + self.random.random() * (jam.ends_at - jam.starts_at)
        jam.put_aside = None
        await self.cup.change(freezes_at=jam.freezes_at.isoformat())

    async def move_end(self):
        jam = self.jam
        end = self.later(max(now(), jam.starts_at, jam.freezes_at or now()))
        await self.cup.change(ends_at=end.isoformat())
        if jam.freezes_at == jam.ends_at:
            jam.put_aside = jam.ends_at if jam.is_frozen else None
            jam.freezes_at = jam.freezes_at if jam.is_frozen else end
        self.set_end(end)

    def set_end(self, end):
        jam = self.jam
        jam.put_aside = jam.put_aside and jam.put_aside + (end - jam.ends_at)
        jam.former_end, jam.ends_at = jam.ends_at, end

    async def restore_end(self):
        """If that is refused, the views must show that nothing has changed."""
        jam = self.jam
        if jam.is_frozen and jam.former_end and jam.freezes_at <= jam.former_end < jam.ends_at:
            reply = await self.cup.send("PATCH", "", json={"ends_at": jam.former_end.isoformat()})
            assert reply.status in (200, 400, 409)
            if reply.ok:
                self.set_end(jam.former_end)

    async def shorten_final(self):
        jam = self.jam
        begun = [jam.teams[name] for name in jam.yet_to_finish if jam.ends_at < now()]
        if any(jam.final_state_of(team) == "open" for team in begun):
            await self.cup.change(final_seconds=1, expect=409)

    async def clear_more_time(self):
        name, team = self.some_team()
        if team.ends_at and self.jam.is_frozen:
            team.ends_at = None
            await self.cup.change_team(name, ends_at=None)

    async def close(self):
        jam = self.jam
        if jam.state in ("running", "frozen"):
            jam.ends_at = end = (await self.act("/close"))["ends_at"]
            jam.freezes_at, jam.put_aside = jam.freezes_at and min(jam.freezes_at, end), None
            for team in jam.teams.values():
                team.ends_at = team.ends_at and min(team.ends_at, end)

    async def end_final(self):
        jam = self.jam
        if all(jam.end_of(team) < now() for team in jam.teams.values()) and not jam.is_over:
            await self.cup.call("DELETE", "/final", expect=204)
            jam.cut_at = now()
        elif now() < jam.ends_at:
            await self.cup.call("DELETE", "/final", expect=409)

    async def more_time(self):
        name, team = self.some_team()
        if team.runs:
            team.ends_at = self.later(max(now(), self.jam.ends_at), 1)
            await self.cup.change_team(name, ends_at=team.ends_at.isoformat())

    async def void(self):
        _, team = self.some_team()
        if team.runs[1:] and not team.runs[-1].is_final:
            team.runs[-1].voided = True
            await self.cup.post(
                f"/entries/{await entry_number(self.cup.api, team.runs[-1].entry)}/void"
            )

    async def enter(self):
        jam, (name, team) = self.jam, self.some_team()
        final = bool(team.runs) and jam.end_of(team) <= now()
        fields = {"version": str(len(team.runs)), "team_token": name, "final": final}
        if played := jam.final_of(team):
            assert (await self.cup.enter(name, **fields))["self"] == played.entry["self"]
            return
        if not jam.may_play(team, final=final):
            await self.cup.enter(name, **fields, expect=409)
            return
        mean = self.random.randint(2, 9)
        for run in team.runs:
            run.replaced = True
        team.runs.append(Run(mean, final, await self.cup.play(name, [mean - 1], **fields)))
        if self.random.random() < 0.7:
            await self.finish(team, team.runs[-1])

    async def finish(self, team=None, run=None):
        team = team or self.some_team()[1]
        for each in [run] if run else [each for each in team.runs if not each.finished_at]:
            uri = each.entry["oracle_URIs"][1]
            if self.jam.is_open(team, each):
                await self.cup.api.solve(uri, each.mean + 1)
                each.finished_at = now()
            else:
                await self.cup.api.guess(uri, [0] * 4, expect=409)

    def some_team(self):
        return self.random.choice(list(self.jam.teams.items()))

    def some_step(self):
        weights = {
            self.enter: 12, self.finish: 3, self.wait: 5, self.start: 2, self.freeze: 2,
            self.thaw: 3, self.move_freeze: 1, self.move_end: 1, self.close: 1, self.end_final: 1,
            self.more_time: 1, self.void: 1, self.shorten_final: 1,
        }  # fmt: skip
        if self.jam.is_frozen:  # the time for second thoughts
            weights |= {self.thaw: 2, self.close: 3, self.restore_end: 3, self.clear_more_time: 2}
        if self.jam.is_frozen and self.jam.state == "ended":
            weights |= {self.thaw: 1, self.wait: 2, self.move_end: 4, self.more_time: 3}
        if self.jam.is_frozen and self.jam.former_end and self.jam.former_end < now():
            weights |= {self.restore_end: 6}
        return self.random.choices(list(weights), list(weights.values()))[0]


async def public_views(cup):
    await cup.teams()  # which reads the standings afresh
    pages = [await cup.api.page(cup.uri + path) for path in ("", "/projector", "/projector/rows")]
    return await cup.api.get(cup.contest["leaderboard"]), *pages


def without_turnout(views):
    board, *pages = views
    return board, [
        re.sub(r"\d(?= of \d team)|ha\w+ played|A team without a [^<]*", "", page) for page in pages
    ]


def rows_of(board):
    return {
        row["team_name"]: (
            row["solved"],
            row["score"] or row["mean"],
            row["played_final"],
            bool(row["cut_off"]),
        )
        for row in board["ranked"]
    }


async def check_private_views(jam, cup):
    assert rows_of(await cup.get("/leaderboard")) == jam.rows(frozen=False)
    assert (await cup.get("/final"))["yet_to_finish"] == jam.yet_to_finish
    for team in jam.teams.values():
        for run in team.runs[-1:]:
            own = await cup.api.get(f"{run.entry['self']}/final")
            assert own["state"] == jam.final_state_of(team)


async def check(jam, views, projector):
    board, *pages = views
    rows = rows_of(board)
    assert (board["state"], board["frozen"]) == (jam.state, jam.is_frozen)
    assert rows == jam.rows(frozen=jam.is_frozen)
    merits = [(-solved, figure) for solved, figure, *_ in rows.values()]
    assert merits == sorted(merits)
    for page in pages:
        assert re.findall(r"<bdi>(Team \w)</bdi></(?:a|span)>", page) == list(rows)

    head, is_in_final = projector.locator("#projector-head"), jam.final_state_of(Team()) == "open"
    await expect(head.locator(".badge")).to_have_text("in its final" if is_in_final else jam.state)
    await expect(head.get_by_text("frozen")).to_have_count(int(jam.is_frozen))
    if jam.is_frozen:
        await expect(projector.locator(".running")).to_have_count(0)
    timer, moment = projector.locator("#projector-head time"), jam.counts_down_to
    if moment:
        await expect(timer).to_have_attribute("datetime", moment.isoformat())
    await expect(timer).to_have_count(1 if moment else 0)
    if jam.state != "revealed":  # then a ceremony may have begun
        await expect(projector.locator("#board .name")).to_have_text(list(rows))
        figures = [f"{figure:.3f}" for _, figure, *_ in rows.values()]
        await expect(projector.locator("#board .mean b")).to_have_text(figures)
        await expect(projector.locator("#narration")).to_be_empty()


@pytest.mark.parametrize("seed", range(3))
async def test_every_public_view_follows_the_contest_and_nothing_hidden(
    api, open_window, monkeypatch, seed, pytestconfig
):
    monkeypatch.setattr("oracle_server.web.streams.POLL_SECONDS", 0.02)
    monkeypatch.setattr("oracle_server.contests.standings.scoreboard.MAX_AGE_SECONDS", 0)
    projector = await open_window()
    for again in range(pytestconfig.getoption("fuzz_times")):
        times = {
            "starts_at": now() + HOUR / 3,
            "freezes_at": now() + 2 * HOUR,
            "ends_at": now() + 3 * HOUR,
        }
        jam = Jam(**times, teams={f"Team {letter}": Team() for letter in "ABC"})
        cup = await organise(
            api,
            **{name: time.isoformat() for name, time in times.items()},
            ranked_entry="latest",
            decided_by="final",
            final_seconds=FINAL.seconds,
            games=2,
        )
        await projector.goto(f"{cup.uri}/projector")
        event, views = Event(cup, jam, Random(seed + 3 * again)), await public_views(cup)
        # Few drawn events get as far as a frozen final, so some are led there.
        opening = [event.start, event.wait, *[event.enter] * 4, event.close] if seed else []
        for _ in range(STEPS):
            step = opening.pop(0) if opening else event.some_step()
            before, was_frozen = views, jam.is_frozen
            print(step.__name__, jam.state)
            await step()
            await check(jam, views := await public_views(cup), projector)
            await check_private_views(jam, cup)
            assert views[0]["frozen"] or not was_frozen or step in (event.thaw, event.move_freeze)
            if jam.is_frozen and step in (event.enter, event.finish):
                assert without_turnout(views) == without_turnout(before)
            if jam.state == "revealed":
                break
        await cup.post("/reveal")
        await cup.verified_record()
