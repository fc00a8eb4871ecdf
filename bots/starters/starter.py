"""A first Mastermind bot. It needs Python 3.9 or later, and nothing else.

Improve next_guess, and run this file with your team's name as often as you like: those runs are
practice. Add --ranked to enter the leaderboard. The contest's page says which such run counts.
If a final decides the contest, add --final: it waits for that, and plays it.
To play a program in another language instead, add --strategy "run:java Bot.java".
"""

import argparse
import faulthandler
import hashlib
import io
import json
import os
import secrets
import shlex
import signal
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

CONTEST = "CONTEST_URL"

# Some contests favour certain codes. These two are set for each game, before next_guess is called.
GENERATOR = "uniform"  # the name of what drew the code
SAMPLE: list[list[int]] = []  # 200 other codes that it has drawn


class Turn(NamedTuple):
    guess: list[int]
    full: int  # how many digits were right and in place
    partial: int  # how many more were right, but out of place


def next_guess(base: int, length: int, history: list[Turn]) -> list[int]:
    """IMPROVE THIS. Return `length` digits, each from 0 to base - 1.

    For now it turns one position at a time until the full count moves, like a slow safecracker.
    Next, guess a code that would have given every verdict so far. 20x10 has too many to list, so
    walk from the last guess: change a digit or swap two, until it fits or 3000 times. Undo 99 in
    100 of the steps that take full, and full + partial, further from the real counts.
    """
    guess = [0] * length
    if not history:
        return guess
    position, best = 0, history[0].full
    guess[position] = 1
    for turn in history[1:]:
        if turn.full < best:
            guess[position] = 0  # it was right before we turned it
        if turn.full != best:
            position, best = position + 1, max(best, turn.full)
        guess[position] += 1
    return guess


def score(code: list[int], guess: list[int]) -> tuple[int, int]:
    """The full and partial counts that `guess` would get if `code` were hidden."""
    full = sum(code[position] == digit for position, digit in enumerate(guess))
    shared = sum(min(code.count(digit), guess.count(digit)) for digit in set(guess))
    return full, shared - full


# The rest talks to the server. You need not change it.

Game = dict[str, Any]
Bot = Callable[[Game, list[Turn]], list[int]]

ROOT_REMEDY = (
    "Python lacks its root certificate. On a Mac, run Install Certificates.command in Python's "
    "folder under Applications. Elsewhere, set SSL_CERT_FILE to a file that holds it."
)


def board_of(game: Game) -> tuple[int, int, str]:
    return game["base"], game["length"], game["generator"]


def label(game: Game) -> str:
    return f"{game['base']}x{game['length']}"


def own_function(game: Game, history: list[Turn]) -> list[int]:
    global GENERATOR, SAMPLE
    GENERATOR, SAMPLE = game["generator"], game["sample"]
    return next_guess(game["base"], game["length"], history)


def within(seconds: float) -> Bot:
    """The same, but a guess that takes longer ends the program."""

    def stop(game: Game, history: list[Turn]) -> None:
        print(f"On {label(game)}, guess {len(history) + 1} took next_guess over {seconds:g} s.")
        print("If it goes through all codes, walk to one that fits instead, as its comment says.")
        print("If it is just slow, raise --guess-seconds. Nothing was entered.")
        os._exit(1)

    def timed(game: Game, history: list[Turn]) -> list[int]:
        timer = threading.Timer(seconds, stop, (game, history))
        timer.start()
        # One long call, like list(product(...)), holds the timer up. This shows its line instead.
        faulthandler.dump_traceback_later(seconds + 2, exit=True, file=2)
        try:
            return own_function(game, history)
        finally:
            timer.cancel()
            faulthandler.cancel_dump_traceback_later()

    return timed


