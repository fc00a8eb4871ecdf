import pytest

from contest import score
from tests.support.server import counts, id_of

UNKNOWN = "/oracle/" + "A" * 22


async def test_a_new_oracle_redirects_to_a_host_relative_uri(api):
    response = await api.request("POST", "/neworacle", json={"base": 6, "length": 4})
    location = response.headers["Location"]
    assert (response.status, location[:8], len(id_of(location))) == (303, "/oracle/", 22)
    assert await api.get(location) == {
        "self": api.url + location,
        "base": 6,
        "length": 4,
        "oracle_type": "fair",
        "type": "fair",
        "generator": "uniform",
        "attempts": 0,
        "solved": False,
        "max_guesses": 5000,
        "guesses": [],
    }


@pytest.mark.parametrize(("base", "length"), [(2, 1), (6, 4), (100, 40)])
async def test_a_fair_oracle_scores_against_one_code_and_keeps_the_history(api, base, length):
    uri = await api.new_oracle(base, length)
    code, miss = await api.peek(uri), await api.miss(uri)
    first = await api.guess(uri, miss)
    assert counts(first) == score(code, miss)
    last = await api.guess(uri, code)
    assert last == {"full_match_count": length, "partial_match_count": 0}
    game = await api.get(uri)
    assert (game["attempts"], game["solved"]) == (2, True)
    assert game["guesses"] == [{"submission": miss, **first}, {"submission": list(code), **last}]
    assert isinstance(game["seconds_until_solved"], float)
    assert game["seconds_until_solved"] > 0


async def test_the_first_valid_guess_beats_a_nice_oracle(api):
    uri = await api.new_oracle(100, 40, oracle_type="nice")
    await api.guess(uri, [100] * 40, expect=400)
    assert counts(await api.guess(uri, range(40))) == (40, 0)
    assert (await api.guess(uri, range(40), expect=400))["error"] == "already_solved"


async def test_an_evil_oracle_gives_in_last_and_has_not_lied(api):
    uri = await api.new_oracle(oracle_type="evil")
    code = await api.play_out(uri)
    game = await api.get(uri)
    assert game["attempts"] >= 5
    assert all(score(code, past["submission"]) == counts(past) for past in game["guesses"])


async def test_only_their_type_tells_oracles_apart(api):
    kinds = ("fair", "nice", "evil")
    games = [await api.get(await api.new_oracle(oracle_type=kind)) for kind in kinds]
    blanked = [game | {"self": "", "type": "", "oracle_type": ""} for game in games]
    assert blanked[0] == blanked[1] == blanked[2]


async def test_a_game_ends_at_max_guesses(api):
    uri = await api.new_oracle(max_guesses=2)
    for _ in range(2):
        await api.guess(uri, await api.miss(uri))
    assert (await api.guess(uri, await api.peek(uri), expect=400))["error"] == "out_of_guesses"
    game = await api.get(uri)
    assert (game["attempts"], game["solved"]) == (2, False)


@pytest.mark.parametrize("oracle_type", ["fair", "nice", "evil"])
async def test_a_repeated_attempt_gets_its_verdict_again_and_is_not_counted(api, oracle_type):
    uri = await api.new_oracle(oracle_type=oracle_type)
    first = await api.guess(uri, [0, 0, 1, 1], attempt=1)
    assert await api.guess(uri, [0, 0, 1, 1], attempt=1) == first
    assert (await api.get(uri))["attempts"] == 1


async def test_checks_run_in_the_protocols_order(api):
    entry = await api.enter(contest := await api.new_contest())
    solved, untouched, _ = entry["oracle_URIs"]
    await api.solve(solved)
    misfit = [9]

    async def error(uri, status, **fields):
        return (await api.guess(uri, misfit, expect=status, **fields))["error"]

    assert await error(UNKNOWN, 404, attempt=7) == "unknown_oracle"
    assert (await api.post(UNKNOWN, "not a guess", expect=404))["error"] == "unknown_oracle"
    assert await error(solved, 409, attempt=1) == "attempt_taken"
    assert await error(solved, 409, attempt=3) == "attempt_skipped"
    assert await error(solved, 400, attempt=2) == "already_solved"
    assert await error(untouched, 400, attempt=1) == "invalid_submission"
    await api.move_time(contest, "ends_at", 0)
    assert await error(solved, 409, attempt=3) == "contest_ended"
    assert await error(solved, 409, attempt=1) == "attempt_taken"
    assert counts(await api.guess(solved, await api.peek(solved), attempt=1)) == (4, 0)


async def test_a_batch_answers_as_if_its_guesses_came_one_by_one(api):
    fair, evil = await api.new_oracle(), await api.new_oracle(oracle_type="evil")
    code, miss = await api.peek(fair), await api.miss(fair)
    results = await api.batch(
        (fair, miss, 1),
        (evil, [0, 0, 1, 1]),
        (fair, miss, 1),
        (UNKNOWN, miss),
        (fair, [6, 6, 6, 6]),
        (fair, "0011"),
        (UNKNOWN, "0011"),
        (None, miss),
        (fair, code, 3),
        (evil, [0, 0, 1, 1], 1),
        (fair, code, 2),
        (fair, code),
    )
    assert [result.get("error") for result in results] == [
        *[None] * 3,
        "unknown_oracle",
        "invalid_submission",
        "invalid_field",
        "unknown_oracle",
        "invalid_field",
        "attempt_skipped",
        *[None] * 2,
        "already_solved",
    ]
    assert (results[2], results[9]) == (results[0], results[1])
    assert [(await api.get(uri))["attempts"] for uri in (fair, evil)] == [2, 1]


async def test_a_batch_takes_ten_thousand_guesses_and_no_more(api):
    uris = [await api.new_oracle(100, 40) for _ in range(4)]
    guesses = [(uris[n % 4], [n % 100] * 40) for n in range(10_000)]
    results = await api.batch(*guesses)
    codes = {uri: await api.peek(uri) for uri in uris}
    assert [counts(result) for result in results] == [score(codes[u], g) for u, g in guesses]
    stored = (await api.get(uris[3]))["guesses"]
    assert [past["submission"] for past in stored] == [guess for _, guess in guesses[3::4]]

    too_many = {"guesses": [{"oracle": uris[0], "submission": []}] * 10_001}
    assert "at most 10,000" in (await api.post("/guesses", too_many, expect=400))["message"]
    assert await api.batch() == []


async def test_the_oracle_routes_do_not_know_games_of_other_kinds(api):
    uri = await api.new_oracle()
    await api.database.execute("UPDATE games SET kind = 'solitaire'")
    await api.get(uri, expect=404)
    await api.guess(uri, [0, 0, 0, 0], expect=404)


async def test_a_game_that_was_deleted_behind_the_cache_is_unknown(api):
    uri = await api.new_oracle()
    miss = await api.miss(uri)
    await api.guess(uri, miss)
    await api.database.execute("DELETE FROM games")
    await api.guess(uri, miss, expect=404)


async def test_a_fair_game_that_has_lost_its_code_is_not_won_by_any_guess(api):
    uri = await api.new_oracle()
    await api.database.execute("UPDATE games SET code = NULL")
    await api.guess(uri, [0, 0, 0, 0], expect=500)
    assert (await api.get(uri))["attempts"] == 0
