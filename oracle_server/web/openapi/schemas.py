"""JSON Schemas of the wire models, with each field's docstring as its description."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode
from pydantic_core import core_schema
from typing_extensions import is_typeddict

Json: TypeAlias = dict[str, Any]
Use: TypeAlias = tuple[Any, JsonSchemaMode]
"""A type, as it is read from a request ("validation") or written to a reply ("serialization")."""

REFERENCE = "#/components/schemas/"


def schemas_of(uses: Iterable[Use]) -> tuple[dict[Use, Json], dict[str, Json]]:
    """A schema for each use, and by name those to which they refer."""
    schemas, shared = TypeAdapter.json_schemas(
        [(kind, mode, _with_docstrings(kind)) for kind, mode in dict.fromkeys(uses)],
        ref_template=REFERENCE + "{model}",
        schema_generator=_Generator,
    )
    return {use: schema["items"] for use, schema in schemas.items()}, shared.get("$defs", {})


@cache
def _with_docstrings(kind: Any) -> TypeAdapter[Any]:
    """For a list of `kind`, since a TypedDict takes its configuration from what holds it."""
    return TypeAdapter(list[kind], config=ConfigDict(use_attribute_docstrings=True))


class _Generator(GenerateJsonSchema):
    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> Json:
        described = super().typed_dict_schema(schema)
        if self.mode == "serialization":  # a default is only for other servers' replies
            described["required"] = [
                n for n in schema["fields"] if n in schema["cls"].__required_keys__
            ]
        # Pydantic reads a TypedDict's own docstrings, and not those of the fields that it inherits.
        for base in filter(is_typeddict, vars(schema["cls"]).get("__orig_bases__", ())):
            inherited = schemas_of([(base, "serialization")])[1][base.__name__]
            for name, field in inherited["properties"].items():
                if "description" in field:
                    described["properties"][name].setdefault("description", field["description"])
        return described

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Json:
        if self.mode == "serialization" or schema.get("default") in (None, ""):  # "left out"
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def normalize_name(self, name: str) -> str:
        """Where two features have a model of one name, each is called after its feature."""
        if found := re.fullmatch(r"oracle_server\.(?:\w+\.)*(\w+)\.\w+\.(\w+)", name):
            return found[1].title() + found[2]
        return super().normalize_name(name)

    def sort(self, value: Json, parent_key: str | None = None) -> Json:
        return value