class RunningBot:
    """A bot in any language. It reads a game as one line, and answers with one."""

    def __init__(self, game: Game, words: list[str], guess_seconds: float, start: float) -> None:
        self.guess_seconds, self.seconds = guess_seconds, guess_seconds + start
        self.folder, pipe = tempfile.TemporaryDirectory(), subprocess.PIPE
        sample = Path(self.folder.name, "sample.txt")
        sample.write_text("".join(f"{' '.join(map(str, code))}\n" for code in game["sample"]))
        told = {**os.environ, "ORACLE_GENERATOR": game["generator"], "ORACLE_SAMPLE": str(sample)}
        try:
            self.process: Any = subprocess.Popen(
                words, 0, stdin=pipe, stdout=pipe, env=told, start_new_session=True
            )
        except OSError as error:
            sys.exit(f"Cannot start {words[0]}: {error.strerror}.")

    def __call__(self, base: int, length: int, history: list[Turn]) -> list[int]:
        turns = (number for turn in history for number in (*turn.guess, turn.full, turn.partial))
        line, answer = " ".join(map(str, (base, length, len(history), *turns))), b""
        timer = threading.Timer(self.seconds, self.kill)
        timer.daemon, deadline = True, time.monotonic() + self.seconds
        timer.start()
        with suppress(OSError):  # it has exited
            self.process.stdin.write(f"{line}\n".encode())
            answer = self.process.stdout.readline(4096)
        timer.cancel()
        words = answer.decode(errors="replace").split()
        if time.monotonic() >= deadline:
            fault = (
                f"gave no answer within {self.seconds:g} s. It may hang, or not flush its output. "
                "If it is just slow, raise --guess-seconds"
            )
        elif not answer:
            fault = "exited instead of answering"
        elif len(words) != length or not all(w.isdecimal() and int(w) < base for w in words):
            fault = (
                f"answered {' '.join(words)[:100]!r}, not {length} numbers with spaces between "
                f"them. Colours count from 0 to {base - 1}. Print all else to standard error"
            )
        else:
            self.seconds = self.guess_seconds
            return list(map(int, words))
        sys.exit(f"On {base}x{length} the program {fault}.\nIt was sent this line:\n{line}")

    def close(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self.process.stdin.close()
            self.process.wait(1)
        self.kill()
        with suppress(OSError):
            self.folder.cleanup()

    def kill(self) -> None:
        """With all that it has started."""
        if sys.platform == "win32":
            subprocess.run(f"taskkill /F /T /PID {self.process.pid}", capture_output=True)
        else:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)


def guess_in(game: dict[str, Any], bot: Bot) -> list[int]:
    guess = bot(game, game["history"])
    if [turn.guess for turn in game["history"]].count(guess) >= 5:
        sys.exit(f"The bot is in a loop: it keeps guessing {guess}. Mend it, and run it again.")
    return guess


def try_out(bot: Bot, games: list[dict[str, Any]], most_guesses: float, seconds: float) -> int:
    """Plays these games offline and side by side. Returns how many guesses that took."""
    waiting = [{**game, "history": [], "over": False} for game in games]
    deadline, guesses = time.monotonic() + seconds, 0
    while waiting and guesses <= most_guesses and time.monotonic() < deadline:
        game = waiting.pop(0)
        guess, guesses = guess_in(game, bot), guesses + 1
        game["history"].append(Turn(guess, *score(game["code"], guess)))
        game["over"] = list(guess) == game["code"]
        waiting += filter(is_open, [game])
    return guesses


def rehearse(bot: Bot, boards: Iterable[Game]) -> bool:
    """A slip must not cost an entry. Returns whether the bot copes with games side by side."""
    games, guesses = [], 0
    for board in boards:
        codes = board["base"] ** board["length"]
        size = f"{codes:,} codes" if codes <= 10**7 else f"{codes:.0e} codes, too many to list"
        print(f"Trying the bot offline on {label(board)}, which has {size}.")
        bot(board, [])
        began = time.monotonic()
        hardest = [[board["base"] - 1] * board["length"]] if board["generator"] == "uniform" else []
        for number, code in enumerate([*hardest, *board["sample"][:10]]):
            if time.monotonic() > began + 1 and number >= 2:
                break
            games.append({**board, "code": code, "max_guesses": 5000})
            deadline, made = time.monotonic() + 3, try_out(bot, games[-1:], 5000, 3)
            games[-1]["max_guesses"] = made if time.monotonic() > deadline else 5000
            guesses += made
    most: float = guesses * 1.2 + 2 * guesses**0.5  # a bot may guess at random
    try:
        return try_out(bot, games, most, 600) <= most
    except (Exception, SystemExit):  # noqa: BLE001 - it has just played them one by one
        return False


