import asyncio


async def test_three_hundred_teams_behind_one_address_all_join_at_once(api):
    contest = await api.new_contest()
    entries = await asyncio.gather(*(api.enter(contest, f"Team {n}") for n in range(300)))
    await asyncio.gather(*(api.guess(entry["oracle_URIs"][0], [0] * 4) for entry in entries))
    assert len((await api.get(contest["leaderboard"]))["ranked"]) == 300


async def test_a_full_contest_turns_away_only_new_teams(serve):
    api = await serve(max_teams=2)
    contest = await api.new_contest()
    await api.enter(contest, "Ants")
    await api.enter(contest, "Bees")
    assert (await api.enter(contest, "Cats", expect=409))["error"] == "contest_full"
    await api.enter(contest, "Ants", version="2")
    assert await api.database.fetchval("SELECT count(*) FROM teams") == 2


async def test_no_amount_of_practice_blocks_the_ranked_entry(serve):
    api = await serve(max_entries=1)
    contest = await api.new_contest()
    await api.enter(contest, practice=True)
    assert (await api.enter(contest, practice=True, expect=409))["error"] == "too_many_entries"
    assert not (await api.enter(contest))["training"]
    await api.enter(contest, version="2")
    assert (await api.enter(contest, version="3", expect=409))["error"] == "too_many_entries"


async def test_an_entry_stops_at_its_limit_of_guesses_and_others_go_on(serve):
    api = await serve(max_entry_guesses=5)
    contest = await api.new_contest()
    uris = (await api.enter(contest))["oracle_URIs"]
    for number in range(5):
        await api.guess(uris[number % 2], await api.miss(uris[number % 2]))
    for uri in uris:
        assert (await api.guess(uri, [0] * 4, expect=409))["error"] == "entry_out_of_guesses"
    await api.solve((await api.enter(contest, "Bees"))["oracle_URIs"][0])
