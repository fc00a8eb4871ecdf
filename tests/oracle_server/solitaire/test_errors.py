import re
from http import HTTPStatus

import pytest

from oracle_server.database.pool import DatabaseAway
from tests.support.server import AS_BROWSER
from tests.support.solitaire import GAMES, guess, miss, new_game, read

AS_JSON = {"Content-Type": "application/json"}
GOOD_GAME = b'{"pool": "AB", "length": 2}'

BAD_GAMES = {
    b"{}": {"pool", "length"},
    b'{"pool": null, "length": null}': {"pool", "length"},
    b'{"pool": "", "length": 0}': {"pool", "length"},
    b'{"pool": 123, "length": 4}': {"pool"},
    b'{"pool": "A B", "length": 4}': {"pool"},
    rb'{"pool": "A\u0000", "length": 4}': {"pool"},
    rb'{"pool": "A\ud83e", "length": 4}': {"pool"},
    rb'{"pool": "A\u0378", "length": 4}': {"pool"},
    b'{"pool": "%b", "length": 4}' % (b"AB" * 128): {"pool"},
    b'{"pool": "AB", "length": 21}': {"length"},
    b'{"pool": "AB", "length": 4.5}': {"length"},
    b'{"pool": "AB", "length": true}': {"length"},
    b'{"pool": "AB", "length": NaN}': {"length"},
    b'{"pool": "AB", "length": 1%b}' % (b"0" * 400): {"length"},
    b'{"pool": "AB", "length": 4, "oracle_type": "sly"}': {"oracle_type"},
    rb'{"pool": "AB", "length": 4, "oracle_type": "\ud83e"}': {"oracle_type"},
}
BAD_GUESSES = [
    b"{}",
    b'{"text": null}',
    b'{"text": 1234}',
    b'{"text": ""}',
    b'{"text": "AAB"}',
    b'{"text": "AABBC"}',
    b'{"text": "aabb"}',
    rb'{"text": "AAB\u0000"}',
    rb'{"text": "AAB\ud83e"}',
]
NOT_OBJECTS = [b"", b"{", b"[]", b"null", b"\xff\xfe\xfd", b"[" * 50_000, b"1" * 5_000]


async def refused(api, status, method, path, headers=AS_JSON, **options):
    """The error's body, once it has proved to be this protocol's."""
    response = await api.request(method, path, headers=headers, **options)
    body = await response.json()
    assert response.status == status, body
    assert response.headers["Access-Control-Allow-Origin"] == "*"
    assert body.keys() - {"details"} == {"timestamp", "status", "error", "message", "path"}
    assert (body["status"], body["error"]) == (status, HTTPStatus(status).phrase)
    assert body["path"] == path
    return body


async def test_an_error_is_this_to_the_byte(api):
    response = await api.request("POST", GAMES, json={"pool": "A B", "length": 21})
    pool = r"pool should have no whitespace, but has \" \" (U+0020)."
    length = "length should be a whole number from 1 to 20."
    any_time = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+00:00"
    assert re.sub(any_time, "TIME", await response.text()) == (
        f'{{"timestamp":"TIME","status":400,"error":"Bad Request","message":"{pool} {length}",'
        f'"path":"/codebreaker-solitaire/games","details":{{"pool":"{pool}","length":"{length}"}}}}'
    )


async def test_a_bad_game_names_its_fields_and_is_not_created(api):
    for body, fields in BAD_GAMES.items():
        details = (await refused(api, 400, "POST", GAMES, data=body))["details"]
        assert details.keys() == fields, body
    for body in NOT_OBJECTS:
        assert "JSON" in (await refused(api, 400, "POST", GAMES, data=body))["message"]
    assert await api.database.fetchval("SELECT count(*) FROM games") == 0


async def test_a_bad_guess_names_its_field_and_is_not_counted(api):
    game = await new_game(api)
    path = f"{GAMES}/{game['id']}/guesses"
    for body in BAD_GUESSES:
        assert (await refused(api, 400, "POST", path, data=body))["details"].keys() == {"text"}
    assert await read(api, game) == game


async def test_an_unknown_or_solved_game_comes_before_a_bad_guess(api):
    game = await new_game(api, oracle_type="nice")
    await guess(api, game, "AABB")
    for body in [b'{"text": "AABB"}', b"{", *BAD_GUESSES]:
        await refused(api, 409, "POST", f"{GAMES}/{game['id']}/guesses", data=body)
        await refused(api, 404, "POST", f"{GAMES}/{'A' * 22}/guesses", data=body)


