"""Derives every code, evil seed and order of a contest from its secret and each entry's salt.

Contests in progress and published audits depend on these derivations: they can never change.
"""

import hashlib
import hmac
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from contest.competition.plan import BoardPlan, CodeSharing, FactoryPlan
from contest.game.board import Code
from contest.generators.recipe import DRAWN_BYTES, SAMPLE_SIZE

SECRET_BYTES = 32
SEED_BYTES = 16
SALT_BYTES = 16


class DealtGame(NamedTuple):
    board_number: int
    code: Code | None = None
    """For a fair oracle."""
    seed: bytes | None = None
    """For an evil oracle."""


@dataclass(frozen=True, slots=True)
class Dealer:
    secret: bytes
    boards: tuple[BoardPlan, ...]
    codes: CodeSharing

    @property
    def commitment(self) -> str:
        """A hash that binds the organiser to the secret and the boards, and reveals neither."""
        lines = [self.secret.hex(), self.codes]
        for plan in self.boards:
            line = f"{plan.base} {plan.length} {plan.oracle_type} {plan.games} {plan.max_guesses}"
            if isinstance(plan, FactoryPlan):
                line += f" {'relayed' if plan.relayed else 'own'} {plan.factory}"
            lines += [line, *([] if plan.recipe.is_uniform else plan.recipe.lines)]
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def deal(self, entry_number: int, salt: bytes | None, *, fresh: bool) -> Sequence[DealtGame]:
        """An entry's games in its own order: on the contest's codes, or on `fresh` ones."""
        entry = f"{entry_number}-{salt.hex()}" if salt else str(entry_number)
        owner = entry if fresh else "shared"
        games = [
            (board_number, game_number)
            for board_number, plan in enumerate(self.boards)
            for game_number in range(plan.games)
        ]
        games.sort(key=lambda game: _derive(self.secret, f"order/{entry}/{game[0]}/{game[1]}"))
        return [self._game(owner, *game) for game in games]

    def sample(self, board_number: int) -> tuple[Code, ...]:
        """Public, and no more like any dealt code than one dealt code is like another."""
        return _sample(self.secret, self.boards[board_number], board_number)

    def _game(self, owner: str, board_number: int, game_number: int) -> DealtGame:
        plan = self.boards[board_number]
        board = plan.board
        if plan.is_relayed:
            return DealtGame(board_number)
        if self.codes == "all" and owner == "shared":
            return DealtGame(board_number, code=board.code_at(game_number))
        drawn = _derive(self.secret, f"game/{owner}/{board_number}/{game_number}")
        match plan.oracle_type:
            case "fair" if not plan.recipe.is_uniform:
                return DealtGame(board_number, code=_by_recipe(plan, drawn))
            case "fair":
                # 512 bits against at most 266 leave no bias that anybody could measure.
                index = int.from_bytes(drawn) % board.size
                return DealtGame(board_number, code=board.code_at(index))
            case "evil":
                return DealtGame(board_number, seed=drawn[:SEED_BYTES])
            case "nice":
                return DealtGame(board_number)


def _derive(secret: bytes, label: str) -> bytes:
    return hmac.digest(secret, label.encode(), "sha512")


@lru_cache(128)  # every run of a bot asks for them all
def _sample(secret: bytes, plan: BoardPlan, board_number: int) -> tuple[Code, ...]:
    labels = (f"sample/{board_number}/{number}" for number in range(SAMPLE_SIZE))
    return tuple(_by_recipe(plan, _derive(secret, label)) for label in labels)


def _by_recipe(plan: BoardPlan, drawn: bytes) -> Code:
    number = int.from_bytes(hashlib.shake_256(drawn).digest(DRAWN_BYTES))
    return plan.recipe.code_from(number, plan.board)
