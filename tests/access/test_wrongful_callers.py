"""Each route, called by those whom it is not for."""

from tests.access.calls import DOORS, bearing, call_for, decisions_at, in_browser, rightful_call
from tests.access.decisions import Who
from tests.support.server import AS_BROWSER
from tests.support.world import RIVALS_TOKEN

WITH_CREDENTIALS = set(Who) - {Who.ANYBODY, Who.HOLDER, Who.KNOWER}
FROM_ELSEWHERE = [
    {"Sec-Fetch-Site": "cross-site"},
    {"Sec-Fetch-Site": "same-site"},
    {"Origin": "https://elsewhere.example"},
    {},
]


async def test_no_route_serves_or_tells_those_whom_it_is_not_for(world):
    faults = []
    for attempts in (as_outsiders, from_other_sites, with_wrong_secrets, through_a_rival_contest):
        for door in DOORS:
            for decision in decisions_at(door):
                async for call, statuses in attempts(decision, door, world):
                    answer = await call.answer_from(world.api)
                    for fault in faults_in(answer, call, statuses, world):
                        faults.append(f"{attempts.__name__}: {call} {fault}")

    assert not faults, "\n".join(faults)


def faults_in(answer, call, statuses, world):
    is_sent_to_sign_in = answer.headers.get("Location", "").partition("?")[0] == "/sign-in"
    status = 401 if is_sent_to_sign_in else answer.status
    if statuses and status not in statuses:
        yield f"answers {status}"
    if status >= 400 and answer.body and answer.headers.get("Cache-Control") != "no-store":
        yield "is refused, and a cache may keep that"
    known = [*call.parts.values(), *(call.fields.values() if isinstance(call.fields, dict) else ())]
    for kind in world.kinds_of_secret_in(answer.everything, but=known):
        yield f"reveals {kind}"


async def as_outsiders(decision, door, world):
    """Where they are let in, they only read, and any status will do."""
    names = world.names
    if door == "program":
        others = [
            {},
            bearing(RIVALS_TOKEN),
            *(bearing(names[f"{x}_token"]) for x in ("team", "judges")),
        ]
        another_player = bearing(names["outsiders_token"])
    else:
        others = [in_browser(), in_browser(f"organiser={RIVALS_TOKEN}; sign_in_flow=other:/")]
        another_player = in_browser(f"player_session={names['outsiders_session']}")
    refused = (400,) if decision.who == Who.NEWCOMER else (401, 403)
    for headers in [*others, another_player]:
        call = call_for(decision, door, world, headers)
        if headers is another_player and decision.who == Who.OWNER:
            yield call, (404,)
        elif decision.who in WITH_CREDENTIALS and (headers, decision.who) != (
            another_player,
            Who.PLAYER,
        ):
            yield call, refused
        elif call.method == "GET" and decision.who != Who.HOLDER:
            yield call, None


async def from_other_sites(decision, door, world):
    """The browser adds the rightful cookie, but another site made it send the request."""
    if decision.route.startswith("GET") or (
        door == "program" and decision.who not in WITH_CREDENTIALS
    ):
        return
    cookie = (await rightful_call(decision, "browser", world)).headers.get("Cookie", "")
    accept = AS_BROWSER if door == "browser" else {}
    for origin in FROM_ELSEWHERE:
        yield call_for(decision, door, world, {**accept, **origin, "Cookie": cookie}), (401, 403)


async def with_wrong_secrets(decision, door, world):
    if decision.who == Who.KNOWER:
        sends = {
            k: "a-wrong-secret-of-some-length" if "{" in str(v) else v
            for k, v in decision.sends.items()
        }
        yield await rightful_call(decision._replace(sends=sends), door, world), (401, 403)
    if decision.who == Who.HOLDER:
        call = await rightful_call(decision, door, world)
        part = next(iter(call.parts))
        other_protocols = "solitaire" if "/oracle/" in call.route else "contest_game"
        for name in ("contest", "contest_entry_number", "duel_game", other_protocols):
            yield call._replace(parts=call.parts | {part: str(world.names[name])}), (404,)


async def through_a_rival_contest(decision, door, world):
    """An organiser names our team, entry or announcement under a contest of their own."""
    headers = (
        bearing(RIVALS_TOKEN) if door == "program" else in_browser(f"organiser={RIVALS_TOKEN}")
    )
    call = call_for(decision, door, world, headers)
    ours = {"team", "entry", "announcement", "number", "submission", "bot", "member", "staff"}
    is_of_a_board = "/boards/" in call.route  # whose number every contest has
    if "contest" in call.parts and call.parts.keys() & ours and not is_of_a_board:
        yield call._replace(parts=call.parts | {"contest": world.names["rival"]}), (404,)
