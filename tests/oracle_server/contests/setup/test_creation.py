from datetime import datetime, timedelta

import pytest

from tests.access.calls import bearing
from tests.support.organising import organise
from tests.support.processes import SERVER, complaint_of, output_of
from tests.support.server import ADMIN_TOKEN, AS_ORGANISER

CREATION_TOKEN = "for-the-teaching-staff"


async def create(api, **fields):
    return await api.post("/newcontest", fields, expect=303)


async def test_the_assignment_preset_has_a_roster_private_codes_and_a_freeze_at_its_end(api):
    course = await create(api, preset="assignment", starts_at="2099-03-01T09:00+01:00")
    assert (course["admission"], course["codes"], course["games"]) == ("roster", "private", 500)
    assert course["freezes_at"] == course["ends_at"] == "2099-03-15T08:00:00Z"


async def test_the_jam_preset_draws_a_join_code_and_yields_to_given_fields(api):
    jam = await create(api, preset="jam", base=6, games=2)
    freeze, end = (datetime.fromisoformat(jam[name]) for name in ("freezes_at", "ends_at"))
    assert end - freeze == timedelta(minutes=30)
    assert len((await api.enter(jam, join_code=jam["join_code"]))["oracle_URIs"]) == 2
    assert "join_code" not in await api.get(jam["self"])
    assert (await create(api, preset="jam", admission="open"))["admission"] == "open"


@pytest.mark.parametrize(
    "fields", [{"preset": "hackathon"}, {"preset": []}, {"preset": "assignment", "ends_at": "soon"}]
)
async def test_a_bad_preset_is_refused(api, fields):
    assert [*fields][-1] in (await api.post("/newcontest", fields, expect=400))["message"]


async def test_the_operator_can_restrict_who_creates_contests(serve):
    api = await serve(creation_token=CREATION_TOKEN)
    wanted = {"preset": "ladder"}
    await api.post("/newcontest", wanted, expect=401)
    await api.post("/newcontest", wanted, headers=AS_ORGANISER, expect=403)
    form = {"base": "6", "length": "4", "games": "3"}
    for token, status in (("", 401), ("wrong", 403), (CREATION_TOKEN, 303)):
        sent = {"data": form | {"creation_token": token}, "headers": {"Origin": api.url}}
        assert (await api.request("POST", "/newcontest/form", **sent)).status == status
    for token in (CREATION_TOKEN, ADMIN_TOKEN):
        made = await api.post("/newcontest", wanted, headers=bearing(token), expect=303)
    await api.get(f"{made['self']}/teams", headers=bearing(CREATION_TOKEN), expect=403)


async def test_the_operator_lists_unlists_rekeys_and_deletes_a_contest(api, database_url):
    cup = await organise(api, title="Spring cup")
    await cup.play("Ants", [2])
    command, database = (*SERVER, "contests"), {"ORACLE_DATABASE_URL": database_url}
    output_of(*command, "unlist", cup.uri, **database)
    assert (await api.get("/"))["contests"] == []
    await cup.change(listed=True, expect=403)
    [row] = output_of(*command, "list", **database).splitlines()[1:]
    assert row.split()[2:] == ["running", "no", "1", "Spring", "cup"]

    token = output_of(*command, "replace-token", cup.id, **database).strip()
    await cup.get("/log", expect=403)
    acts = (await api.get(f"{cup.uri}/log", headers=bearing(token)))["acts"]
    assert [(act["actor"], act["kind"]) for act in acts] == [
        ("operator", "unlist"),
        ("operator", "replace_token"),
    ]

    output_of(*command, "delete", cup.id, "--yes", **database)
    await api.get(cup.uri, expect=404)
    assert await api.database.fetchval("SELECT count(*) FROM guesses") == 0
    assert "There is no contest -h" in complaint_of(*command, "unlist", "-h" * 11, **database)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"preset": "jam"}, ("skill", "latest", 120, "join_code", [80, 80, 240])),
        ({"preset": "assignment"}, ("skill", "latest", 600, "roster", [500])),
        ({"preset": "ladder"}, ("skill", "latest", 3_600, "open", [80, 80, 240])),
        ({"preset": "jam", "games": 5}, ("skill", "latest", 120, "join_code", [5, 5, 5])),
        ({"preset": "ladder", "base": 8, "games": 7}, ("skill", "latest", 3_600, "open", [7])),
        ({"preset": "assignment", "ranked_entry": "first"}, ("skill", "first", 0, "roster", [500])),
    ],
)
async def test_presets_for_teams_that_keep_improving_yield_to_given_fields(api, fields, expected):
    contest = await api.post("/newcontest", fields, expect=303)
    names = ("scoring", "ranked_entry", "entry_interval_seconds", "admission")
    assert (*map(contest.get, names), [board["games"] for board in contest["boards"]]) == expected
    assert contest["codes"] == "private"


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"scoring": "skill", "codes": "shared"}, 'codes should be "private"'),
        ({"ranked_entry": "latest", "codes": "all"}, 'codes should be "private"'),
        (
            {"preset": "jam", "codes": "shared"},
            'choose scoring "guesses", ranked_entry "first" and play',
        ),
        ({"entry_interval_seconds": 60}, 'unless ranked_entry is "latest"'),
        ({"ranked_entry": "latest", "entry_interval_seconds": -1}, "should be a whole number"),
        ({"ranked_entry": "best"}, "should be 'first' or 'latest'"),
        ({"scoring": "skill", "oraclefactories": ["http://a.invalid/"]}, 'should be "guesses"'),
    ],
)
async def test_rules_that_do_not_go_together_say_what_to_change(api, fields, advice):
    body = {"base": 6, "length": 4, "games": 2, **fields}
    assert advice in (await api.post("/newcontest", body, expect=400))["message"]


async def test_the_rules_cannot_change_later(api):
    cup = await organise(api)
    for change in ({"scoring": "skill"}, {"ranked_entry": "latest"}, {"entry_interval_seconds": 9}):
        assert next(iter(change)) in (await cup.change(**change, expect=400))["message"]


async def test_a_short_address_forgives_the_way_that_it_is_typed(api):
    contest = await api.new_contest()
    code = contest["short"].rpartition("/")[2]
    typed = f"{code[:4]}-{code[4:]}".upper().replace("0", "O").replace("1", "l")
    assert (await api.request("GET", f"/c/{typed}")).headers["Location"] in contest["self"]
    await api.get(f"/c/{code[:7]}", expect=404)
