"""What pin.py puts on a release's server: one of everything, over HTTP alone."""

import json
import time
import urllib.error
import urllib.request
from base64 import urlsafe_b64encode
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from itertools import product

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

ORGANISER = "the-organisers-own-token"
PASSWORD = "correct horse"
BOARD = {"base": 4, "length": 3}
TERMS = {"pool": "ABCDEF", "length": 4, "round_seconds": 3_600}
GAMES = "/codebreaker-solitaire/games"
ROSTER = "team_name,external_id,email,category\nÉlan,007,e@school.example,Juniors\nMoths,008,,\n"
CLASS_LIST = """First name,Last name,ID number,Email address,Group
Student,One,001,one@school.example,Pair
Student,Two,002,two@school.example,Pair
Student,Three,003,three@school.example,
"""
SOURCE = """import itertools, sys
def fits(code, guess, full, partial):
    shared = sum(min(code.count(d), guess.count(d)) for d in set(guess))
    return sum(a == b for a, b in zip(code, guess)) == full == shared - partial
for line in sys.stdin:
    base, n, _, *rest = map(int, line.split())
    past = [rest[at : at + n + 2] for at in range(0, len(rest), n + 2)]
    codes = itertools.product(range(base), repeat=n)
    print(*next(c for c in codes if all(fits(c, t[:n], *t[n:]) for t in past)), flush=True)
"""
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.append((envelope.rcpt_tos[0], mail.get_body(["plain"]).get_content()))
        return "250 OK"


