"""Starting points for the usual events. Whatever a request gives itself wins."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from bots.protocol.contests import Admission
from bots.protocol.hosting import LIMITS
from contest.competition.entry_terms import DecidedBy
from contest.competition.presets import PRESET_GAMES, PresetName
from contest.game.board import Board
from oracle_server.contests.core.editing import new_join_code
from oracle_server.web.fields import Time

_TIME: TypeAdapter[datetime] = TypeAdapter(Time)

_FOR_OTHER_BOARDS = ("boards", "base", "length", "oraclefactories")
_FOR_EACH_BOARD = ("games", "oracle_type", "max_guesses", "generator")


class Preset(NamedTuple):
    """It is scored by skill, and a team's latest entry counts."""

    label: str
    summary: str
    admission: Admission
    entry_interval: timedelta
    lasts: timedelta | None = None
    frozen_for: timedelta = timedelta()
    run_seconds: float = LIMITS.run_seconds
    decided_by: DecidedBy = "entries"


_CLASSIC = Board(6, 4)

PRESETS: dict[PresetName, Preset] = {
    "jam": Preset(
        "Jam",
        "Three hours in one room, with a join code. A final on fresh codes decides.",
        admission="join_code",
        lasts=timedelta(hours=3),
        frozen_for=timedelta(minutes=30),
        entry_interval=timedelta(minutes=2),
        run_seconds=180,
        decided_by="final",
    ),
    "assignment": Preset(
        "Assignment",
        "Two weeks and a roster. You can grant more time until you reveal it.",
        admission="roster",
        lasts=timedelta(weeks=2),
        entry_interval=timedelta(minutes=10),
    ),
    "ladder": Preset(
        "Ladder",
        "No end, and anybody may enter, once an hour.",
        admission="open",
        entry_interval=timedelta(hours=1),
    ),
}


def with_preset(given: dict[str, object]) -> dict[str, object]:
    """The fields of a new contest, filled in from the preset that they name."""
    chosen = next((name for name in PRESETS if name == given.get("preset")), None)
    if chosen is None:
        return given
    preset, games = PRESETS[chosen], PRESET_GAMES[chosen]
    defaults: dict[str, object] = {"codes": "private", "scoring": "skill", "ranked_entry": "latest"}
    defaults["run_seconds"] = preset.run_seconds
    if given.get("ranked_entry") != "first":
        defaults["entry_interval_seconds"] = int(preset.entry_interval.total_seconds())
        defaults["decided_by"] = preset.decided_by
    if len(games) > 1 and all(given.get(name) is None for name in _FOR_OTHER_BOARDS):
        given = _with_boards(games, given)
    elif given.get("boards") is None:
        defaults |= {"base": _CLASSIC.base, "length": _CLASSIC.length}
        if not given.get("oraclefactories") and given.get("codes") != "all":
            defaults["games"] = games[_CLASSIC]
    if not given.get("join_code"):
        defaults["admission"] = preset.admission
        if given.get("admission", preset.admission) == "join_code":
            defaults["join_code"] = new_join_code()
    with suppress(ValidationError):  # the model will name the time that is at fault
        defaults |= _times(preset, given)
    return defaults | given


def _with_boards(games: Mapping[Board, int], given: dict[str, object]) -> dict[str, object]:
    """What is given for a board applies to each of the preset's."""
    for_each = {name: given[name] for name in _FOR_EACH_BOARD if given.get(name) is not None}
    boards = [
        {"base": board.base, "length": board.length, "games": count, **for_each}
        for board, count in games.items()
    ]
    return {**{name: given[name] for name in given.keys() - for_each}, "boards": boards}


def _times(preset: Preset, given: dict[str, object]) -> dict[str, str]:
    if preset.lasts is None:
        return {}
    start = datetime.now(UTC).replace(second=0, microsecond=0)
    if given.get("starts_at") is not None:
        start = _TIME.validate_python(given["starts_at"])
    end = _TIME.validate_python(given["ends_at"]) if "ends_at" in given else start + preset.lasts
    # A short event is frozen for a smaller part of an hour, not from its start.
    frozen_for = max(timedelta(), min(preset.frozen_for, (end - start) / 4))
    return {"freezes_at": (end - frozen_for).isoformat(), "ends_at": end.isoformat()}
