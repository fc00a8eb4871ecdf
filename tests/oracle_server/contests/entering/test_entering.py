import asyncio
from itertools import product

import pytest

from tests.support.server import AS_ORGANISER, ORGANISER_TOKEN, id_of, in_seconds


async def codes_of(api, entry):
    return [await api.peek(uri) for uri in entry["oracle_URIs"]]


async def wide_contest(api, **fields):
    """So many codes that two draws never meet by chance."""
    return await api.new_contest(base=100, length=10, games=20, **fields)


async def test_a_new_contest_redirects_to_its_watch_uri_with_a_token(api):
    response = await api.request("POST", "/newcontest", json={"base": 6, "length": 4, "games": 9})
    token, location = response.headers["Organiser-Token"], response.headers["Location"]
    assert (response.status, (await response.json())["organiser_token"]) == (303, token)
    contest = await api.get(location)
    assert contest["self"] == api.url + location
    expected = {"base": 6, "length": 4, "oracle_type": "fair", "games": 9, "codes": "shared"}
    assert contest.items() >= {**expected, "state": "running"}.items()
    assert len(bytes.fromhex(contest["commitment"])) == 32
    assert token not in str(contest)
    assert await api.get(contest["entry"]) == contest
    await api.get(contest["leaderboard"], headers={"Authorization": f"Bearer {token}"})
    await api.get(contest["leaderboard"], headers=AS_ORGANISER, expect=403)


async def test_a_chosen_token_is_neither_echoed_nor_stored(api):
    contest = await api.new_contest()
    assert "organiser_token" not in contest
    assert ORGANISER_TOKEN not in str(await api.database.fetch("SELECT * FROM contests"))


async def test_teams_get_the_shared_codes_behind_their_own_uris_in_their_own_order(api):
    contest = await wide_contest(api)
    ants, bees = await api.enter(contest, "Ants"), await api.enter(contest, "Bees")
    assert not set(ants["oracle_URIs"]) & set(bees["oracle_URIs"])
    for_ants, for_bees = await codes_of(api, ants), await codes_of(api, bees)
    assert for_ants != for_bees
    assert set(for_ants) == set(for_bees)
    assert len(set(for_ants)) == 20


async def test_private_codes_are_fresh_for_each_entry(api):
    contest = await wide_contest(api, codes="private")
    ants, bees = await api.enter(contest, "Ants"), await api.enter(contest, "Bees")
    assert not set(await codes_of(api, ants)) & set(await codes_of(api, bees))


async def test_all_deals_each_code_once(api):
    contest = await api.new_contest(base=3, length=2, codes="all", games=None)
    assert sorted(await codes_of(api, await api.enter(contest))) == list(
        product(range(3), repeat=2)
    )


async def test_the_same_guesses_get_the_same_evil_answers_in_every_team(api):
    contest = await api.new_contest(oracle_type="evil", games=1)
    assert "ties" in contest["advice"]
    [ants], [bees] = [(await api.enter(contest, team))["oracle_URIs"] for team in ("A", "B")]
    assert await api.play_out(ants) == await api.play_out(bees)
    assert (await api.get(ants))["guesses"] == (await api.get(bees))["guesses"]


async def test_a_contest_may_have_several_boards(api):
    boards = [
        {"base": 4, "length": 3, "oracle_type": "nice", "games": 2, "max_guesses": 7},
        {"base": 9, "length": 5, "oracle_type": "fair", "games": 3, "max_guesses": 5000},
    ]
    contest = await api.new_contest(boards=boards)
    assert contest["boards"] == [board | {"generator": "uniform"} for board in boards]
    assert (contest["games"], contest["base"]) == (5, 4)
    entry = await api.enter(contest)
    games = [await api.get(uri) for uri in entry["oracle_URIs"]]
    assert sorted((g["base"], g["type"], g["max_guesses"]) for g in games) == [
        *[(4, "nice", 7)] * 2,
        *[(9, "fair", 5000)] * 3,
    ]
    assert all(g.items() >= told.items() for g, told in zip(games, entry["games"], strict=True))


async def test_training_sees_the_shared_codes_only_once_the_ranked_games_are_over(api):
    contest = await wide_contest(api, max_guesses=1)
    ranked = await api.enter(contest, version="1")
    lost, *others = ranked["oracle_URIs"]
    for uri in others:
        await api.solve(uri)
    early = await api.enter(contest, version="2")
    await api.guess(lost, await api.miss(lost))
    late = await api.enter(contest, version="3")
    assert [entry["training"] for entry in (ranked, early, late)] == [False, True, True]
    shared = set(await codes_of(api, ranked))
    assert not shared & set(await codes_of(api, early))
    assert shared == set(await codes_of(api, late))


