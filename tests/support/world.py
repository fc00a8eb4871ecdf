"""A server with one of everything on it, and a list of all that it must keep secret."""

import json
from collections import defaultdict
from datetime import timedelta

from oracle_server.base.tokens import token_hash
from oracle_server.players.accounts.credentials import create_session, create_token, list_tokens
from oracle_server.players.accounts.players import create_player, find_player
from tests.support import duels, solitaire
from tests.support.hosting import host
from tests.support.organising import organise
from tests.support.server import ADMIN_TOKEN, AS_OPERATOR, ORGANISER_TOKEN, id_of

JOIN_CODE = "OPENSESAME"
RIVALS_TOKEN = "the-rival-organisers-token"

_BOARD = {"base": 8, "length": 12}  # so that no code turns up by chance
_ROSTER = (
    "team_name,external_id,email\n"
    "Ants,student-4711,ants@school.example\n"
    "Moths,student-4712,moths@school.example\n"
)
_GRADED_AND_MAILED = {"grade_bands": [{"at_most": 9, "points": 1}], "may_mail": True}
_LONG_DUEL = {"length": 12, "round_seconds": 3_600}
_SUBSCRIBE = """
    INSERT INTO subscriptions
        (player_id, channel, address, occasions, confirmed, code_hash, code_expires_at)
    VALUES ($1, 'email', $2, '{}', true, NULL, NULL),
           ($1, 'browser', NULL, '{}', false, $3, now() + interval '1 hour')
"""


class World:
    def __init__(self, api):
        self.api = api
        self.names = {"organiser_token": ORGANISER_TOKEN, "join_code": JOIN_CODE}
        """What can stand for a part of a path or of a body."""
        self.secrets = defaultdict(set)
        """By kind."""

    def keep(self, kind, *secrets):
        self.secrets[kind].update(secrets)

    def kinds_of_secret_in(self, text, but=()):
        return {
            kind
            for kind, secrets in self.secrets.items()
            if any(secret in text for secret in secrets if secret not in but)
        }

    async def token_of(self, name, label=None):
        async with self.api.database.transaction() as transaction:
            return await create_token(transaction, await find_player(transaction, name), label)

    async def session_of(self, name):
        player = await find_player(self.api.database, name)
        return await create_session(self.api.database, player, timedelta(hours=1))


async def populate(api):
    world = World(api)
    await _add_contests(world)
    await _add_hosted_contest(world)
    await _add_games(world)
    await _add_players(world)
    await _add_what_is_never_shown(world)
    return world


async def _add_contests(world):
    api = world.api
    for name in ("revealed", "contest"):  # the names that they share end up the second one's
        contest = await organise(api, **_BOARD, games=2, join_code=JOIN_CODE)
        ants, moths = await contest.roster(_ROSTER)
        [wasps] = await contest.roster("Name,Student number\nA Private Person,student-4713")
        await contest.call("PATCH", "", _GRADED_AND_MAILED, headers=AS_OPERATOR)
        entry = await contest.play("Ants", [2], team_token=ants["team_token"], entry_key="ants-key")
        [listed] = (await contest.teams())["Ants"]["entries"]
        announcement = await contest.post("/announcements", {"text": "Welcome."}, expect=201)
        judge = await contest.post("/staff", {"name": "Judge", "role": "judge"}, expect=201)
        member, _, spare_member = (await contest.get("/members"))["members"]
        world.names |= {"member": member["id"], "spare_member": spare_member["id"]}
        world.names |= {"staff": judge["id"], "judges_token": judge["token"]}
        world.keep("credential", judge["token"])
        world.names |= {
            name: contest.id,
            f"{name}_entry_number": listed["id"],
            "short_code": id_of(contest.contest["short"]),
            "entry": id_of(entry["self"]),
            "team": ants["id"],
            "spare_team": moths["id"],
            "team_token": ants["team_token"],
            "alias_token": wasps["team_token"],
            "announcement": announcement["id"],
            "contest_game": id_of(entry["oracle_URIs"][1]),
        }
        world.keep("entry", id_of(entry["self"]))
        world.keep("game", *map(id_of, entry["oracle_URIs"]))
        world.keep("team_token", ants["team_token"], moths["team_token"])
        if name == "revealed":
            await contest.post("/reveal")
    own_factory = {"oraclefactories": [f"{api.url}/neworacle"], "games_per_orclefactory": 1}
    league = await organise(api, games=None, **own_factory)
    rival = await organise(api, organiser_token=RIVALS_TOKEN, listed=False)
    world.names |= {"league": league.id, "rival": rival.id}
    world.keep("unlisted_contest", rival.id, id_of(rival.contest["short"]))
    world.keep("organiser_token", ORGANISER_TOKEN)
    world.keep("join_code", JOIN_CODE)
    world.keep("roster", "student-471", "Private Person", "@school.example")


