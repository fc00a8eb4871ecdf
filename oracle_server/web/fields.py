"""Types for the fields of requests."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import core_schema

from oracle_server.base.errors import Fault

SHOWN = "shown_"
"""Begins the name of a field that tells what another one held when its page was made."""


@dataclass(frozen=True)
class Whole:
    """Marks an int that takes 4 and 4.0, but not true, "4" or 4.5."""

    least: int | None = None
    most: int | None = None

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        # Chained in pydantic's core, since a batch has too many digits for a Python validator.
        steps: list[core_schema.CoreSchema] = [
            core_schema.float_schema(strict=True),
            core_schema.int_schema(ge=self.least, le=self.most),
        ]
        limits = {name: limit for name, limit in vars(self).items() if limit is not None}
        return core_schema.custom_error_schema(
            core_schema.chain_schema(steps),
            " ".join(["whole", *limits]),
            custom_error_message="",
            custom_error_context=limits,
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, object]:
        described = {"type": "integer", "minimum": self.least, "maximum": self.most}
        return {key: value for key, value in described.items() if value is not None}


class RequestModel(BaseModel):
    """The docstring below each field describes it in the API's reference."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    def faults(self) -> Iterable[Fault]:
        """Against the rules that span several fields."""
        return ()


class NullMeansDefault(RequestModel):
    """Clients in Java and Go send null for every field that they leave unset."""

    @model_validator(mode="before")
    @classmethod
    def _before_the_fields(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        unset = {
            name
            for name, field in cls.model_fields.items()
            if given.get(name) is None and not field.is_required()
        }
        return cls._completed({name: given[name] for name in given if name not in unset})

    @classmethod
    def _completed(cls, given: dict[str, object]) -> dict[str, object]:
        """A model may fill in fields here, once the nulls are gone."""
        return given


def _refuse_controls(text: str, allowed: str = "") -> str:
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") and character not in allowed:
            raise ValueError(f"should have no control characters, but has U+{ord(character):04X}")
    return text


def _tidy_line(text: object) -> object:
    if not isinstance(text, str):
        return text
    return unicodedata.normalize("NFC", _refuse_controls(text)).strip()


def _tidy_paragraphs(text: str) -> str:
    return _refuse_controls(text.replace("\r\n", "\n").replace("\r", "\n"), "\n\t").strip()


def _parse_time(text: object) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip().upper() if isinstance(text, str) else "")
    except ValueError:
        raise ValueError("should be an ISO 8601 time, like 2030-05-17T14:00:00+02:00") from None
    if time.tzinfo is None:
        raise ValueError("should end with its offset from UTC, like +02:00 or Z")
    if not 1970 <= time.year <= 9000:
        raise ValueError("should lie in the years 1970 to 9000")
    return time


OneLine = BeforeValidator(_tidy_line)
"""Marks a str that is trimmed and composed. Put it after the limits that then apply."""

Paragraphs = AfterValidator(_tidy_paragraphs)
Time = Annotated[datetime, BeforeValidator(_parse_time)]
Flag = Annotated[bool, Field(strict=True)]


def as_number(text: str) -> int | str:
    """Anything else stays text, for a model to refuse."""
    digits = text.strip().removeprefix("-")
    return int(text.strip()) if digits.isdecimal() and len(digits) <= 18 else text
