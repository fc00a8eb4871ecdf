"""How a client reads a reply, which may come from a server other than ours."""

import json
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, TypeVar, cast

from pydantic import (
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic_core import PydanticUseDefault
from typing_extensions import TypedDict

Model = TypeVar("Model")
_adapter = cache(TypeAdapter)


class UnexpectedReply(Exception):
    def __init__(self, path: tuple[str | int, ...], reason: str) -> None:
        self.path, self.reason = path, reason


def otherwise(default: object) -> tuple[object, ...]:
    """Marks a field that our server always sends. Another may leave it out, or use it otherwise."""

    def validate(value: object, handler: ValidatorFunctionWrapHandler) -> object:
        with suppress(ValidationError):
            return handler(value)
        raise PydanticUseDefault

    return Field(default=default), WrapValidator(validate)


def read_reply(model: type[Model], body: bytes) -> Model:
    """Raises `UnexpectedReply`."""
    try:
        reply: Model = _adapter(cast(Any, model)).validate_python(json.loads(body))
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise UnexpectedReply(fault["loc"], fault["msg"]) from None
    except (ValueError, RecursionError):
        raise UnexpectedReply((), "Invalid JSON") from None
    return reply


class Located(TypedDict):
    """Any reply, of which only its own address matters, if it has one."""

    self: Annotated[str, *otherwise("")]
