"""Every reason for which a guess is not counted."""

from contest.game.board import Board, InvalidCode
from oracle_server.base.errors import Refusal
from oracle_server.games.model import Closure

_CLOSURES: dict[Closure, str] = {
    "not_started": "The contest has not started yet.",
    "contest_ended": "The contest has ended for your team.",
    "entry_voided": "The organiser has voided this entry.",
    "entry_replaced": "Your team has made a newer ranked entry, which has ended this one.",
    "entry_out_of_guesses": "This entry has used all the guesses that the server allows one entry.",
    "out_of_time": "This game's time has run out.",
}


def unknown_game() -> Refusal:
    return Refusal(404, "unknown_oracle", "There is no oracle at this URI, or it has expired.")


def closed(closure: Closure) -> Refusal:
    return Refusal(409, closure, _CLOSURES[closure])


def attempt_taken(attempt: int, next_attempt: int) -> Refusal:
    return Refusal(
        409,
        "attempt_taken",
        f"attempt {attempt} is stored with a different submission; the next is {next_attempt}.",
    )


def attempt_skipped(attempt: int, next_attempt: int) -> Refusal:
    return Refusal(
        409, "attempt_skipped", f"attempt {attempt} skips ahead; the next is {next_attempt}."
    )


def already_solved() -> Refusal:
    return Refusal(400, "already_solved", "This game is solved and takes no more guesses.")


def out_of_guesses(max_guesses: int) -> Refusal:
    return Refusal(400, "out_of_guesses", f"This game has reached max_guesses ({max_guesses}).")


def does_not_fit(board: Board, fault: InvalidCode) -> Refusal:
    return Refusal(400, "invalid_submission", f"submission {fault} (the board is {board}).")


def contended() -> Refusal:
    return Refusal(
        503,
        "game_busy",
        "Other requests keep changing this game. The guess was not counted; send it again.",
        retry_after=1,
    )


def oracle_busy() -> Refusal:
    return Refusal(
        503,
        "oracle_busy",
        "The oracle has too much to do. The guess was not counted; send it again.",
        retry_after=1,
    )


def too_many_requests(limit: int) -> Refusal:
    return Refusal(
        429,
        "too_many_requests",
        f"{limit:,} of your requests are waiting already. Send fewer at once, or use batches.",
        retry_after=1,
    )
