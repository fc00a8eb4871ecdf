import re

from oracle_server.contests.leaderboard import live
from oracle_server.contests.standings import ranking
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.web.keys import key_of
from tests.support.server import AS_BROWSER, AS_ORGANISER, id_of, in_seconds
from tests.support.standings import (
    announce,
    entry_number,
    first_event,
    play,
    set_category,
    solve_games,
    thaw,
)


def names_in(html):
    return re.findall(r'/standings/\d+"><bdi>(.*?)</bdi>', html)


async def test_rows_carry_a_histogram_an_interval_and_close_calls(api):
    contest = await api.new_contest(games=6)
    await play(api, contest, "Ants", [3, 3, 4, 4, 5, 5])
    await play(api, contest, "Bees", [3, 4, 4, 4, 5, 5])
    await play(api, contest, "Cicadas", [9, 9, 9, 9, 9, 8])
    ranked = (await api.get(contest["leaderboard"]))["ranked"]
    assert ranked[0]["histogram"] == {"3": 2, "4": 2, "5": 2}
    assert round(ranked[0]["margin"], 2) == 0.94
    assert [row["too_close_to_call"] for row in ranked] == [False, True, False]
    assert (await api.page(contest["self"])).count('title="Too close to call"') == 1


async def test_a_whole_board_is_no_sample(api):
    contest = await api.new_contest(base=2, length=3, games=8, codes="all")
    await play(api, contest, "Ants", [2, 3] * 4)
    await play(api, contest, "Bees", [2, 3, 3, 3] * 2)
    ranked = (await api.get(contest["leaderboard"]))["ranked"]
    assert [(row["margin"], row["too_close_to_call"]) for row in ranked] == [(None, False)] * 2


async def test_reference_rows_stand_where_their_means_put_them(api):
    contest = await api.new_contest(games=5)
    await play(api, contest, "Ants", [4, 4, 4, 5, 5])
    await play(api, contest, "Bees", [5] * 5)
    rows = re.findall(r'<tr id="(entry|reference-[\w-]+)', await api.page(contest["self"]))
    assert [row.removeprefix("reference-") for row in rows] == [
        *["optimum", "most-parts", "entry"],
        *["knuth", "random-consistent", "entry"],
    ]


async def test_a_category_is_ranked_by_itself_in_the_page_and_its_stream(api):
    contest = await api.new_contest()
    for team, category, guesses in [("Ants", "Staff", 1), ("Bees", "R&D", 2), ("Fleas", "R&D", 3)]:
        await play(api, contest, team, [guesses])
        await set_category(api, team, category)
    page = await api.page(contest["self"] + "?category=R%26D")
    events = re.search('data-events="(.*?)"', page)[1].replace("&amp;", "&")
    for html in (page, await first_event(api, api.url + events)):
        assert names_in(html) == ["Bees", "Fleas"]
        assert re.findall(r'<td><b class="peg">(\d)', html) == ["1", "2"]
    await api.page(contest["self"] + "?category=Nobody", expect=404)


async def test_a_page_is_bounded_and_keeps_the_newest_practice(api, monkeypatch):
    monkeypatch.setattr(live, "RANKED_PER_PAGE", 2)
    monkeypatch.setattr(ranking, "NEWEST_TRAINING", 1)
    contest = await api.new_contest()
    for guesses, team in enumerate("ABC", start=1):
        await play(api, contest, team, [guesses])
        await play(api, contest, f"practising {team}", [guesses], practice=True)
    assert names_in(await api.page(contest["self"])) == ["A", "B", "practising C"]
    assert names_in(await api.page(contest["self"] + "?page=2")) == ["C", "practising C"]
    for wrong in ("3", "0", "x", ""):
        await api.page(f"{contest['self']}?page={wrong}", expect=400)


async def test_announcements_and_granted_tries_are_shown(api):
    contest = await api.new_contest()
    await api.enter(contest)
    await api.database.execute("UPDATE entries SET regranted = true")
    await announce(api, contest, "<b>Pizza</b>\n\nevent: x")
    board = await api.get(contest["leaderboard"])
    assert board["ranked"][0]["regranted"]
    assert [said["text"] for said in board["announcements"]] == ["<b>Pizza</b>\n\nevent: x"]
    assert "new try granted" in await api.page(contest["self"])
    for stream in ("leaderboard", "projector"):
        html = await first_event(api, f"{contest['self']}/{stream}/events")
        assert "&lt;b&gt;Pizza&lt;/b&gt;\ndata: \ndata: event: x" in html


