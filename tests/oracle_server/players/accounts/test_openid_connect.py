import pytest
from aiohttp import web
from joserfc.jwk import RSAKey
from pydantic import ValidationError
from yarl import URL

from oracle_server.settings import Settings
from tests.support.duels import cookie_of, post_form, register

FLOW = "sign_in_flow"


@pytest.fixture
def serve_with_provider(serve, provider):
    return lambda: serve(oidc_issuer=provider.url, oidc_client_id="us", oidc_client_secret="s&cret")


@pytest.fixture
async def api(serve_with_provider):
    return await serve_with_provider()


async def visit_provider(api, **form):
    """The address to which the provider sends the browser back, and the browser's cookie."""
    leaving = await api.request("GET", "/sign-in/oidc?next=/rankings")
    async with api.session.post(
        leaving.headers["Location"], data=form or {"sub": "ant-1"}, allow_redirects=False
    ) as answer:
        return answer.headers["Location"], cookie_of(leaving, FLOW)


async def come_back(api, callback, cookie):
    return await api.request("GET", callback, headers={"Cookie": cookie})


async def sign_in(api):
    return await come_back(api, *await visit_provider(api))


async def choose_name(api, returned, name):
    return await post_form(api, "/sign-in/oidc/name", {"name": name}, cookie_of(returned, FLOW))


async def name_behind(api, response):
    return (await api.get("/account", headers={"Cookie": cookie_of(response)}))["name"]


async def test_a_newcomer_chooses_a_free_name_and_is_known_by_it_from_then_on(api):
    await register(api, "Bees")
    returned = await sign_in(api)
    assert returned.headers["Location"] == "/sign-in/oidc/name"

    assert (await choose_name(api, returned, "Bees")).status == 409
    named = await choose_name(api, returned, "Ants")
    assert (await choose_name(api, returned, "Wasps")).status == 400
    again = await sign_in(api)

    assert named.headers["Location"] == again.headers["Location"] == "/rankings"
    assert await name_behind(api, named) == await name_behind(api, again) == "Ants"
    await api.post("/sign-in", {"name": "Ants", "password": ""}, expect=401)


async def test_signing_in_goes_on_working_when_the_provider_rotates_its_keys(api, provider):
    await choose_name(api, await sign_in(api), "Ants")

    provider.rotate_keys()

    assert await name_behind(api, await sign_in(api)) == "Ants"


async def test_another_server_can_finish_a_sign_in(serve, provider):
    settings = {"oidc_issuer": provider.url, "oidc_client_id": "us", "oidc_client_secret": "x"}
    one, other = [await serve(public_url="http://localhost", **settings) for _ in range(2)]

    returned = await come_back(other, *await visit_provider(one))

    assert await name_behind(other, await choose_name(one, returned, "Ants")) == "Ants"


async def test_a_callback_counts_only_in_the_browser_that_began_it_and_only_once(api):
    callback, cookie = await visit_provider(api)
    _, other_cookie = await visit_provider(api)

    assert (await come_back(api, callback, "")).status == 400
    assert (await come_back(api, callback, other_cookie)).status == 400
    assert (await come_back(api, callback, cookie)).status == 303
    assert (await come_back(api, callback, cookie)).status == 400


async def test_a_stolen_code_is_of_no_use_in_another_sign_in(api):
    stolen, _ = await visit_provider(api)
    own, cookie = await visit_provider(api, sub="thief")

    swapped = URL(own).update_query(code=URL(stolen).query["code"])

    assert (await come_back(api, str(swapped), cookie)).status == 401


async def test_an_id_token_with_any_fault_signs_nobody_in(api, provider):
    provider.forged_claims = {"harmless": True}
    assert (await sign_in(api)).status == 303

    for provider.forged_claims in [
        {"iss": "https://example.org"},
        {"aud": "another client"},
        {"aud": ["us", "another client"], "azp": "another client"},
        {"nonce": "another"},
        {"nonce": None},
        {"exp": 1_000},
        {"exp": None},
        {"sub": None},
    ]:
        assert (await sign_in(api)).status == 401, provider.forged_claims

    provider.forged_claims, provider.forgers_key = {}, RSAKey.generate_key()
    assert (await (await sign_in(api)).json())["error"] == "invalid_id_token"