async def _add_hosted_contest(world):
    """One bot is played, two are with judges, and one waits."""
    cup = await host(world.api, **_BOARD, games=1, admission="roster")
    ants, bees = [ticket["team_token"] for ticket in await cup.roster("team_name\nAnts\nBees")]
    played = await cup.hand_in("Ants", "# a private trick", team_token=ants)
    await cup.judge_next([2], log="a private trace")
    await cup.hand_in("Bees", "# a private trick", team_token=bees)
    lease = await cup.claim()
    games = await cup.begin(lease)
    waiting = await cup.hand_in("Bees", "# a private trick, improved", team_token=bees)
    await cup.hand_in("Ants", "# a private trick, revised", team_token=ants)
    names = {"bot": played, "spare_bot": waiting, "lease": lease, "spare_lease": await cup.claim()}
    names = {name: id_of(reply["self"]) for name, reply in names.items()}
    _, spare, _, first = [each["id"] for each in (await cup.get("/submissions"))["submissions"]]
    names_by_number = {"submission": first, "spare_submission": spare}
    world.names |= {"hosted": cup.id, "hosted_token": ants, **names, **names_by_number}
    world.keep("bot", *names.values())
    world.keep("source", "a private tr")
    world.keep("game", *map(id_of, games))
    world.keep("team_token", ants, bees)


async def _add_games(world):
    api = world.api
    oracle = id_of(await api.new_oracle())
    game, spare = [await solitaire.new_game(api) for _ in range(2)]
    guess = await solitaire.guess(api, game, await solitaire.miss(api, game))
    won = await solitaire.new_game(api, length=12, oracle_type="nice")
    await solitaire.guess(api, won, "A" * 12)
    games = {"solitaire": game["id"], "spare_solitaire": spare["id"], "won_solitaire": won["id"]}
    world.names |= {"oracle": oracle, "guess": guess["id"], **games}
    world.keep("game", oracle, *games.values())


async def _add_players(world):
    """Ants has a duel in which to guess, another in which to set a code, and three challenges."""
    api = world.api
    ants, others = await duels.register(api, "Ants"), []
    for name in ("Bees", "Moths", "Flies", "Gnats", "Wasps"):
        async with api.database.transaction() as transaction:
            await create_player(transaction, name)  # without a password, which is slow to hash
        others.append(duels.Duellist(api, name, await world.token_of(name)))
    bees, moths, flies, gnats, wasps = others
    duel = id_of(await duels.matched(bees, ants, **_LONG_DUEL))
    await bees.code(f"/duels/{duel}", "FACEDBADCAFE")
    new_duel = id_of(await duels.matched(ants, moths, round_seconds=3_600))
    challenges = [id_of((await each.challenge("Ants"))["self"]) for each in (moths, flies, gnats)]
    await gnats.join(202, length=5)
    await ants.post("/preferences", duels.CLASSIC)

    player = await find_player(api.database, "Ants")
    await api.database.execute(_SUBSCRIBE, player.id, "ants@home.example", token_hash("12345678"))
    spare_tokens = [await world.token_of("Ants") for _ in range(2)]
    *_, token, second_token = await list_tokens(api.database, player)
    world.names |= {
        "name": "Ants",
        "password": duels.PASSWORD,
        "players_token": ants.token,
        "players_session": await world.session_of("Ants"),
        "leavers_token": (await duels.register(api, "Mayflies")).token,
        "outsiders_token": wasps.token,
        "outsiders_session": await world.session_of("Wasps"),
        "duel": duel,
        "new_duel": new_duel,
        "token": token.id,
        "second_token": second_token.id,
        "channel": "browser",
        **dict(zip(["challenge", "second_challenge", "third_challenge"], challenges, strict=True)),
    }
    world.keep("duel", duel, new_duel)
    world.keep("challenge", *challenges)
    world.keep("token_id", token.id, second_token.id)
    world.keep("address", "ants@home.example")
    world.keep("credential", ants.token, world.names["players_session"], *spare_tokens)


async def _add_what_is_never_shown(world):
    database, names = world.api.database, world.names
    names["duel_game"] = await database.fetchval("SELECT id FROM games WHERE kind = 'duel'")
    secret = await database.fetchval("SELECT secret FROM contests WHERE id = $1", names["contest"])
    code = json.dumps(await world.api.peek(names["contest_game"]))
    world.names["admin_token"] = ADMIN_TOKEN
    world.keep("credential", ADMIN_TOKEN, duels.PASSWORD, "$argon2", "ants-key")
    world.keep("code", code, code.replace(" ", ""), "FACEDBADCAFE", secret.hex())
    world.keep("duel_game", names["duel_game"])
