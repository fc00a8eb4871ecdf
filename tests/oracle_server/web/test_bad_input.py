import asyncio
import gzip
import json

import pytest
from yarl import URL

BOARD = {"base": 6, "length": 4}
CONTEST = {**BOARD, "games": 2}
FACTORIES = {**BOARD, "oraclefactories": ["http://a.invalid/"], "games_per_orclefactory": 1}
ENTRY = {"team_name": "Ants", "software_version": "1"}


async def everything_stored(api):
    tables = ("contests", "teams", "entries", "games", "guesses")
    return [await api.database.fetch(f"SELECT * FROM {table}") for table in tables]


async def post_routes(api):
    entry = (await api.new_contest())["entry"]
    return ["/neworacle", "/newcontest", "/guesses", entry, await api.new_oracle()]


async def assert_each_is_refused(api, uri, cases):
    before = await everything_stored(api)
    for body, cause in cases:
        refusal = await api.post(uri, body, expect=400)
        assert set(refusal) - {"faults"} == {"status", "error", "message"}
        assert cause in refusal["message"], body
    assert await everything_stored(api) == before


async def test_a_body_that_is_no_json_object_is_refused_by_every_route(api):
    bodies = [b"", b"{", b"[]", b"null", b"\xff\xfe\xfd", b"[" * 30_000]
    bodies += [b'{"a": "\xff"}', b"base=6&length=4", b"\0\0\0", b'{"a":' * 5_000]
    routes = await post_routes(api)
    before = await everything_stored(api)
    for uri in routes:
        for body in bodies:
            response = await api.request("POST", uri, data=body)
            assert response.status == 400, (uri, body)
            assert "JSON" in (await response.json())["message"]
    assert await everything_stored(api) == before


async def test_a_bad_oracle_names_its_field(api):
    cases = [({**BOARD, "base": bad}, "base") for bad in (1, 101, True, "4", 4.5, None, 10**400)]
    cases += [
        ({"base": 6}, "length is required"),
        ({**BOARD, "length": 41}, "length should be a whole number from 1 to 40"),
        ({**BOARD, "oracle_type": "kind"}, "oracle_type should be 'fair', 'nice' or 'evil'"),
        ({**BOARD, "max_guesses": 5001}, "max_guesses"),
        ({**BOARD, "max_guesses": 0}, "max_guesses"),
    ]
    await assert_each_is_refused(api, "/neworacle", cases)


async def test_a_refusal_gives_each_field_at_fault_with_its_values(api):
    boards = [CONTEST, {**BOARD, "games": 0}]
    refusal = await api.post("/newcontest", {"boards": boards, "title": "x" * 121}, expect=400)
    assert [(fault["field"], fault["values"]) for fault in refusal["faults"]] == [
        ("boards[1].games", {"least": 1, "most": 10_000}),
        ("title", {"max_length": 120}),
    ]
    assert refusal["message"] == " ".join(fault["message"] for fault in refusal["faults"])


async def test_half_of_a_surrogate_pair_is_the_fault_of_its_field(api):
    half, entry = "a" * 16 + "\ud800", (await api.new_contest())["entry"]
    for uri, body, names in [
        ("/newcontest", CONTEST, "title description join_code organiser_token preset ends_at"),
        (entry, ENTRY, "team_name software_version team_token entry_key join_code"),
        ("/players", {"name": "Ants", "password": "correct horse"}, "name password label"),
    ]:
        for name in names.split():
            refusal = await api.post(uri, {**body, name: half, half: half}, expect=400)
            assert [fault["field"] for fault in refusal["faults"]] == [name]
    assert (await api.batch((half, [0] * 4)))[0]["error"] == "unknown_oracle"


async def test_a_bad_guess_names_its_fault(api):
    cases = [({"submission": [0, 0, 0, bad]}, "submission[3]") for bad in (True, "1", 1.5, None)]
    cases += [({"submission": [0] * 4, "attempt": bad}, "attempt") for bad in (0, -1, True, "1")]
    cases += [
        ({}, "submission is required"),
        ({"submission": "0011"}, "submission should be"),
        ({"submission": [0, 0, 0]}, "needs 4 digits, not 3"),
        ({"submission": [0, 6, 0, 0]}, "has 6 at index 1, but digits run from 0 to 5"),
        ({"submission": [0, -1, 0, 0]}, "has -1"),
        ({"submission": [0, 0, 0, 2**70]}, "submission"),
        ({"submission": [0] * 2000}, "submission should have at most"),
    ]
    await assert_each_is_refused(api, await api.new_oracle(), cases)