async def test_a_guess_past_the_five_thousandth_is_a_conflict(api):
    game = await new_game(api)
    await api.database.execute("UPDATE games SET attempts = 4999")
    wrong = await miss(api, game)
    await guess(api, game, wrong)
    assert "5,000" in (await guess(api, game, wrong, expect=409))["message"]


async def test_only_json_is_taken_and_given(api):
    for content_type in ("text/plain", "application/x-www-form-urlencoded"):
        await refused(api, 415, "POST", GAMES, {"Content-Type": content_type}, data=GOOD_GAME)
    for accept in ("text/html", "application/xml", "application/json;q=0, */*"):
        await refused(api, 406, "POST", GAMES, AS_JSON | {"Accept": accept}, data=GOOD_GAME)
    assert await api.database.fetchval("SELECT count(*) FROM games") == 0


async def test_the_headers_and_encodings_of_real_clients_are_taken(api):
    for headers, body in [
        ({}, GOOD_GAME),
        ({"Content-Type": "Application/JSON; charset=UTF-8"}, GOOD_GAME),
        ({"Accept": "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"}, GOOD_GAME),
        (AS_JSON, GOOD_GAME.decode().encode("utf-8-sig")),
        (AS_JSON, GOOD_GAME.decode().encode("utf-16")),
        (AS_JSON, rb'{"pool": "\ud83e\udd8a\u003c", "length": 2.0}'),
    ]:
        bare = ["Accept", "Content-Type"]
        response = await api.request(
            "POST", GAMES, data=body, headers=headers, skip_auto_headers=bare
        )
        assert response.status == 201, (headers, body)


async def test_unknown_paths_and_wrong_methods_get_the_same_body_even_in_a_browser(api):
    for tail in ("", "/", "/codes", "/games//", "/games/x", "/games/%00", "/%0A", "/games/x/y"):
        await refused(api, 404, "GET", "/codebreaker-solitaire" + tail, AS_BROWSER)
    await refused(api, 404, "DELETE", f"{GAMES}/%00")
    for method, path, allowed in [
        ("GET", GAMES, "POST"),
        ("PUT", f"{GAMES}/x/", "DELETE,GET,HEAD"),
        ("DELETE", f"{GAMES}/x/guesses/y", "GET,HEAD"),
    ]:
        await refused(api, 405, method, path)
        assert (await api.request(method, path)).headers["Allow"] == allowed


async def test_the_size_and_rate_limits_hold(serve):
    api = await serve(oracles_per_minute=1)
    await refused(api, 413, "POST", GAMES, data=GOOD_GAME + b" " * 65_536)
    await new_game(api)
    await refused(api, 429, "POST", GAMES, data=GOOD_GAME)
    assert (
        "Retry-After" in (await api.request("POST", GAMES, data=GOOD_GAME, headers=AS_JSON)).headers
    )


@pytest.mark.parametrize(("failure", "status"), [(DatabaseAway, 503), (RuntimeError, 500)])
async def test_failures_of_the_server_get_the_same_body(api, monkeypatch, failure, status):
    async def fail(*_):
        raise failure("a private detail")

    monkeypatch.setattr(api.database, "fetchrow", fail)
    assert "private" not in (await refused(api, status, "GET", f"{GAMES}/{'A' * 22}"))["message"]


@pytest.mark.parametrize(
    ("body", "status"), [({"text": "AABB", "txet": "AABB"}, 201), ({"txet": "AABB"}, 400)]
)
async def test_a_misspelt_field_earns_a_warning_whether_or_not_the_guess_counts(api, body, status):
    game = await new_game(api)

    reply = await api.post(f"{GAMES}/{game['id']}/guesses", body, expect=status)

    assert reply["warnings"] == ["txet is no field, and was ignored. Did you mean text?"]


async def test_a_name_that_only_ends_like_a_field_earns_a_warning(api):
    game = await new_game(api)

    reply = await api.post(f"{GAMES}/{game['id']}/guesses", {'a"text': "AABB"}, expect=400)

    assert reply["warnings"] == ['a"text is no field, and was ignored. Did you mean text?']