async def test_practice_has_fresh_codes_and_spends_nothing(api):
    contest = await wide_contest(api)
    first, second = [await api.enter(contest, "ANTS", practice=True) for _ in range(2)]
    ranked = await api.enter(contest, "Ants")
    assert (first["training"], second["training"], ranked["training"]) == (True, True, False)
    dealt = [code for entry in (first, second, ranked) for code in await codes_of(api, entry)]
    assert len(set(dealt)) == 60
    assert ranked["team_name"] == "Ants"


@pytest.mark.parametrize("look_alike", ["CAFÉ", " café ", "cafe\u0301", "ca\u200bfé", "\uff43afé"])
async def test_look_alike_names_are_one_team(api, look_alike):
    contest = await api.new_contest()
    await api.enter(contest, "Café")
    assert (await api.enter(contest, look_alike, expect=409))["error"] == "already_entered"
    again = await api.enter(contest, look_alike, version="2")
    assert (again["training"], again["team_name"]) == (True, "Café")


async def test_an_entry_key_returns_the_same_entry_even_after_the_end(api):
    contest = await api.new_contest()
    entry = await api.enter(contest, entry_key="mine")
    await api.enter(contest, entry_key="theirs", expect=409)
    assert (await api.enter(contest, "Bees", entry_key="mine"))["self"] != entry["self"]
    await api.move_time(contest, "ends_at", 0)
    assert await api.enter(contest, entry_key="mine") | {"ends_at": None} == entry


async def test_the_resume_uri_shows_progress(api):
    entry = await api.enter(await api.new_contest())
    assert await api.get(entry["self"]) == entry
    await api.solve(entry["oracle_URIs"][1], guesses=3)
    resumed = await api.get(entry["self"])
    assert resumed["oracle_URIs"] == entry["oracle_URIs"]
    assert [game["attempts"] for game in resumed["games"]] == [0, 3, 0]
    assert (resumed["solved"], resumed["guesses"]) == (1, 3)


async def test_first_entries_racing_under_one_name_yield_one_ranked_entry(serve):
    servers = [await serve(), await serve()]
    contest = await servers[0].new_contest()
    entries = await asyncio.gather(*(servers[n % 2].enter(contest, "A", f"{n}") for n in range(12)))
    assert sum(not entry["training"] for entry in entries) == 1


async def test_racing_repeats_of_one_request_yield_one_entry(serve):
    servers = [await serve(), await serve()]
    contest = await servers[0].new_contest()
    repeats = (servers[n % 2].enter(contest, entry_key="key") for n in range(8))
    assert len({id_of(entry["self"]) for entry in await asyncio.gather(*repeats)}) == 1


async def test_entries_and_guesses_keep_to_the_window(api):
    contest = await api.new_contest(starts_at=in_seconds(600))
    assert contest["state"] == "scheduled"
    assert (await api.enter(contest, expect=409))["error"] == "not_started"
    assert await api.database.fetchval("SELECT count(*) FROM teams") == 0
    await api.move_time(contest, "starts_at", 0)
    uri = (await api.enter(contest))["oracle_URIs"][0]
    await api.guess(uri, await api.miss(uri))
    await api.move_time(contest, "ends_at", 0)
    assert (await api.guess(uri, await api.peek(uri), expect=409))["error"] == "contest_ended"
    assert (await api.enter(contest, "Bees", expect=409))["error"] == "contest_ended"
    assert (await api.get(contest["self"]))["state"] == "revealed"


async def test_a_join_code_admits_and_is_not_public(api):
    contest = await api.new_contest(admission="join_code", join_code="Open Sesame")
    await api.enter(contest, expect=403)
    await api.enter(contest, join_code="open barley", expect=403)
    await api.enter(contest, join_code=" open sesame")
    assert "Sesame" not in str(await api.get(contest["self"])) + await api.page(contest["self"])


async def test_evil_games_that_would_take_hours_are_refused_with_the_size_that_fits(api):
    board = {"base": 100, "length": 40, "oracle_type": "evil"}
    refusal = await api.post("/newcontest", {**board, "games": 10_000}, expect=400)
    fitting = int(refusal["message"].partition("Lower games: ")[2].split()[0].replace(",", ""))
    await api.post("/newcontest", {**board, "games": fitting + 1}, expect=400)
    await api.new_contest(**board, games=fitting)


async def test_the_home_page_lists_contests_newest_first_a_page_at_a_time(serve):
    api = await serve(rate_limits=False)
    for number in range(52):
        await api.new_contest(title=f"Cup {number}")
    await api.new_contest(title="Secret", listed=False)
    first = await api.get("/")
    second = await api.get(first["next"])
    titles = [contest["title"] for contest in first["contests"] + second["contests"]]
    assert (titles, second["next"]) == ([f"Cup {n}" for n in reversed(range(52))], None)
    assert "Cup 51" in await api.page("/")
    await api.get("/?page=x", expect=400)
