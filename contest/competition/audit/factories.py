"""Checks why a factory's games were left out of the standings, or kept in."""

from contest.competition.audit.games import turns_of
from contest.competition.audit.record import BoardRecord, Fault, Head
from contest.competition.league import games_count
from contest.competition.plan import BoardPlan, FactoryPlan
from contest.game.board import UNIFORM
from contest.game.notation import InvalidVerdict
from contest.generators.spelling import recipe_from
from contest.oracles.scrutiny import find_lie


def plan_of(board: BoardRecord) -> BoardPlan:
    """Raises `InvalidRecipe`."""
    size = (
        board["base"],
        board["length"],
        board["oracle_type"],
        board["games"],
        board["max_guesses"],
    )
    if factory := board.get("factory"):
        return FactoryPlan(*size, factory=factory["uri"], relayed=factory["relayed"])
    return BoardPlan(
        *size, generator=recipe_from(board["generator"]) if "generator" in board else UNIFORM
    )


def has_lied(board: BoardRecord) -> bool:
    return "factory" in board and board["factory"]["lie"] is not None


def counts(board: BoardRecord) -> bool:
    ruling = board["factory"]["ruling"] if "factory" in board else None
    return games_count(ruling, has_lied=has_lied(board))


def check_factories(head: Head) -> None:
    for number, board in enumerate(head["boards"]):
        if not (factory := board.get("factory")):
            continue
        if factory["ruling"] and not any(act["kind"] == "rule" for act in head["acts"]):
            raise Fault(f"The factory of board {number} has a ruling, but no act made one.")
        if has_lied(board) and not (factory["relayed"] and _proves_a_lie(board)):
            raise Fault(f"The factory of board {number} is said to have lied, with no valid proof.")


def _proves_a_lie(record: BoardRecord) -> bool:
    board = plan_of(record).board
    try:
        history = turns_of(record["factory"]["lie"] or [], board)
        return bool(history and find_lie(board, history))
    except (Fault, InvalidVerdict):
        return False