async def test_a_bad_contest_names_its_field(api):
    cases = [
        (BOARD, "games is required"),
        ({"games": 1}, "base is required"),
        ({**BOARD, "games": 10_001}, "games should be a whole number from 1 to 10,000"),
        ({"boards": [{**BOARD, "games": 6000}] * 2}, "at most 10,000 games"),
        ({"boards": [CONTEST, BOARD]}, "boards[1].games is required"),
        ({"boards": []}, "boards"),
        ({"boards": [CONTEST], "base": 6}, "base belongs in each of the boards"),
        ({**CONTEST, "codes": "all"}, "games should be 1296"),
        ({"base": 8, "length": 5, "codes": "all"}, "more than 10,000 games"),
        ({**BOARD, "codes": "all", "oracle_type": "evil"}, "oracle_type should be fair"),
        ({**CONTEST, "title": "a\0b"}, "title should have no control characters"),
        ({**CONTEST, "title": "x" * 121}, "title should have at most 120"),
        ({**CONTEST, "description": "a\0b"}, "description"),
        ({**CONTEST, "organiser_token": "short"}, "organiser_token should have at least 16"),
        ({**CONTEST, "organiser_token": "a\r\nb" * 9}, "organiser_token should be printable"),
        ({**CONTEST, "ends_at": "2040-01-01T00:00"}, "ends_at should end with its offset"),
        ({**CONTEST, "ends_at": 2_000_000_000}, "ends_at should be an ISO 8601 time"),
        ({**CONTEST, "ends_at": "0001-01-01T00:00+05:00"}, "ends_at"),
        ({**CONTEST, "starts_at": "2041-01-01T00:00Z", "ends_at": "2040-01-01T00:00Z"}, "before"),
        ({**CONTEST, "admission": "join_code"}, "join_code"),
        ({**CONTEST, "admission": "open", "join_code": "x"}, "join_code"),
        ({**FACTORIES, "games": 2}, "takes games_per_orclefactory, not games"),
        ({**FACTORIES, "games_per_orclefactory": None}, "games_per_orclefactory is required"),
        ({**FACTORIES, "oraclefactories": None}, "oraclefactories is required"),
        ({**FACTORIES, "oraclefactories": ["file:///etc"]}, "oraclefactories[0] should be a URI"),
        ({**FACTORIES, "oraclefactories": ["http://a:b@c.invalid"]}, "no user or password"),
        ({**FACTORIES, "oraclefactories": ["http://a.invalid/"] * 2}, "each factory once"),
        ({**FACTORIES, "codes": "shared"}, "codes should be private"),
        (FACTORIES, "ORACLE_FACTORY_ALLOW"),
    ]
    await assert_each_is_refused(api, "/newcontest", cases)


async def test_a_bad_entry_names_its_field(api):
    names = ("", "   ", "x" * 21, "a\0", "a\nb", "\x1b[31m", "\u200b", "a\u2028b", 7, None)
    cases = [({**ENTRY, field: bad}, field) for bad in names for field in ENTRY]
    cases += [({**ENTRY, "practice": "yes"}, "practice"), ({**ENTRY, "entry_key": 1}, "entry_key")]
    await assert_each_is_refused(api, (await api.new_contest())["entry"], cases)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
async def test_json_is_taken_however_it_is_saved_or_labelled(api, encoding):
    body = json.dumps({"base": 6.0, "length": 4, "stray": "é"}, ensure_ascii=False)
    headers = {"Content-Type": "text/plain; charset=nonsense"}
    response = await api.request("POST", "/neworacle", data=body.encode(encoding), headers=headers)
    assert (await api.get(response.headers["Location"]))["base"] == 6


async def test_an_oversized_body_is_refused_however_it_comes(api):
    huge = b" " * 5_000_000

    async def chunks():
        yield huge

    for uri in await post_routes(api):
        for options in (
            {"data": huge[:900_000] if uri != "/guesses" else chunks()},
            {"data": gzip.compress(huge), "headers": {"Content-Encoding": "gzip"}},
        ):
            response = await api.request("POST", uri, **options)
            assert (response.status, (await response.json())["error"]) == (413, "body_too_large")


async def test_a_batch_of_countless_tiny_lists_is_refused_unparsed(api):
    refusal = await api.post("/guesses", {"guesses": [[[]] * 60_000]}, expect=400)
    assert "the JSON little else" in refusal["message"]


async def test_corrupt_gzip_is_the_clients_fault(api):
    headers = {"Content-Encoding": "gzip"}
    response = await api.request("POST", "/neworacle", data=b"not gzip", headers=headers)
    assert response.status == 400


async def test_a_half_sent_body_times_out(serve):
    url = URL((await serve(slow_request_seconds=0.1)).url)
    reader, writer = await asyncio.open_connection(url.host, url.port)
    writer.write(b"POST /neworacle HTTP/1.1\r\nHost: x\r\nContent-Length: 30\r\n\r\n{")
    assert b" 408 " in await reader.readline()
    writer.close()


async def test_unknown_ids_and_addresses_are_404(api):
    for bad in ("A" * 22, "%00", "%ff", "a" * 3000, "'"):
        for uri in ("/oracle/{}", "/entry/{}", "/contest/{}", "/contest/{}/leaderboard", "/{}"):
            assert (await api.get(uri.format(bad), expect=404))["status"] == 404
        assert (await api.request("GET", f"/static/{bad}")).status == 404
        await api.post(f"/contest/{bad}/entry", ENTRY, expect=404)
        await api.get(f"/contest/{bad}/leaderboard/events", expect=404)
    [result] = await api.batch(("/oracle/\0", [0]))
    assert result["status"] == 404


async def test_a_wrong_method_is_told_the_right_one(api):
    response = await api.request("GET", "/neworacle")
    assert (response.status, response.headers["Allow"]) == (405, "POST")


async def test_a_browser_gets_its_error_as_a_page(api):
    assert "no contest at this address" in await api.page("/contest/none", expect=404)


async def test_a_strange_host_header_changes_nothing(api):
    before = await everything_stored(api)
    refusal = await api.post("/neworacle", BOARD, headers={"Host": "a b$(x)"}, expect=400)
    assert refusal["error"] == "invalid_host"
    assert await everything_stored(api) == before
