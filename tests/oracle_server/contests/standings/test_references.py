import json

import pytest

from benchmarks.references import matches, play
from contest import Board
from contest.competition.plan import BoardPlan
from contest.generators.recipe import Part, Recipe
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.standings import reference_player
from oracle_server.contests.standings.references import (
    RECORDS,
    matches_for,
    record_key,
    references_for,
)
from tests.support.forms import Browser
from tests.support.organising import organise, until

RECORDED = json.loads(RECORDS.read_bytes())


def means_on(*plans):
    return {reference.name: reference.mean for reference in references_for(plans, bytes(32), {})}


def test_every_match_is_on_record():
    assert list(RECORDED) == [record_key(*match) for match in matches()]


@pytest.mark.parametrize(
    "match",
    [
        (Board(6, 4), "fair", "knuth"),
        (Board(5, 4), "fair", "most-parts"),
        (Board(4, 3), "fair", "random-consistent"),
        (Board(6, 4), "evil", "most-parts"),
        (Board(9, 5), "evil", "large"),
    ],
    ids=lambda match: record_key(*match),
)
def test_playing_again_gives_the_record(match):
    assert play(*match) == RECORDED[record_key(*match)], "run python -m benchmarks.references"


def test_no_row_needs_fewer_guesses_against_the_evil_oracle_than_against_a_fair_one():
    for board in {board for board, _, _ in matches()}:
        fair, evil = (
            means_on(BoardPlan(board.base, board.length, kind, 1, 5_000))
            for kind in ("fair", "evil")
        )
        assert evil
        assert all(mean >= fair[name] for name, mean in evil.items()), board


def test_the_classic_board_has_the_published_means():
    means = means_on(BoardPlan(6, 4, "fair", 100, 5_000))
    assert list(means) == ["optimum", "most-parts", "knuth", "random-consistent"]
    assert [round(mean * 1296) for mean in means.values()][:3] == [5625, 5668, 5801]


def test_several_boards_weigh_by_their_games():
    small, large = BoardPlan(4, 3, "fair", 10, 5_000), BoardPlan(8, 5, "fair", 30, 5_000)
    both = means_on(small, large)
    assert "optimum" not in both
    assert both["knuth"] == pytest.approx(
        (means_on(small)["knuth"] + 3 * means_on(large)["knuth"]) / 4
    )


def test_a_row_is_left_out_where_its_record_does_not_apply():
    assert list(means_on(BoardPlan(6, 4, "fair", 10, 5))) == ["knuth"]
    assert "optimum" not in means_on(BoardPlan(6, 4, "evil", 10, 5_000))
    assert not means_on(BoardPlan(97, 13, "fair", 10, 5_000))


def test_a_secret_recipe_has_games_of_its_own_in_each_contest_and_a_public_one_does_not():
    def played(generator, secret):
        plans = (BoardPlan(6, 4, "fair", secret, 100, generator=generator),)
        [match] = matches_for(plans, bytes([secret]) * 32)["auto"]
        return match.key, match.seed

    mystery = Recipe("mystery", (Part(colours=2),), secret=True)
    assert played("two-colours", 1) == played("two-colours", 2) != played("alternating", 1)
    assert len({*played(mystery, 1), *played(mystery, 2), *played("two-colours", 1)}) == 6


async def test_games_that_are_not_on_record_are_played_once_and_give_bands(serve):
    api, other = await serve(reference_seconds=10), await serve(reference_seconds=10)
    cup = await organise(api, generator="alternating")
    assert (
        "reference bots are playing" in (await Browser(api).open(f"{cup.uri}/console/grades")).html
    )

    async def rows(server=api, contest=cup):
        return (await server.get(f"{contest.uri}/leaderboard"))["references"]

    assert not await rows(other)
    learner, auto, weak = found = await until(rows)
    assert learner["name"] == "learner"
    assert 2 < learner["mean"] < 3 < auto["mean"] <= weak["mean"]
    page = await Browser(api).open(f"{cup.uri}/console/grades")
    edge = float(page.form_with("Save the bands").fields["at_most_1"])
    assert learner["mean"] < edge < auto["mean"]
    later = await organise(other, generator="alternating", games=7)
    means = [row["mean"] for row in await rows(other, later)]
    assert means == pytest.approx([row["mean"] for row in found])


async def test_slow_matches_hold_up_a_quick_contest_only_once_and_failed_ones_are_not_kept(
    api, monkeypatch
):
    played = []

    async def fail(match, seconds):
        played.append(match.plan.base)
        return {}

    monkeypatch.setattr(reference_player, "_play", fail)
    monkeypatch.setattr(reference_player, "monotonic", lambda: sum(played))  # a second a colour
    player = reference_player.ReferencePlayer(api.database, 300)
    for base in (100, 4):
        cup = await organise(api, base=base, generator="distinct")
        contest = await load_contest(api.database, cup.id)
        assert (await player.references_of(api.database, contest)).are_pending
    while await player.play_next():
        pass
    assert played == [100, 4, 4, 4, 100, 100]
    assert not (await player.references_of(api.database, contest)).are_pending
    restarted = reference_player.ReferencePlayer(api.database, 300)
    assert (await restarted.references_of(api.database, contest)).are_pending