class Server:
    """Keeps one connection, and repeats a request that fails. The server counts none twice."""

    def __init__(self) -> None:
        self.patience = 5  # for how many seconds it tries: more, once the server has answered
        self.seconds = 2.0  # a reply that takes longer is lost; more, if recent ones were slow
        self.headers = {"Content-Type": "application/json", "User-Agent": "starter.py"}
        scheme, self.host, *_ = urlsplit(CONTEST)
        proxy = "" if proxy_bypass(self.host) else getproxies().get(scheme, "")
        login, _, proxy = proxy.rpartition("://")[2].rstrip("/").rpartition("@")
        basic = f"Basic {b64encode(unquote(login).encode()).decode()}"
        for_proxy = {"Proxy-Authorization": basic} if login else {}
        kind = HTTPSConnection if scheme == "https" else HTTPConnection
        self.connection, self.origin = kind(proxy or self.host), ""
        if proxy and scheme == "https":
            self.connection.set_tunnel(self.host, headers=for_proxy)
        elif proxy:
            self.origin, self.headers = f"http://{self.host}", self.headers | for_proxy

    def __call__(self, uri: str, body: object = None, expected: str = "") -> Any:
        """A refusal that will not pass ends the program, unless it is the `expected` one."""
        give_up_at, seconds, failures = time.monotonic() + self.patience, self.seconds, 0
        while True:
            began, pause = time.monotonic(), min(failures, 5)
            try:
                status, reply = self.exchange(uri, body, min(seconds, 120))
            except ssl.SSLCertVerificationError as error:
                remedy = ROOT_REMEDY if error.verify_code in (2, 18, 19, 20, 21) else ""
                sys.exit(f"Cannot trust {self.host} ({error.verify_message}). {remedy}")
            except (OSError, HTTPException, ValueError) as error:
                self.connection.close()  # the next request opens it again
                seconds = max(seconds, 4 * (time.monotonic() - began))
                fault = f"No reply from {self.host} ({error})."
            else:
                self.patience = 120
                self.seconds = max(2, 0.8 * self.seconds, 4 * (time.monotonic() - began))
                if status < 400 or reply["error"] == expected:
                    return reply
                if not will_pass(reply):
                    sys.exit(reply["message"])
                fault, pause = reply["message"], reply.get("retry_after", 1)
            if time.monotonic() + pause > give_up_at:
                self.patience = 0
                sys.exit(f"{fault} Run the same command again: it resumes a ranked entry.")
            if pause:
                print(fault, f"Trying again in {pause} s.")
            time.sleep(pause)
            failures += 1

    def exchange(self, uri: str, body: object, seconds: float) -> tuple[int, Any]:
        self.connection.timeout = seconds
        if self.connection.sock:
            self.connection.sock.settimeout(seconds)
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self.connection.request(method, f"{self.origin}/{uri.split('/', 3)[3]}", data, self.headers)
        reply = self.connection.getresponse()
        content, kind = reply.read(), reply.headers.get_content_type()
        if kind == "application/json" and reply.status not in (502, 504):
            return reply.status, json.loads(content)
        if (reply.status, kind) == (200, "text/plain"):
            return reply.status, content.decode()
        raise HTTPException(f"something in between answered {reply.status} {reply.reason}")


call = Server()


def will_pass(refusal: dict[str, Any]) -> bool:
    is_soon = refusal["error"] != "too_soon" and refusal.get("retry_after", 1) <= 120
    return refusal["status"] in (408, 429, 503) and is_soon


def boards_of(contest: dict[str, Any]) -> dict[tuple[int, int, str], Game]:
    boards: dict[tuple[int, int, str], Game] = {}
    for number, board in enumerate(contest["boards"]):
        generator = board["generator"]
        board["generator"] = generator if isinstance(generator, str) else generator["name"]
        lines = call(contest["samples"][number]).splitlines()
        board["sample"] = [list(map(int, line.split())) for line in lines]
        boards.setdefault(board_of(board), board)
    return boards


def kept_secret(name: str, given: str = "") -> str:
    """Saved before it is sent, so that the same command resumes a ranked run that broke off."""
    if not (file := Path(__file__).with_name(name)).exists():  # where earlier starters kept it
        file = file.parent / ".team-secrets" / name
        file.parent.mkdir(exist_ok=True)
        file.with_name(".gitignore").write_text("*\n")
    if given or not file.exists():
        file.touch(0o600)
        file.write_text(given or secrets.token_hex(16), "utf-8")
    return file.read_text("utf-8")


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:6]


def tell_of_final(contest: dict[str, Any], entry: dict[str, Any]) -> None:
    """With the team's own times. If there is no entry, the refusal says what to run."""
    uri = (entry or contest)["self"] + "/final"
    final = call(uri) if "final" in contest and "bots" not in contest else {}
    clock = timedelta(seconds=final.get("seconds_left") or 0)
    if final.get("state") == "planned":
        when = f"in {clock}" if final["starts_at"] else "when the organiser closes the contest"
        print(f"Ranks are provisional. A final decides, and begins {when}: play it with --final.")
    elif final.get("state") == "open":
        print(f"The final is under way: {final['played']} of {final['teams']} teams", end=" ")
        print(f"have played, with {clock} left.")
        if entry and not entry["final"]:
            print("To play it, run your command with --final.")


