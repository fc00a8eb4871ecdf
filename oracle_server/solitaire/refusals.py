"""Why a solitaire request is refused, in this protocol's statuses and words."""

from contest.game.board import MAX_GUESSES
from oracle_server.base.errors import Refusal

# The engine words its refusals for the oracle protocol.
_REWORDED = {
    "unknown_oracle": (404, "There is no game with this id, or it has expired."),
    "already_solved": (409, "This game is solved and takes no more guesses."),
    "out_of_guesses": (409, f"This game has had its {MAX_GUESSES:,} guesses and takes no more."),
    "attempt_taken": (409, "This game has moved on in another window. The guess was not counted."),
    "database_away": (503, "The database is not answering. Try again shortly."),
}


def reworded(refusal: Refusal) -> Refusal:
    if refusal.error not in _REWORDED:
        return refusal
    status, message = _REWORDED[refusal.error]
    return Refusal(status, refusal.error, message, retry_after=refusal.retry_after)


def unknown_guess() -> Refusal:
    return Refusal(404, "unknown_guess", "This game has no guess with this id.")


def not_json() -> Refusal:
    return Refusal(415, "not_json", "The Content-Type header should be application/json.")


def json_unwanted() -> Refusal:
    return Refusal(406, "json_unwanted", "The Accept header should allow application/json.")


def not_over() -> Refusal:
    return Refusal(409, "game_not_over", "The replay opens once the game is over.")
