"""Runs the models on nodes, and words their first complaint with its key and line."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from hcclcheck.base.errors import InputError, KeyMistake
from hcclcheck.documents.nodes import line_at

Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], node: object) -> Model:
    try:
        return model.model_validate(node)
    except UnicodeError:
        raise InputError("a \\u escape here is only half of a character", line=line_at(node, ())) from None
    except ValidationError as error:
        complaint = error.errors(include_url=False, include_input=False)[0]
    path, cause = list(complaint["loc"]), complaint.get("ctx", {}).get("error")
    message = cause.message if isinstance(cause, InputError) else complaint["msg"]
    if complaint["type"] == "missing":
        message = f"the key '{path.pop()}' is missing"
    line = line_at(node, [*path, cause.key] if isinstance(cause, KeyMistake) else path)
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in path).removeprefix(".")
    raise InputError(f"{place}: {message}" if place else message, line=line)