def ask_for_entry(contest: dict[str, Any], fields: dict[str, Any]) -> Any:
    """While a final is under way, a ranked run plays it too."""
    is_due = not fields["practice"] and call(contest["final"])["state"] in ("open", "over")
    entry = call(
        contest["entry"], {**fields, "final": fields["final"] or is_due}, "final_not_begun"
    )
    if "error" in entry and fields["final"]:
        print(entry["message"], "Waiting for it, with the bot as it is now.")
    while "error" in entry:
        time.sleep(2)
        if not fields["final"] or call(contest["final"])["state"] != "planned":
            entry = call(contest["entry"], fields, "final_not_begun")
    return entry


def enter(contest: dict[str, Any], fields: dict[str, Any], sources: list[Path]) -> Any:
    fields["practice"] = not (fields.pop("ranked") or fields["final"])
    fields["entry_key"] = secrets.token_hex(16)  # so that a repeated request gets the same entry
    name = "starter-py" if sources[-1] == Path(__file__) else sources[-1].stem[:13]
    if contest["ranked_entry"] != "latest":
        fields["software_version"] = fields["software_version"] or name
        if not fields["practice"]:
            fields["entry_key"] = kept_secret(f"{Path(__file__).name}.key")
        return call(contest["entry"], fields)
    # A changed file is a new version, and the team's token shows that the name is yours.
    version = f"{name}-{short_hash(b''.join(file.read_bytes() for file in sources))}"
    fields["software_version"] = fields["software_version"] or version
    if not fields["team_name"]:
        return ask_for_entry(contest, fields)
    team = short_hash((CONTEST + fields["team_name"].lower()).encode())
    token_file = f"team-{team}.token"  # a copy of the bot finds it too
    token = fields["team_token"] = fields["team_token"] or kept_secret(token_file)
    entry = ask_for_entry(contest, fields)
    print("Teammates enter from elsewhere with --team-token", kept_secret(token_file, token))
    return entry


def turn_from(guess: list[int], verdict: dict[str, int]) -> Turn:
    return Turn(guess, verdict["full_match_count"], verdict["partial_match_count"])


def is_open(game: Game) -> bool:
    return not game["over"] and len(game["history"]) < game["max_guesses"]


def games_of(entry: dict[str, Any]) -> list[Game]:
    """As they stand, since an earlier run may have begun them."""
    games = {uri: entry["games"][index] for index, uri in enumerate(entry["oracle_URIs"])}
    begun: dict[str, Any] = {}
    page = any(game["attempts"] for game in games.values()) and entry["open_games"]
    while page:
        reply = call(page)
        begun |= {game["self"]: game["guesses"] for game in reply["games"]}
        page = reply["next"]
    for uri, game in games.items():
        history = [turn_from(turn["submission"], turn) for turn in begun.get(uri, [])]
        game.update(uri=uri, history=history, over=game["attempts"] > 0 and not history)
    return list(games.values())


def play(games: list[Game], batch_uri: str, bot: Bot) -> None:
    """One request carries the next guess of every open game."""
    while games := list(filter(is_open, games)):
        for game in games:  # a guess without a verdict may be stored, so it is sent unchanged
            game["next"] = game.get("next") or list(guess_in(game, bot))
        guesses = [
            {"oracle": g["uri"], "submission": g["next"], "attempt": len(g["history"]) + 1}
            for g in games
        ]
        pause = 0
        for index, result in enumerate(call(batch_uri, {"guesses": guesses})["results"]):
            game = games[index]
            if "error" not in result:
                game["history"].append(turn_from(game.pop("next"), result))
                game["over"] = result["full_match_count"] == game["length"]
            elif result["status"] in (410, 502, 504):  # another server's oracle lied, or is away
                game.update(over=True, left=result["message"])
            elif will_pass(result):
                pause = max(pause, result.get("retry_after", 1))
            else:
                sys.exit(result["message"])
        time.sleep(pause)