class Scene:
    """Puts one of everything on a server, and notes what its users would have kept."""

    def __init__(self, origin):
        self.origin = origin
        self.watched = []
        """Each a URI whose reply is to be pinned, and the token that it takes."""
        self.kept = {"origin": origin, "organiser_token": ORGANISER, "password": PASSWORD}
        self.kept |= {"contests": {}, "entries": {}, "players": {}}

    def call(self, uri, body=None, token=None, method=None, kind="application/json"):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers = {"Content-Type": kind}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        uri = uri if "://" in uri else self.origin + uri
        request = urllib.request.Request(uri, data, headers, method=method)
        for tries_left in reversed(range(20)):
            try:
                with DIRECT.open(request) as reply:
                    return json.load(reply)
            except urllib.error.HTTPError as refusal:
                if refusal.status != 503 or not tries_left:  # an evil oracle may still be compiling
                    raise
        return None

    def watch(self, *uris, token=None):
        self.watched += [(uri.removeprefix(self.origin), token) for uri in uris]

    def contest(self, name, **fields):
        body = {"title": name, "organiser_token": ORGANISER, **fields}
        uri = self.kept["contests"][name] = self.call("/newcontest", body)["self"]
        self.watch(uri, f"{uri}/leaderboard")
        private = ("console", "teams", "log")
        self.watch(*(f"{uri}/{part}" for part in private), token=ORGANISER)
        return uri

    def organise(self, uri, body=b"", method=None):
        return self.call(uri, body, ORGANISER, method)

    def enter(self, contest, team, *, solves=None, version="1", **fields):
        """Solves so many games, or all, and makes one guess in the next."""
        body = {"team_name": team, "software_version": version, **fields}
        entry = self.call(f"{contest}/entry", body)
        games = entry["oracle_URIs"]
        for uri in games[:solves]:
            self.play(uri)
        if solves is not None:
            self.play(games[solves], guesses=1)
        self.watch(entry["self"], games[-1])
        return entry["self"]

    def play(self, uri, guesses=100):
        game = self.call(uri)
        codes = list(product(range(game["base"]), repeat=game["length"]))
        for _ in range(min(guesses, game["max_guesses"])):
            guess = codes[len(codes) // 3]
            reply = self.call(uri, {"submission": guess})
            verdict = reply["full_match_count"], reply["partial_match_count"]
            if verdict[0] == game["length"]:
                return
            codes = [code for code in codes if score(code, guess) == verdict]

    def hand_in(self, contest, team, source):
        parts = {"team_name": team, "team_token": f"the-token-of-{team}", "source": source}
        form = "".join(
            f'--cut\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n'
            for name, text in (parts | {"language": "python"}).items()
        )
        kind = "multipart/form-data; boundary=cut"
        bot = self.call(f"{contest}/bots", f"{form}--cut--\r\n".encode(), kind=kind)["self"]
        self.watch(bot)
        return bot

    def judge(self, contest, outcome="done"):
        """Takes the next bot as a judge would, and then says that it has left."""
        judge = {"judge": "A" * 22, "languages": ["python"]}
        lease = self.organise(f"{contest}/judging", judge)["lease"]["self"]
        for uri in self.call(f"{lease}/entry", {})["oracle_URIs"] if outcome == "done" else ():
            self.play(uri)
        self.call(lease, {"outcome": outcome, "log": f"It is {outcome}."})
        self.organise(f"{contest}/judging", judge | {"leaving": True})

    def download(self, uri):
        request = urllib.request.Request(uri, headers={"Authorization": f"Bearer {ORGANISER}"})
        with DIRECT.open(request) as reply:
            return reply.read()

    def team(self, contest, name):
        teams = self.call(f"{contest}/teams", token=ORGANISER)["teams"]
        return f"{contest}/teams/{next(team['id'] for team in teams if team['team_name'] == name)}"

    def replies(self):
        """Once no score is pending, nor the luck test, which the first look starts."""
        while True:
            replies = [
                {"uri": uri, "token": token, "reply": self.call(uri, token=token)}
                for uri, token in self.watched
            ]
            if not any(word in json.dumps(replies) for word in ('"pending"', '_pending": true')):
                return replies
            time.sleep(0.5)


def score(code, guess):
    full = sum(hidden == guessed for hidden, guessed in zip(code, guess, strict=True))
    return full, sum(min(code.count(digit), guess.count(digit)) for digit in set(guess)) - full


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def add_open_contests(scene):
    scene.contest("scheduled", preset="jam", starts_at=in_days(30))

    running = scene.contest("running", **BOARD, games=4, join_code="OPENSESAME")
    admitted = {"join_code": "OPENSESAME"}
    scene.enter(running, "Ants", **admitted)
    scene.enter(running, "Ants", version="2", **admitted)
    scene.enter(running, "Gnats", practice=True, solves=1, **admitted)
    half_played = scene.enter(running, "Bees", solves=2, entry_key="the-bees-key", **admitted)
    scene.kept["entries"]["running"] = half_played
    scene.organise(f"{running}/announcements", {"text": "Lunch is at noon."})

    frozen = scene.contest("frozen", **BOARD, games=3, codes="private")
    scene.kept["entries"]["frozen"] = scene.enter(frozen, "Ants", solves=1)
    scene.organise(f"{frozen}/freeze")
    scene.enter(frozen, "Bees")

    course = scene.contest("roster", admission="roster", **BOARD, games=3, ends_at=in_days(9))
    tickets = scene.organise(f"{course}/roster", ROSTER.encode())["teams"]
    tokens = scene.kept["team_tokens"] = {each["team_name"]: each["team_token"] for each in tickets}
    scene.kept["entries"]["roster"] = scene.enter(
        course, "Élan", solves=1, team_token=tokens["Élan"]
    )
    scene.organise(scene.team(course, "Moths"), {"ends_at": in_days(20)}, "PATCH")


def add_closed_contests(scene):
    ended = scene.contest("ended", base=2, length=2, codes="all")
    scene.enter(ended, "Ants")
    scene.organise(f"{ended}/freeze")
    scene.organise(f"{ended}/close")

    evil = {**BOARD, "games": 1, "oracle_type": "evil"}
    boards = [{**BOARD, "games": 3}, evil, {"base": 6, "length": 4, "games": 1, "max_guesses": 2}]
    revealed = scene.contest("revealed", boards=boards)
    for team in ("Ants", "Bees", "Wasps"):
        scene.enter(revealed, team)
    scene.organise(scene.team(revealed, "Bees") + "/regrant")
    scene.enter(revealed, "Bees", version="2")
    scene.organise(scene.team(revealed, "Wasps"), {"team_name": "Hornets"}, "PATCH")
    scene.enter(revealed, "Flies", solves=2)
    scene.organise(f"{revealed}/reveal")


def add_course(scene, mailbox, admin_token):
    course = scene.contest("course", preset="assignment", **BOARD, games=4)
    scene.organise(f"{course}/roster", CLASS_LIST.encode())
    scene.call(f"{course}/mailings", {}, admin_token)
    while json.dumps(scene.organise(f"{course}/members", None)).count('"sent"') < 3:
        time.sleep(0.2)
    tokens = {address: text.partition("token is ")[2].split()[0] for address, text in mailbox}
    scene.kept["member_tokens"] = tokens
    bands = [{"at_most": 2, "points": 10}, {"at_most": 9, "points": 7.5}]
    scene.organise(course, {"grade_bands": bands, "entry_interval_seconds": 0}, "PATCH")
    for version in "12":
        scene.enter(course, "Pair", version=version, team_token=tokens["one@school.example"])
    scene.watch(f"{course}/members", f"{course}/results.json", token=ORGANISER)


def add_hosted_contests(scene):
    rules = {"play": "hosted", "scoring": "skill", "ranked_entry": "latest", **BOARD, "games": 3}
    queued = scene.contest("queued", **rules)
    scene.hand_in(queued, "Ants", SOURCE)
    scene.judge(queued)
    scene.hand_in(queued, "Bees", "print(")
    scene.judge(queued, "failed")
    scene.kept["waiting_bot"] = scene.hand_in(queued, "Moths", f"# Crème brûlée\n{SOURCE}")

    final = scene.contest("final", **rules)
    for team in ("Ants", "Bees"):
        scene.hand_in(final, team, f"# {team}\n{SOURCE}")
        scene.judge(final)
    scene.organise(f"{final}/final")
    for _ in range(2):
        scene.judge(final)
    scene.watch(f"{queued}/submissions", f"{final}/submissions", token=ORGANISER)


def add_factory_contest(scene, factory):
    factories = [f"{scene.origin}/neworacle", factory]
    league = scene.contest("factory", **BOARD, oraclefactories=factories, games_per_orclefactory=2)
    scene.enter(league, "Ants")
    entry = scene.call(f"{league}/entry", {"team_name": "Bees", "software_version": "1"})
    for uri in entry["oracle_URIs"]:
        scene.play(uri, guesses=1)
    scene.kept["entries"]["factory"] = entry["self"]
    scene.watch(f"{league}/factories", token=ORGANISER)


def add_games(scene):
    """An evil oracle lists the codes of the first board, and samples those of the second."""
    scene.kept["evil_games"] = []
    for base, length in ((6, 4), (12, 8)):
        uri = scene.call("/neworacle", {"base": base, "length": length, "oracle_type": "evil"})
        for digit in (0, 2):
            scene.call(uri["self"], {"submission": [digit, digit + 1] * (length // 2)})
        scene.kept["evil_games"].append(uri["self"])
    game = scene.call(GAMES, {"pool": "🐼🐸🐱🐷", "length": 3, "oracle_type": "evil"})
    solitaire = scene.kept["solitaire"] = f"{GAMES}/{game['id']}"
    scene.call(f"{solitaire}/guesses", {"text": "🐼🐼🐸"})
    scene.watch(solitaire, *scene.kept["evil_games"])


def add_players(scene):
    tokens = scene.kept["players"]
    for name in ("Ants", "Bees", "Moths"):
        tokens[name] = scene.call("/players", {"name": name, "password": PASSWORD})["token"]
    ants, bees, moths = tokens.values()

    def begin_duel():
        scene.call("/lobby", TERMS, bees)
        duel = scene.call("/lobby", TERMS, ants)["self"]
        scene.call(f"{duel}/code", {"text": "CAFE"}, ants)
        scene.call(f"{duel}/guesses", {"text": "AABB"}, bees)
        return duel

    won = begin_duel()
    scene.call(f"{won}/guesses", {"text": "CAFE"}, bees)
    scene.call(f"{won}/code", {"text": "FADE"}, bees)
    scene.call(f"{won}/guesses", {"text": "FADE"}, ants)
    scene.call("/notices/browser", {}, ants)
    scene.kept["duel"] = {"uri": begin_duel(), "maker": "Ants", "breaker": "Bees", "code": "CAFE"}
    scene.call("/preferences", TERMS, ants)
    scene.call("/challenges", {**TERMS, "opponent": "Ants"}, moths)
    scene.call("/lobby", {**TERMS, "length": 5}, moths)
    scene.call("/notices/browser", push_subscription(scene), bees)
    scene.watch("/notices", token=bees)
    scene.watch("/lobby", "/rankings", "/players/Ants")
    scene.watch("/account", "/duels", "/challenges", "/preferences", "/notices", token=ants)


def push_subscription(scene):
    """Nothing is pushed while the release runs, so its endpoint can be the server's own address."""
    key = ec.generate_private_key(ec.SECP256R1())
    point = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    scene.kept["push"] = {"private_key": hex(key.private_numbers().private_value), "auth": "A" * 22}
    public = urlsafe_b64encode(point).decode()
    return {"endpoint": f"{scene.origin}/send/pinned", "p256dh": public, "auth": "A" * 22}
