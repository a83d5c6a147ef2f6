"""The JSON Schema of the trace format, made from the models."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from hcclcheck.model.task import Op, keys_of
from hcclcheck.readers.native.models import CaseModel


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().default_schema(schema)
        return {key: value for key, value in made.items() if key != "default" or value not in (None, [])}


def trace_schema() -> dict[str, Any]:
    case = CaseModel.model_json_schema(schema_generator=_ForEditors)
    definitions = {"Case": case, **case.pop("$defs")}
    for definition in definitions.values():
        definition["patternProperties"] = {"^x-": {}}
    case["properties"]["$schema"] = {"type": "string"}
    definitions["TaskModel"]["allOf"] = [_keys_by_op(op) for op in Op]
    one_case = {"$ref": "#/$defs/Case"}
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "hcclcheck trace, version 1",
        "anyOf": [one_case, {"type": "array", "items": one_case}],
        "$defs": definitions,
    }


def _keys_by_op(op: Op) -> dict[str, Any]:
    needed, refused = keys_of(op)
    return {
        "if": {"properties": {"op": {"const": op.value}}, "required": ["op"]},
        "then": {"required": list(needed), "properties": {key: {"type": "null"} for key in refused}},
    }