async def test_the_page_says_when_its_starter_commands_will_be_refused(api):
    contest = await api.new_contest(starts_at=in_seconds(3_600))
    assert "Entries open on" in await api.page(contest["self"])
    await api.move_time(contest, "starts_at", 0)
    assert "Entries open on" not in await api.page(contest["self"])


async def test_a_run_of_one_second_draws_a_line_in_both_charts(api):
    contest = await api.new_contest()
    await play(api, contest, "Ants", [4])
    lines = re.findall(
        r'<path d="M(\d+) [\d ]+H(\d+)"/><path class="leader"', await api.page(contest["self"])
    )
    assert [int(start) < int(end) for start, end in lines] == [True, True]


async def test_the_projector_shrinks_only_names_that_are_too_wide(api):
    contest = await api.new_contest()
    for team in ("Artificial Stupidity", "W" * 20, "漢" * 15):
        await api.enter(contest, team)
    page = await api.page(contest["self"] + "/projector")
    assert set(re.findall('"name wide"><bdi>(.*?)<', page)) == {"W" * 20, "漢" * 15}


async def test_a_server_that_watched_the_race_agrees_with_one_that_did_not(serve):
    watching, late = await serve(), await serve()
    contest = await watching.new_contest(games=120)
    uris = (await watching.enter(contest))["oracle_URIs"]
    for first in range(0, 120, 30):
        await solve_games(watching, uris[first : first + 30], [2, 3, 4] * 10)
        await watching.database.execute(
            "UPDATE games SET last_guess_at = created_at + position * interval '7 s' WHERE solved"
        )
        board = await watching.get(contest["leaderboard"])
    [line] = board["race"]
    assert len(line["points"]) > 20
    assert (line["points"][-1]["solved"], line["points"][-1]["guesses"]) == (120, 360)
    assert await late.get(contest["leaderboard"]) == board


async def test_play_after_the_freeze_changes_no_public_reply(serve):
    api, late = await serve(), await serve()
    contest = await api.new_contest(games=8)
    ants = await play(api, contest, "Ants", [3, 4, 5, 4, 4])
    bees = await play(api, contest, "Bees", [2], practice=True)
    await set_category(api, "Ants", "Staff")
    await api.move_time(contest, "freezes_at", 0)
    number, home = await entry_number(api, ants), contest["self"]
    uris = [
        "/",
        *(home + tail for tail in ("", "?category=Staff", "/leaderboard", "/audit")),
        *(home + tail for tail in ("/projector", "/projector/rows", "/starters/starter.py")),
        *(f"{home}/standings/{number + later}" for later in range(4)),
        *(f"{home}/standings/{number}/games/{game}" for game in (1, 6)),
    ]

    async def everything_public(server):
        # A reading from before would prove nothing.
        server.app[key_of(Scoreboards)].expire(id_of(home))
        replies = {}
        for uri in uris:
            for accept in (AS_BROWSER["Accept"], "application/json"):
                headers = {"Accept": accept, "Host": "contest.test"}
                reply = await server.request("GET", uri, headers=headers)
                replies[uri, accept] = reply.status, reply.headers.get("ETag"), await reply.text()
        for stream in ("leaderboard", "projector"):
            uri = f"{home}/{stream}/events".replace(api.url, server.url)
            replies[stream] = await first_event(server, uri)
        return replies

    frozen = await everything_public(api)
    await solve_games(api, ants["oracle_URIs"][5:], [1, 9, 2])
    await solve_games(api, bees["oracle_URIs"][1:], [1])
    await play(api, contest, "Cicadas", [1] * 8)
    await play(api, contest, "Ants", [1], version="2")
    assert await everything_public(api) == frozen
    assert await everything_public(late) == frozen

    true_rows = await api.request("GET", f"{home}/projector/rows", headers=AS_ORGANISER)
    assert "Cicadas" in await true_rows.text()
    assert true_rows.headers["Cache-Control"] == "no-store"
    await thaw(api, contest)
    assert (await everything_public(late))["projector"] != frozen["projector"]
