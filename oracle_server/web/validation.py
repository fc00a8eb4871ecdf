"""From parsed input to a model, or to the faults that keep it from being one."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from oracle_server.base.errors import Fault, Refusal, refuse_if_any
from oracle_server.web.fields import RequestModel

Model = TypeVar("Model")

# By the type of pydantic's error, whose context gives the values.
_WORDS = {
    "missing": "is required",
    "whole": "should be a whole number",
    "whole least": "should be a whole number from {least:,}",
    "whole least most": "should be a whole number from {least:,} to {most:,}",
    "dict_type": "should be a JSON object",
    "model_type": "should be a JSON object",
    "list_type": "should be a valid array",
    "string_type": "should be a valid string",
    "string_unicode": "should be a valid string, without half of a surrogate pair",
    "bool_type": "should be a valid boolean",
    "bool_parsing": "should be a valid boolean",
    "int_parsing": "should be a valid integer",
    "float_type": "should be a valid number",
    "finite_number": "should be a finite number",
    "literal_error": "should be {expected}",
    "greater_than_equal": "should be greater than or equal to {ge:g}",
    "less_than_equal": "should be less than or equal to {le:g}",
    "too_long": "should have at most {max_length:,} items",
    "too_short": "should not be empty",
    "string_too_long": "should have at most {max_length} characters",
    "string_too_short": "should have at least {min_length} characters",
    "string_pattern_mismatch": "should match pattern '{pattern}'",
}


adapter_for: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def validated(model: type[Model], content: object, *, context: object = None) -> Model:
    """Raises a `Refusal`, which never quotes the input, since that may hold secrets."""
    try:
        parsed: Model = adapter_for(model).validator.validate_python(content, context=context)
    except ValidationError as error:
        raise Refusal(400, "invalid_field", *faults_in(error)) from None
    if isinstance(parsed, RequestModel):
        refuse_if_any(parsed.faults())
    return parsed


def faults_in(error: ValidationError) -> list[Fault]:
    return list(map(_fault, error.errors(include_url=False, include_input=False)))


def _fault(found: ErrorDetails) -> Fault:
    subject, values = "{field}" if found["loc"] else "The body", found.get("ctx", {})
    if words := _WORDS.get("too_short" if values.get("min_length") == 1 else found["type"]):
        return Fault(found["loc"], f"{subject} {words}.", **values)
    # Our own validators give the rest of the sentence.
    reason = str(values.get("error", found["msg"]))
    return Fault(found["loc"], subject + " {reason}.", reason=reason)
