"""For every route: who may call it, what they get, and which secrets they may be shown.

The tests call the routes in this order, so whatever ends something comes after its last use.
"""

from enum import Enum
from typing import NamedTuple

from tests.support.duels import CLASSIC


class Who(Enum):
    ANYBODY = "anybody"
    HOLDER = "whoever holds the URI"
    KNOWER = "whoever knows the secret in the body"
    CREATOR = "whoever has the creation token, where one is set"
    ORGANISER = "the contest's organiser, or the operator"
    TEAM_MEMBER = "a browser that has a team's token"
    OPERATOR = "whoever has the admin token"
    PLAYER = "any player, who reaches only what is their own"
    OWNER = "the player whose duel, challenge or token it is"
    NEWCOMER = "the browser that went to the OpenID provider"


ANYBODY, HOLDER, KNOWER, CREATOR, ORGANISER, TEAM_MEMBER, OPERATOR, PLAYER, OWNER, NEWCOMER = Who


class Decision(NamedTuple):
    route: str
    who: Who
    program: int | None
    """The status that a rightful program gets. None if the route is not for programs."""
    browser: int | None
    shows: str = ""
    """The kinds of the world's secrets that its reply may hold."""
    at: dict | None = None
    """Which of the world's things a part of the path names, if not the one of its own name."""
    sends: dict | str | None = None
    """The body, the form or the query. By default the description's example."""
    player: str = "Ants"


C = "/contest/{contest}"
GAMES = "/codebreaker-solitaire/games"

ORACLE, SOLITAIRE = {"game": "oracle"}, {"game": "solitaire"}
LEAGUE = {"contest": "league", "number": 1}
STANDING = {"number": "contest_entry_number"}
REVEALED = {"contest": "revealed", "number": "revealed_entry_number", "game": 1}
PLAYED = {"contest": "revealed", "entry": "revealed_entry_number", "game": 1}
HOSTED = {"contest": "hosted"}

BOT = {
    "source": "pass",
    "language": "python",
    "code_python": "pass",
    "team_token": "{hosted_token}",
}
NEW_CONTEST = {"title": "Cup", "description": "", "base": 6, "length": 4, "games": 2}
TIMES = {"starts_at": "", "freezes_at": "", "ends_at": ""}
ADMISSION = {"admission": "join_code", "join_code": "{join_code}"}
ENTRY = {"team_name": "Gnats", "software_version": "1", "join_code": "{join_code}"}
TEAM = {"team_name": "Ants", "category": "School", "external_id": "", "email": "", "ends_at": ""}
WISH = {**CLASSIC, "min_rating": 0, "max_rating": 9_000}