def play_one_by_one(games: list[dict[str, Any]], batch_uri: str, bot: Bot) -> None:
    for game in sorted(
        filter(is_open, games), key=lambda g: (g["base"] ** g["length"], board_of(g))
    ):
        for turns in range(len(game["history"])):  # a game that is resumed is new to the bot
            bot(game, game["history"][:turns])
        play([game], batch_uri, bot)


def read_arguments() -> dict[str, Any]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("team_name", nargs="?")
    parser.add_argument("--team", help="the same, for a name like --team=-=Ants=-")
    parser.add_argument("--ranked", action="store_true", help="not practice")
    parser.add_argument("--final", action="store_true", help="wait for the final, and play it")
    parser.add_argument("--version", dest="software_version")
    parser.add_argument("--join-code")
    parser.add_argument("--team-token")
    parser.add_argument("--strategy", metavar="run:COMMAND", help="a program, in any language")
    parser.add_argument("--guess-seconds", type=float, default=5, help="the time for a guess")
    parser.add_argument(
        "--start-seconds", type=float, default=10, help="more for a program's first"
    )
    fields = vars(parser.parse_args())
    fields["team_name"] = fields.pop("team") or fields["team_name"]
    if not (fields["team_name"] or fields["team_token"]):
        parser.error("name your team, or give its --team-token")
    strategy = fields.pop("strategy")
    try:
        command = (strategy or "").removeprefix("run:")
        fields["command"] = shlex.split(
            command.replace("\\", "\\\\") if os.name == "nt" else command
        )
    except ValueError as fault:
        parser.error(f"--strategy: {fault}")
    if strategy and not (strategy.startswith("run:") and fields["command"]):
        parser.error('--strategy should be like "run:java Bot.java"')
    return fields


def main(cleanup: ExitStack) -> None:
    fields = read_arguments()
    contest = call(CONTEST)
    command, limits = (
        fields.pop("command"),
        [fields.pop(f"{x}_seconds") for x in ("guess", "start")],
    )

    running: dict[tuple[int, int, str], RunningBot] = {}

    def program(game: Game, history: list[Turn]) -> list[int]:
        if (key := board_of(game)) not in running:
            running[key] = cleanup.enter_context(closing(RunningBot(game, command, *limits)))
        return running[key](game["base"], game["length"], history)

    bot, boards = program if command else own_function, boards_of(contest)
    side_by_side = rehearse(bot if command else within(limits[0]), boards.values())
    if not side_by_side:
        print("The bot works only one game at a time, so it is played that way, which is slower.")
        print("Any errors above came from trying it on several games at once.")
        cleanup.close()
        running.clear()
    names = [__file__, *(word + ending for word in command for ending in ("", ".class", ".exe"))]
    entry: dict[str, Any] = {}
    try:
        entry = enter(contest, fields, [Path(name) for name in filter(os.path.isfile, names)])
        print("Your team is called", entry["team_name"])
        print("Your games, with coaching (keep this address private):", entry["self"])
        for game in entry["games"]:
            game["sample"] = boards[board_of(game)]["sample"]
        if entry["lateness"]:
            print(entry["lateness"])
        play_entry(contest, entry, bot, side_by_side)
    finally:
        if not entry.get("final"):  # also if the end has cut this run off
            tell_of_final(contest, entry)
    print("The leaderboard:", CONTEST)


def play_entry(contest: dict[str, Any], entry: Any, bot: Bot, side_by_side: bool) -> None:
    games, due = games_of(entry), 0.0

    def with_progress(game: Game, history: list[Turn]) -> list[int]:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 5
            print(f"Playing on {label(game)}. Games to go: {sum(map(is_open, games))}.")
        return bot(game, history)

    if not any(map(is_open, games)):
        is_over = "Nothing was played: this version's entry is over. Another --version plays anew."
        print("The team has played its final already." if entry["final"] else is_over)
        print("Its earlier result:", end=" ")
    elif entry["final"]:
        print("Playing the team's final.")
        tell_of_final(contest, entry)
    (play if side_by_side else play_one_by_one)(games, contest["batch"], with_progress)
    if left := [game["left"] for game in games if "left" in game]:
        print(f"Skipped {len(left)} games, which a ranked run tries again next time. {left[0]}")
    result = call(entry["self"])
    print(f"Solved {result['solved']} of {len(games)} games with {result['guesses']} guesses.")
    if (wait := result["next_entry_seconds"]) is not None and not entry["final"]:
        print("The next ranked entry is allowed", f"in {wait} s." if wait else "now.")


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe lacks most letters
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a program is ended too
    with ExitStack() as stack:
        main(stack)
