"""Imports, moves, removals and entries in a seeded order, against a model of who holds what."""

import random
from itertools import count
from types import SimpleNamespace

import pytest

from tests.support.class_lists import tokens_of
from tests.support.organising import organise

PEOPLE = [f"Person {letter}" for letter in "ABCDEFG"]
GROUPS = ["", "", "Group 1", "Group 2", "Group 3"]
BANDS = [{"at_most": guesses, "points": 6 - guesses} for guesses in range(1, 6)]
STEPS = 40

_STORED = """
    SELECT (SELECT array_agg(members::text ORDER BY id) FROM members),
           (SELECT array_agg(teams::text ORDER BY id) FROM teams WHERE contest_id IS NOT NULL)
"""


class Course:
    """The model takes only who is in which team from the server. Points and tokens are its own."""

    def __init__(self, cup, rng):
        self.cup, self.rng, self.versions = cup, rng, count()
        self.team_of, self.ids = {}, {}
        self.all_have_ids = False
        self.entered = {}
        """By team, the points of its last entry."""
        self.visits = {name: [] for name in PEOPLE}
        """By person, oldest first."""
        self.own, self.shared = {}, {}
        """By token, its person, or its team with everybody who has been in that since."""

    def points_of(self, name):
        if self.team_of.get(name) in self.entered:
            return self.entered[self.team_of[name]]
        kept = (points for visit in self.visits[name] for points in (visit.found, visit.made))
        return [0, *filter(None, kept)][-1]

    def arrive(self, name, team, is_alone):
        visits = self.visits[name]
        first = next((n for n, visit in enumerate(visits) if visit.team == team), None)
        undone = visits[1:][-1:] if is_alone else [] if first is None else visits[first + 1 :]
        for visit in undone:
            visit.found = None
        visits.append(SimpleNamespace(team=team, found=self.entered.get(team), made=None))

    def mates(self, team):
        return {name for name in self.team_of if self.team_of[name] == team}

    async def look(self, is_alone=False):
        members = await self.cup.members()
        assert len(members) == len((await self.cup.get("/members"))["members"])
        for name, member in members.items():
            if member["team"] != self.team_of.get(name):
                self.arrive(name, member["team"], is_alone)
        self.team_of = {name: member["team"] for name, member in members.items()}
        self.own = {token: name if name in members else None for token, name in self.own.items()}
        for token, (team, holders) in self.shared.items():
            has_ended = team is None or not holders <= self.mates(team)
            self.shared[token] = (None, set()) if has_ended else (team, self.mates(team))
        for name, member in members.items():
            assert member["id"] == self.ids.setdefault(name, member["id"])
            assert member["points"] == self.points_of(name)
            assert member["external_id"] in (None, f"00{ord(name[-1])}")

    def sheet(self, groups):
        has_ids = self.rng.random() < 0.8
        has_zeros = self.rng.random() < 0.5 or not self.all_have_ids
        self.all_have_ids |= has_ids and len(groups) == len(PEOPLE)
        return "name,external_id,email,team_name\n" + "".join(
            f"{name},{('00' * has_zeros + str(ord(name[-1]))) * has_ids},{name[-1]}@x.org,{group}\n"
            for name, group in groups.items()
        )

    async def import_list(self):
        rng, cup = self.rng, self.cup
        names = rng.sample(PEOPLE, rng.choice([1, 3, 6, 7, 7]))
        groups = {name: rng.choice(GROUPS) for name in names}
        is_renaming = rng.random() < 0.3 and bool(self.team_of)
        if is_renaming:  # the same teams, under one another's names
            teams = sorted(set(self.team_of.values()))
            numbers = dict(zip(teams, rng.sample(range(1, 9), len(teams)), strict=True))
            groups = {name: f"Group {numbers[team]}" for name, team in self.team_of.items()}
        sheet = self.sheet(groups)
        query = f"remove_gone={rng.random() < 0.3}&public_groups={rng.random() < 0.5}"
        teams_before, before = dict(self.team_of), await cup.points()
        reply = await cup.import_list(sheet, query)
        self.own |= {token: name for name, token in tokens_of(reply["teams"]).items()}
        await self.look()
        for ticket in reply["teams"]:
            if ticket["team_token"] and ticket["members"][1:]:
                self.shared[ticket["team_token"]] = ticket["id"], self.mates(ticket["id"])

        after = await cup.points()
        assert all(after[name] for name in groups if any(each.made for each in self.visits[name]))
        assert {name for name in PEOPLE if before.get(name, 0) != after.get(name, 0)} == {
            change["name"] for change in reply["points_changes"]
        }
        assert self.team_of == teams_before or not is_renaming
        assert set(groups) <= set(self.own.values())
        for group in set(groups.values()) - {""}:
            [team] = {self.team_of[name] for name in groups if groups[name] == group}
            assert {groups.get(name, "") for name in self.mates(team)} <= {"", group}

        stored = await cup.api.database.fetchrow(_STORED)
        again = await cup.import_list(sheet, query)
        assert await cup.api.database.fetchrow(_STORED) == stored
        assert (again["points_changes"], tokens_of(again["teams"])) == ([], {})

    async def move(self):
        team = self.rng.choice([None, *self.team_of.values()])
        await self.cup.change_member(name := self.rng.choice(list(self.team_of)), team=team)
        await self.look(is_alone=team is None)
        assert self.team_of[name] == team or (not team and self.mates(self.team_of[name]) == {name})

    async def remove(self):
        name = self.rng.choice(list(self.team_of))
        await self.cup.call("DELETE", f"/members/{self.ids[name]}", expect=204)
        await self.look()

    async def enter(self):
        teams = {token: self.team_of.get(name) for token, name in self.own.items()}
        teams |= {token: team for token, (team, _) in self.shared.items()}
        for token in self.rng.sample(list(teams), min(3, len(teams))):
            if teams[token] is None:
                await self.cup.enter(None, team_token=token, expect=403)
                continue
            guesses, version = self.rng.randint(1, 5), str(next(self.versions))
            entry = await self.cup.play(None, [guesses], version=version, team_token=token)
            assert (await self.cup.teams())[entry["team_name"]]["id"] == teams[token]
            self.entered[teams[token]] = 6 - guesses
            for name in self.mates(teams[token]):
                self.visits[name][-1].made = 6 - guesses
        await self.look()


@pytest.mark.parametrize("seed", range(3))
async def test_results_and_tokens_stay_with_their_people(serve, seed):
    rules = {"games": 1, "codes": "private", "ranked_entry": "latest", "admission": "roster"}
    cup = await organise(await serve(rate_limits=False), **rules)
    await cup.change(grade_bands=BANDS)
    course = Course(cup, random.Random(seed))
    steps = [course.import_list, course.enter, course.move, course.remove]
    for _ in range(STEPS):
        await course.rng.choices(steps, [4, 3, 2, 1] if course.team_of else [1, 0, 0, 0])[0]()
    assert course.entered
    assert any(visit.made for visits in course.visits.values() for visit in visits[:-1])