D = Decision
# fmt: off
DECISIONS = [
    D("GET /healthz", ANYBODY, 200, 200),
    D("GET /metrics", ANYBODY, 200, 200),
    D("GET /clock", ANYBODY, 200, 200),
    D("GET /static/{name}", ANYBODY, 200, 200, at={"name": "site.css"}, sends={"v": "1"}),
    D("GET /openapi.json", ANYBODY, 200, 200),
    D("GET /api", ANYBODY, None, 200),

    D("POST /neworacle", ANYBODY, 303, None),
    D("GET /oracle/{game}", HOLDER, 200, 200, at={"game": "contest_game"}),
    D("POST /oracle/{game}", HOLDER, 200, None, at=ORACLE),
    D("POST /guesses", ANYBODY, 200, None),  # each guess needs its game's URI

    D(f"POST {GAMES}", ANYBODY, 201, None),
    D(f"GET {GAMES}/{{game}}", HOLDER, 200, 200, at=SOLITAIRE),
    D(f"GET {GAMES}/{{game}}/guesses", HOLDER, 200, 200, at=SOLITAIRE),
    D(f"GET {GAMES}/{{game}}/guesses/{{guess}}", HOLDER, 200, 200, at=SOLITAIRE),
    D(f"POST {GAMES}/{{game}}/guesses", HOLDER, 201, None, at=SOLITAIRE),
    D(f"DELETE {GAMES}/{{game}}", HOLDER, 204, None, at={"game": "spare_solitaire"}),
    D("GET /play", ANYBODY, None, 200),
    D("GET /play/manifest.json", ANYBODY, None, 200),
    D("GET /play/offline", ANYBODY, None, 200),
    D("GET /play/worker.js", ANYBODY, None, 200),
    D("POST /play", ANYBODY, None, 303,
      sends={"pool": "", "own_pool": "XYZ", "length": 4, "oracle_type": "fair"}),
    D("GET /play/{game}", HOLDER, None, 200, at=SOLITAIRE, sends={"text": "", "add": "", "do": ""}),
    D("POST /play/{game}", HOLDER, None, 303, at=SOLITAIRE, sends={"text": "AABB", "attempt": 2}),
    D("GET /play/{game}/replay", HOLDER, None, 200, at={"game": "won_solitaire"}),
    D("POST /play/{game}/delete", HOLDER, None, 303, at={"game": "spare_solitaire"}),

    D("GET /", ANYBODY, 200, 200, sends={"page": 1}),
    D("GET /newcontest", ANYBODY, None, 200, sends={"preset": "assignment"}),
    D("POST /newcontest", CREATOR, 303, None),
    D("POST /newcontest/form", KNOWER, None, 303,
      sends={**NEW_CONTEST, **TIMES, "max_guesses": 9, "creation_token": "{creation_token}"}),
    D("GET /c/{code}", ANYBODY, 303, 303, at={"code": "short_code"}),
    D(f"GET {C}", ANYBODY, 200, 200, sends={"page": 1, "category": ""}),
    D(f"GET {C}/entry", ANYBODY, 200, 200),
    D(f"POST {C}/entry", KNOWER, 200, None, sends=ENTRY),
    D(f"GET {C}/name", ANYBODY, None, 200),
    D(f"POST {C}/name", KNOWER, 204, 303,
      sends={"team_token": "{alias_token}", "team_name": "Wasps"}),
    D("GET /entry/{entry}", HOLDER, 200, 200, "game", sends={"page": 1}),
    D("GET /entry/{entry}/open-games", HOLDER, 200, 200, "game"),
    D("GET /entry/{entry}/final", HOLDER, 200, 200),
    D("GET /entry/{entry}/games/{game}", HOLDER, None, 200, at={"game": 1}),
    D(f"GET {C}/starters/{{name}}", ANYBODY, 200, 200, at={"name": "starter.py"}),
    D(f"GET {C}/leaderboard", ANYBODY, 200, 200, sends={"page": 1, "per_page": 2, "team": "Ants"}),
    D(f"GET {C}/leaderboard/events", ANYBODY, None, 200, sends={"page": 1, "category": ""}),
    D(f"GET {C}/projector", ANYBODY, None, 200),
    D(f"GET {C}/projector/events", ANYBODY, None, 200),
    D(f"GET {C}/projector/rows", ANYBODY, None, 200),
    D(f"GET {C}/standings/{{number}}", ANYBODY, None, 200, at=STANDING, sends={"page": 1}),
    D(f"GET {C}/standings/{{number}}/games/{{game}}", ANYBODY, None, 200, at=REVEALED),
    D(f"GET {C}/audit", ANYBODY, 200, 200, at=REVEALED),

    D(f"POST {C}/team", KNOWER, None, 303, "team_token", at=HOSTED,
      sends={"team_token": "{hosted_token}"}),
    D(f"GET {C}/team", TEAM_MEMBER, None, 200, "team_token bot source", at=HOSTED,
      sends={"page": 1}),
    D(f"GET {C}/team/events", TEAM_MEMBER, None, 200, "bot", at=HOSTED, sends={"page": 1}),
    D(f"GET {C}/bots", ANYBODY, None, 200, at=HOSTED),
    D(f"POST {C}/bots", KNOWER, 202, 303, "team_token", at=HOSTED, sends=BOT),
    D(f"GET {C}/bots/{{bot}}", HOLDER, 200, 200, "source", at=HOSTED),
    D(f"GET {C}/bots/{{bot}}/source", HOLDER, 200, 200, "source", at=HOSTED),
    D(f"GET {C}/bots/{{bot}}/events", HOLDER, None, 200, "source", at=HOSTED),
    D(f"GET {C}/bots/{{bot}}/games", HOLDER, None, 200, at=HOSTED, sends={"page": 1}),
    D(f"GET {C}/bots/{{bot}}/games/{{game}}", HOLDER, None, 200, at=HOSTED | {"game": 1}),
    D(f"POST {C}/bots/{{bot}}", HOLDER, None, 303, at=HOSTED | {"bot": "spare_bot"}),
    D(f"DELETE {C}/bots/{{bot}}", HOLDER, 204, None, at=HOSTED | {"bot": "spare_bot"}),
    D(f"POST {C}/judging", ORGANISER, 200, None, at=HOSTED),
    D("POST /judging", OPERATOR, 200, None),
    D("POST /lease/{lease}/entry", HOLDER, 200, None, "entry game"),
    D("POST /lease/{lease}", HOLDER, 200, None, at={"lease": "spare_lease"}),
    D(f"GET {C}/submissions", ORGANISER, 200, 200, at=HOSTED),
    D(f"GET {C}/submissions/{{submission}}/source", ORGANISER, 200, 200, "source", at=HOSTED),
    D(f"GET {C}/sources.zip", ORGANISER, 200, 200, "source", at=HOSTED),
    D(f"GET {C}/similarity", ORGANISER, 200, None, at=HOSTED),
    D(f"GET {C}/console/similarity", ORGANISER, None, 200, at=HOSTED, sends={"page": 1}),
    D(f"GET {C}/console/bots", ORGANISER, None, 200, at=HOSTED, sends={"page": 1}),
    D(f"GET {C}/console/bots/{{submission}}", ORGANISER, None, 200, "source", at=HOSTED),
    D(f"POST {C}/console/bots", ORGANISER, None, 303, at=HOSTED, sends={"act": "drop_queue"}),
    D(f"POST {C}/submissions/{{submission}}/drop", ORGANISER, 200, None,
      at=HOSTED | {"submission": "spare_submission"}),
    D(f"POST {C}/submissions/{{submission}}/rejudge", ORGANISER, 200, None, at=HOSTED),
    D(f"POST {C}/rejudge", ORGANISER, 200, None, at=HOSTED),
    D(f"GET {C}/boards/{{number}}/sample.txt", ANYBODY, 200, 200, at={"number": 1}),
    D(f"POST {C}/final", ORGANISER, 200, None, at=HOSTED),
    D(f"GET {C}/final", ANYBODY, 200, 200, at=HOSTED),
    D(f"DELETE {C}/final", ORGANISER, 204, None, at=HOSTED),
    D(f"DELETE {C}/queue", ORGANISER, 200, None, at=HOSTED),

    D("GET /operator", ANYBODY, None, 200),
    D("POST /operator", KNOWER, None, 303, sends={"token": "{admin_token}"}),
    D("POST /operator/sign-out", ANYBODY, None, 303),
    D(f"POST {C}/permission", OPERATOR, None, 303, at=HOSTED, sends={"allowed": "yes"}),
    D("GET /organiser", ANYBODY, None, 200),
    D("POST /organiser", KNOWER, None, 200, "organiser_token",
      sends={"token": "{organiser_token}"}),
    D(f"POST {C}/console/sign-in", KNOWER, None, 303, "organiser_token",
      sends={"token": "{organiser_token}"}),
    D(f"POST {C}/console/sign-out", ANYBODY, None, 303),
    D(f"GET {C}/console", ORGANISER, 200, 200, "join_code", sends={"done": "save"}),
    D(f"GET {C}/console/events", ORGANISER, None, 200, "roster"),
    D(f"GET {C}/console/leaderboards", ORGANISER, None, 200),
    D(f"GET {C}/console/log", ORGANISER, None, 200),
    D(f"GET {C}/console/grades", ORGANISER, None, 200, "roster"),
    D(f"GET {C}/console/members/{{member}}", ORGANISER, None, 200, "roster"),
    D(f"GET {C}/console/staff", ORGANISER, None, 200),
    D(f"GET {C}/console/erase", ORGANISER, None, 200),
    D(f"GET {C}/staff", ORGANISER, 200, 200),
    D(f"GET {C}/console/members", ORGANISER, None, 200, "roster"),
    D(f"GET {C}/console/oracles", ORGANISER, None, 200, at=LEAGUE),
    D(f"GET {C}/console/settings", ORGANISER, None, 200, "join_code"),
    D(f"GET {C}/console/teams", ORGANISER, None, 200, "roster"),
    D(f"GET {C}/console/teams/{{team}}", ORGANISER, None, 200, "roster"),
    D(f"GET {C}/announcements", ORGANISER, 200, 200),
    D(f"GET {C}/factories", ORGANISER, 200, 200, at=LEAGUE),
    D(f"GET {C}/grades.csv", ORGANISER, 200, 200, "roster"),
    D(f"GET {C}/members", ORGANISER, 200, 200, "roster"),
    D(f"GET {C}/entries/{{entry}}", ORGANISER, None, 200, at=PLAYED),
    D(f"GET {C}/entries/{{entry}}/games", ORGANISER, 200, 200, at=PLAYED),
    D(f"GET {C}/entries/{{entry}}/games/{{game}}", ORGANISER, None, 200, at=PLAYED),
    D(f"GET {C}/log", ORGANISER, 200, 200),
    D(f"GET {C}/results.csv", ORGANISER, 200, 200, "roster"),
    D(f"GET {C}/results.json", ORGANISER, 200, 200, "roster"),
    D(f"GET {C}/teams", ORGANISER, 200, 200, "roster"),
    D(f"POST {C}/console", ORGANISER, None, 303, sends={"act": "announce", "text": "Go."}),
    D(f"POST {C}/console/grades", ORGANISER, None, 303, sends={"at_most_1": "4,5", "points_1": 9}),
    D(f"POST {C}/console/members", ORGANISER, None, 303),
    D(f"POST {C}/console/members/{{member}}", ORGANISER, None, 303,
      sends={"act": "save", "points": "7,5", "note": "Ill"}),
    D(f"POST {C}/console/staff", ORGANISER, None, 200, sends={"name": "Tutor", "role": "judge"}),
    D(f"POST {C}/console/oracles", ORGANISER, None, 303, at=LEAGUE,
      sends={"number": 1, "ruling": "drop"}),
    D(f"POST {C}/console/settings", ORGANISER, None, 303,
      sends={"title": "Cup", "description": "", **ADMISSION, **TIMES}),
    D(f"POST {C}/console/teams", ORGANISER, None, 200, sends="team_name\nFlies"),
    D(f"POST {C}/console/teams/{{team}}", ORGANISER, None, 303, sends={"act": "save", **TEAM}),
    D(f"POST {C}/console/tokens", ORGANISER, None, 200, "roster"),
    D(f"POST {C}/console/removals", ORGANISER, None, 303, sends={"team_{spare_team}": "on"}),
    D(f"PATCH {C}", ORGANISER, 200, None, "join_code"),
    D(f"PATCH {C}/factories/{{number}}", ORGANISER, 200, None, at=LEAGUE),
    D(f"POST {C}/announcements", ORGANISER, 201, None),
    D(f"DELETE {C}/announcements/{{announcement}}", ORGANISER, 204, None),
    D(f"POST {C}/roster", ORGANISER, 200, None, "roster"),
    D(f"POST {C}/mailings", ORGANISER, 202, None, "roster"),
    D(f"POST {C}/tokens", ORGANISER, 200, None, "roster"),
    D(f"PATCH {C}/members/{{member}}", ORGANISER, 200, None, "roster"),
    D(f"POST {C}/members/{{member}}/token", ORGANISER, 200, None, "roster"),
    D(f"DELETE {C}/members/{{member}}", ORGANISER, 204, None, at={"member": "spare_member"}),
    D(f"POST {C}/staff", ORGANISER, 201, None),
    D(f"DELETE {C}/staff/{{staff}}", ORGANISER, 204, None),
    D(f"PATCH {C}/teams/{{team}}", ORGANISER, 200, None, "roster"),
    D(f"POST {C}/teams/{{team}}/token", ORGANISER, 200, None, "roster"),
    D(f"POST {C}/teams/{{team}}/regrant", ORGANISER, 200, None, "roster"),
    D(f"POST {C}/entries/{{entry}}/void", ORGANISER, 200, None, "roster",
      at={"entry": "contest_entry_number"}),
    D(f"DELETE {C}/teams/{{team}}", ORGANISER, 204, None, at={"team": "spare_team"}),
    D(f"POST {C}/start", ORGANISER, 200, None, "join_code"),
    D(f"POST {C}/freeze", ORGANISER, 200, None, "join_code"),
    D(f"POST {C}/thaw", ORGANISER, 200, None, "join_code"),
    D(f"POST {C}/close", ORGANISER, 200, None, "join_code"),
    D(f"POST {C}/reveal", ORGANISER, 200, None, "join_code"),
    D(f"POST {C}/console/erase", ORGANISER, None, 303, at=REVEALED),
    D(f"POST {C}/erase-people", ORGANISER, 200, None, at=REVEALED),

    D("GET /register", ANYBODY, None, 200, sends={"next": "/lobby"}),
    D("GET /sign-in", ANYBODY, None, 200, sends={"next": "/lobby"}),
    D("POST /players", ANYBODY, 201, 303, sends={"name": "Mites", "password": "mites' own"}),
    D("POST /sign-in", KNOWER, 201, 303, sends={"name": "Ants", "password": "{password}"}),
    D("GET /sign-in/oidc", ANYBODY, None, 303, sends={"next": "/lobby"}),
    D("GET /sign-in/oidc/callback", NEWCOMER, None, 303,
      sends={"code": "{oidc_code}", "state": "{oidc_state}"}),
    D("GET /sign-in/oidc/name", ANYBODY, None, 200),
    D("POST /sign-in/oidc/name", NEWCOMER, None, 303, sends={"name": "Ticks"}),
    D("GET /players", ANYBODY, 200, 200, sends={"search": "s", "page": 1}),
    D("GET /players/{name}", ANYBODY, 200, 200),
    D("GET /rankings", ANYBODY, 200, 200, sends={"pool_size": 6, "length": 4, "page": 1}),

    D("GET /lobby", ANYBODY, 200, 200),
    D("GET /lobby/events", ANYBODY, None, 200),
    D("GET /lobby/banner", PLAYER, None, 200, sends={"at": "/play"}),
    D("GET /lobby/manifest.json", ANYBODY, None, 200),
    D("POST /lobby/play", PLAYER, 201, 303, sends={**CLASSIC, "opponent": "Gnats", "length": 5}),
    D("POST /lobby", PLAYER, 202, 303, sends=WISH),
    D("DELETE /lobby", PLAYER, 204, 303),
    D("POST /lobby/leave", PLAYER, 204, 303),
    D("GET /preferences", PLAYER, 200, 303),
    D("POST /preferences", PLAYER, 200, 303, sends=WISH),
    D("GET /challenges", PLAYER, 200, 303, "challenge"),
    D("POST /challenges", PLAYER, 202, 303),
    D("POST /challenges/{challenge}/accept", OWNER, 201, 303),
    D("POST /challenges/{challenge}/decline", OWNER, 204, 303,
      at={"challenge": "second_challenge"}),
    D("DELETE /challenges/{challenge}", OWNER, 204, 303, at={"challenge": "third_challenge"}),
    D("GET /duels", PLAYER, 200, 200, "duel", sends={"state": "playing", "before": "A" * 22}),
    D("GET /duels/{duel}", OWNER, 200, 200),
    D("GET /duels/{duel}/events", OWNER, None, 200),
    D("POST /duels/{duel}/code", OWNER, 200, 303, at={"duel": "new_duel"}),
    D("POST /duels/{duel}/guesses", OWNER, 201, 303, sends={"text": "A" * 12, "attempt": 1}),

    D("GET /notices", PLAYER, 200, 200, "address"),
    D("POST /notices/{channel}/confirm", PLAYER, 200, 303, "address"),
    D("POST /notices/{channel}", PLAYER, 200, 303, "address"),
    D("POST /notices/browser/collect", PLAYER, 200, 200),
    D("POST /notices/{channel}/cancel", PLAYER, 204, 303),
    D("DELETE /notices/{channel}", PLAYER, 204, 303),
    D("GET /account", PLAYER, 200, 200, "token_id"),
    D("POST /account/tokens", PLAYER, 403, 200, "token_id"),  # a token cannot make tokens
    D("POST /account/tokens/{token}/revoke", OWNER, 204, 303),
    D("DELETE /account/tokens/{token}", OWNER, 204, 303, at={"token": "second_token"}),
    D("POST /account/password", PLAYER, 204, 303,
      sends={"password": "{password}", "new_password": "{password}"}),
    D("GET /account/delete", PLAYER, None, 200),
    D("POST /account/delete", PLAYER, 204, 303, player="Mayflies",
      sends={"name": "Mayflies", "password": "{password}"}),
    D("POST /sign-out", PLAYER, 204, 303),
]
# fmt: on
