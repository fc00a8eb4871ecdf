from tests.support.organising import organise, rows_of


async def test_each_teams_status_is_seen_at_a_glance(api):
    cup = await organise(api)
    await cup.roster("team_name\nAbsent")
    await cup.play("Trying", [2], practice=True)
    await cup.play("Busy", [2])
    await cup.play("Quick", [2, 2, 2])
    assert [(name, team["status"]) for name, team in (await cup.teams()).items()] == [
        ("Quick", "done"),
        ("Busy", "playing"),
        ("Absent", "not_seen"),
        ("Trying", "practised"),
    ]


async def test_the_last_refusal_may_be_of_an_entry_or_of_a_guess(api):
    cup = await organise(api, join_code="sesame")
    [ticket] = await cup.roster("team_name\nAnts")

    async def last_error():
        return (await cup.teams())["Ants"]["last_refusal"]["error"]

    await cup.enter("Ants", team_token="mistyped", expect=403)
    assert await last_error() == "not_admitted"
    await cup.enter("Anything", version="", team_token=ticket["team_token"], expect=400)
    assert await last_error() == "invalid_field"
    uri = (await cup.enter("Ants", team_token=ticket["team_token"]))["oracle_URIs"][0]
    await api.batch((uri, [9, 9, 9, 9]))
    assert await last_error() == "invalid_submission"
    await api.batch((uri, "0011"))
    assert await last_error() == "invalid_field"
    await api.post(uri, {"guess": [0, 0, 0, 0]}, expect=400)
    assert "submission is required" in (await cup.teams())["Ants"]["last_refusal"]["message"]


async def test_the_latest_names_that_were_turned_away_are_listed_until_they_get_in(api):
    cup = await organise(api, join_code="sesame")

    async def reasons():
        return {
            row["team_name"]: row["message"] for row in (await cup.get("/teams"))["turned_away"]
        }

    await cup.enter("Nul\0", expect=400)
    assert "control characters" in (await reasons())["Nul"]
    for number in range(29):
        await cup.enter(f"Bees {number}", join_code="barley", expect=403)
    await cup.enter("Cats", expect=403)
    listed = await reasons()
    assert (len(listed), "Nul" in listed) == (30, False)
    assert listed["Bees 0"] == "join_code is not this contest's."
    await cup.enter("Cats", join_code="sesame")
    assert set(listed) - set(await reasons()) == {"Cats"}


async def test_a_renamed_teams_bot_resumes_and_gets_no_second_ranked_entry(api):
    cup = await organise(api, join_code="sesame")
    entry = await cup.enter("Rude", entry_key="key", join_code="sesame")
    await cup.enter("Bees", join_code="sesame")
    await cup.change_team("Rude", team_name="BEES", expect=409)
    await cup.change_team("Rude", team_name="Polite", category="Juniors")
    await cup.change_team("Bees", team_name="Rude", expect=409)
    await cup.change(join_code="barley")
    resumed = await cup.enter("Rude", entry_key="key", join_code="sesame")
    assert (resumed["self"], resumed["team_name"]) == (entry["self"], "Polite")
    await cup.enter("Rude", version="2", join_code="sesame", expect=403)
    assert (await cup.enter("Rude", version="2", join_code="barley"))["training"]
    assert "Rude" not in str(await api.get(cup.contest["leaderboard"]))
    assert await cup.acts() == ["rename", "edit_team", "edit"]


async def test_a_rename_outlasts_the_ranked_entry_that_follows_practice(api):
    cup = await organise(api)
    await cup.enter("Rude", practice=True)
    await cup.change_team("Rude", team_name="Polite")
    assert (await cup.enter("Rude"))["team_name"] == "Polite"


async def test_a_voided_entry_leaves_the_leaderboard_and_takes_no_more_guesses(api):
    cup = await organise(api)
    entry = await cup.play("Ants", [1])
    [listed] = (await cup.teams())["Ants"]["entries"]
    for _ in range(2):
        assert (await cup.post(f"/entries/{listed['id']}/void"))["status"] == "voided"
    assert (await api.get(cup.contest["leaderboard"]))["ranked"] == []
    refusal = await api.guess(entry["oracle_URIs"][1], [0] * 4, expect=409)
    assert refusal["error"] == "entry_voided"
    assert (await cup.enter("Ants"))["training"]
    assert await cup.acts() == ["void"]


async def test_a_regranted_entry_is_ranked_once_on_fresh_codes_and_marked(api):
    cup = await organise(api, base=100, length=10)
    await cup.enter("Ants", practice=True)
    regrant = f"{await cup.team_path('Ants')}/regrant"
    await cup.post(regrant, expect=409)
    first = await cup.play("Ants", [1], entry_key="key")
    assert (await cup.post(regrant))["status"] == "regranted"
    await cup.enter("Ants", practice=True)
    second = await cup.enter("Ants", entry_key="key")
    assert (second["training"], second["regranted"]) == (False, True)
    old, new = [{await api.peek(uri) for uri in e["oracle_URIs"]} for e in (first, second)]
    assert not old & new
    assert (await cup.enter("Ants", version="2"))["training"]
    [row] = rows_of(await cup.results_csv())
    assert (row["rank"], row["solved"], row["regranted"]) == ("1", "0", "true")


async def test_a_removed_team_is_gone_and_its_name_is_free(api):
    cup = await organise(api)
    entry = await cup.play("Ants", [1])
    assert (await cup.send("DELETE", await cup.team_path("Ants"))).status == 204
    await api.guess(entry["oracle_URIs"][1], [0] * 4, expect=404)
    assert not (await cup.enter("Ants"))["training"]
    assert (await cup.get("/log"))["acts"][0]["detail"] == "Removed Ants."


async def test_announcements_are_made_and_retracted(api):
    cup = await organise(api)
    await cup.post("/announcements", {"text": " \n"}, expect=400)
    wrong = await cup.post("/announcements", {"text": "Lunch at 11"}, expect=201)
    right = await cup.post("/announcements", {"text": "Lunch at 12"}, expect=201)
    assert (await cup.send("DELETE", f"/announcements/{wrong['id']}")).status == 204
    assert await cup.get("/announcements") == {"announcements": [right]}
    assert await cup.acts() == ["announce", "announce", "retract"]


async def test_the_exports_match_the_true_leaderboard_and_include_no_shows(api):
    cup = await organise(api)
    await cup.roster("team_name,external_id\nAbsent,007")
    await cup.play("Ants", [3, 4, 4])
    await cup.post("/freeze")
    await cup.play("=1+1", [2, 3, 4], version="@SUM(A1)")
    await cup.play("Ants", [1, 1, 1], version="2")
    fields = (
        "rank",
        "team_name",
        "software_version",
        "games",
        "solved",
        "guesses",
        "mean",
        "worst",
    )

    def cells(rows):
        return [[row[field] for field in fields] for row in rows]

    *ranked, absent = (await cup.get("/results.json"))["teams"]
    assert cells(ranked) == cells((await cup.get("/leaderboard"))["ranked"])
    assert (absent["external_id"], absent["status"]) == ("007", "not_seen")
    assert cells(rows_of(await cup.results_csv())) == [
        ["1", "'=1+1", "'@SUM(A1)", "3", "3", "9", "3.0", "4"],
        ["2", "Ants", "1", "3", "3", "11", str(11 / 3), "4"],
        ["", "Absent", "", "3", "0", "0", "", ""],
    ]