async def test_a_player_who_declines_at_the_provider_is_not_signed_in(api):
    response = await come_back(api, *await visit_provider(api, action="deny"))

    assert 400 <= response.status < 500
    assert "player_session" not in response.cookies


async def test_a_header_may_be_long_and_have_parameters_unless_they_are_critical(api, provider):
    provider.forged_header = {"org.apereo.cas.services.RegisteredService": "7", "x5c": ["A" * 6000]}
    assert (await sign_in(api)).status == 303

    provider.forged_header = {"crucial": True, "crit": ["crucial"]}
    assert (await sign_in(api)).status == 401


async def test_the_providers_error_reaches_the_log_on_one_line(api, provider, caplog):
    callback, cookie = await visit_provider(api)
    told = {"error": "invalid_scope", "error_description": "No profile\nfor you."}
    state = URL(callback).query["state"]
    for query, status in [(told, 400), (told | {"state": state}, 403)]:
        caplog.clear()
        returned = await come_back(api, str(URL(callback).with_query(query)), cookie)
        assert returned.status == status
        assert "'invalid_scope': 'No profile\\nfor you.'" in caplog.text

    for error, status in [("invalid_grant", 400), ("invalid_client", 502)]:
        provider.token_error = {"error": error, "error_description": f"{'Why. ' * 80}{error}!"}
        assert (await sign_in(api)).status == status
        assert f"Why. {error}!" in caplog.text


async def test_an_issuer_for_all_tenants_is_explained(serve, aiohttp_server, caplog):
    async def describe(request):
        site = str(request.url.origin())
        endpoints = dict.fromkeys(["authorization_endpoint", "token_endpoint", "jwks_uri"], site)
        return web.json_response({"issuer": site + "/{tenantid}/v2.0", **endpoints})

    app = web.Application()
    app.router.add_get("/common/v2.0/.well-known/openid-configuration", describe)
    issuer = str((await aiohttp_server(app)).make_url("/common/v2.0"))

    await (await serve(oidc_issuer=issuer, oidc_client_id="us")).page("/sign-in/oidc", expect=502)

    assert "/{tenantid}/v2.0', with your id" in caplog.text


async def test_the_proxy_variables_count_and_netrc_does_not(
    api, provider, aiohttp_server, monkeypatch, tmp_path
):
    passed = []

    async def pass_on(request):
        passed.append(request.path)
        sent = {"data": await request.read(), "headers": request.headers}
        async with api.session.request(request.method, provider.url + request.path, **sent) as got:
            return web.json_response(await got.json(), status=got.status)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", pass_on)
    (tmp_path / "netrc").write_text("default login somebody password else")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", str((await aiohttp_server(app)).make_url("")))

    for exempt in ("example.org", "127.0.0.1"):
        monkeypatch.setenv("no_proxy", exempt)
        assert (await sign_in(api)).status == 303
        assert passed == ["/.well-known/openid-configuration", "/oauth2/token", "/jwks"]


async def test_a_provider_that_fails_leaves_passwords_working(serve, provider, caplog):
    api = await serve(oidc_issuer=f"{provider.url}/nothing", oidc_client_id="us")

    page = await api.page("/sign-in/oidc", expect=502)

    assert 'type="password"' in page
    assert "it answered 404" in caplog.text


async def test_a_browser_goes_there_and_back(api, open_window):
    page = await open_window()
    # The provider's own page loads its styles from another host.
    await page.route(lambda url: URL(url).host != "127.0.0.1", lambda route: route.abort())
    await page.goto(f"{api.url}/account")

    await page.get_by_role("link", name="Continue with 127.0.0.1").click()
    await page.locator("input[name=sub]").fill("ant-1")
    await page.keyboard.press("Enter")
    await page.get_by_label("Name").fill("Ants")
    await page.get_by_role("button", name="Start playing").click()

    await page.wait_for_url("**/account")
    assert await page.inner_text("h1") == "Ants"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"oidc_issuer": "http://example.org", "oidc_client_id": "us"}, "https://"),
        ({"oidc_issuer": "https://example.org"}, "oidc_client_id"),
        ({"oidc_client_id": "us"}, "ORACLE_OIDC_ISSUER"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Settings(**settings)
