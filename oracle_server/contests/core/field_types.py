"""The fields of requests about contests, each with its limits and its checks."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema
from yarl import URL

from contest.competition.names import in_own_order, name_key
from oracle_server.web.fields import OneLine, Paragraphs, RequestModel, Whole, as_number

MAX_GAMES = 10_000
MAX_BOARDS = 100
MAX_FACTORIES = 20
MAX_BANDS = 20
MAX_INTERVAL_SECONDS = 30 * 24 * 60 * 60


def _check_visible(name: str) -> str:
    if not name_key(name):
        raise ValueError("should have a character that can be seen")
    return name


def _check_fits_a_header(token: str) -> str:
    if not (token.isascii() and token.isprintable()) or token != token.strip():
        raise ValueError("should be printable ASCII with no outer spaces, as it goes in a header")
    return token


def _check_factory(text: str) -> str:
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.raw_host:
        raise ValueError("should be a URI like https://oracle.example/neworacle")
    if url.raw_user or url.raw_password:
        raise ValueError("should have no user or password, since everybody can see it")
    return str(url.with_fragment(None))


def _check_email(text: str) -> str:
    if text and "@" not in text:
        raise ValueError("should be an address with an @")
    return text


def check_not_blank(text: str) -> str:
    if not text:
        raise ValueError("should not be blank")
    return text


def _refuse_change(value: object) -> object:
    raise ValueError("cannot change: the contest's commitment binds it")


def _refuse_new_rules(value: object) -> object:
    raise ValueError("cannot change: teams have entered, or may enter, on these terms")


def _refuse_new_limits(value: object) -> object:
    raise ValueError("changes only as all bots are played again: send it to the contest's rejudge")


def _describe_as_a_change(schema: dict[str, Any]) -> None:
    schema["description"] = "A field that is left out stays as it is, and null clears it."
    for field in schema["properties"].values():
        field.pop("default", None)


Name = Annotated[
    str,
    Field(min_length=1, max_length=20),
    OneLine,
    AfterValidator(in_own_order),
    AfterValidator(_check_visible),
]
Title = Annotated[str, Field(max_length=120), OneLine]
Description = Annotated[str, Field(max_length=4_000), Paragraphs]
Label = Annotated[str, Field(max_length=300), OneLine, AfterValidator(_check_visible)]
Secret = Annotated[str, Field(min_length=1, max_length=200), OneLine]
Token = Annotated[str, Field(min_length=16, max_length=200), AfterValidator(_check_fits_a_header)]
Figure = Annotated[float, Field(ge=0, le=10_000, strict=True, allow_inf_nan=False)]
Games = Annotated[int, Whole(1, MAX_GAMES)]
FactoryUri = Annotated[str, Field(max_length=300), OneLine, AfterValidator(_check_factory)]
Factories = Annotated[list[FactoryUri], Field(min_length=1, max_length=MAX_FACTORIES)]

_BlankIsNone = AfterValidator(lambda text: text or None)
Category = Annotated[Annotated[str, Field(max_length=40), OneLine] | None, _BlankIsNone]
ExternalId = Annotated[Annotated[str, Field(max_length=100), OneLine] | None, _BlankIsNone]
Email = Annotated[
    Annotated[str, Field(max_length=254), OneLine, AfterValidator(_check_email)] | None,
    _BlankIsNone,
]
_NoneIsZero = AfterValidator(lambda number: number or 0)
Interval = Annotated[Annotated[int, Whole(0, MAX_INTERVAL_SECONDS)] | None, _NoneIsZero]
FinalSeconds = Annotated[int, Whole(1, MAX_INTERVAL_SECONDS)]
LateDays = Annotated[Annotated[int, Whole(0, 365)] | None, _NoneIsZero]
PerCent = Annotated[Annotated[float, Field(ge=0, le=100, strict=True)] | None, _NoneIsZero]
GuessSeconds = Annotated[float, Field(ge=0.1, le=600, strict=True)]
RunSeconds = Annotated[float, Field(ge=0.1, le=36_000, strict=True)]
PageNumber = Annotated[int, Whole(1, 999_999), BeforeValidator(as_number)]
Settled = Annotated[object, AfterValidator(_refuse_new_rules), SkipJsonSchema()]
ByRejudging = Annotated[object, AfterValidator(_refuse_new_limits), SkipJsonSchema()]
Committed = Annotated[object, AfterValidator(_refuse_change), SkipJsonSchema()]
AS_A_CHANGE = ConfigDict(json_schema_extra=_describe_as_a_change)


class TeamDetails(RequestModel):
    category: Category = None
    external_id: ExternalId = None
    email: Email = None


class GradeBand(RequestModel):
    at_most: Figure
    """The highest score, or else mean, that earns the points."""
    points: Figure
