"""What a contest asks each entry to play."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from contest.game.board import UNIFORM, Board
from contest.generators.built_in import Generator, name_of, recipe_of
from contest.generators.recipe import Recipe
from contest.generators.spelling import as_json, generator_from
from contest.oracles.interface import OracleType

CodeSharing: TypeAlias = Literal["shared", "private", "all"]
"""The same drawn codes for every team, fresh ones for each entry, or each code of the board."""


@dataclass(frozen=True, slots=True)
class BoardPlan:
    """Some games on one board. A contest has one or more of these."""

    base: int
    length: int
    oracle_type: OracleType
    games: int
    max_guesses: int
    generator: Generator = field(default=UNIFORM, kw_only=True)

    @property
    def board(self) -> Board:
        return Board(self.base, self.length, name_of(self.generator))

    @property
    def recipe(self) -> Recipe:
        return recipe_of(self.generator, self.board)

    @property
    def is_relayed(self) -> bool:
        """Whether another server answers these games, so that there is nothing to deal."""
        return False

    @property
    def is_our_fair(self) -> bool:
        return self.oracle_type == "fair" and not self.is_relayed

    def as_json(self, *, with_secrets: bool) -> dict[str, Any]:
        return asdict(self) | {"generator": as_json(self.generator, with_secrets=with_secrets)}


@dataclass(frozen=True, slots=True)
class FactoryPlan(BoardPlan):
    """The games on one factory, in a contest that ranks oracles too."""

    factory: str
    relayed: bool
    """False for the contest's own server."""

    @property
    def is_relayed(self) -> bool:
        return self.relayed


def plan_from(stored: dict[str, Any]) -> BoardPlan:
    """The inverse of `as_json`, with its secrets."""
    fields: dict[str, Any] = stored | {
        "generator": generator_from(stored.get("generator", UNIFORM))
    }
    return FactoryPlan(**fields) if "factory" in fields else BoardPlan(**fields)
