"""Runs the models on nodes, and words their first complaint with its key and line."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from hcclcheck.base.errors import InputError
from hcclcheck.documents.nodes import Map, Null, line_at
from hcclcheck.documents.version import parse_version
from hcclcheck.model.params import Output
from hcclcheck.model.task import NO_SLICE, REDUCES, Task
from hcclcheck.readers.native.checked import Linked
from hcclcheck.readers.native.models import CaseModel, KeyMistake, ParamsModel, StreamModel, TaskModel, as_slice

Model = TypeVar("Model", bound=BaseModel)


def validate_task(node: object) -> Task | Linked:
    model = _validate(TaskModel, node)
    src, dst = (NO_SLICE if piece is None else as_slice(piece) for piece in (model.src, model.dst))
    dtype = model.dtype if model.op in REDUCES else None
    task = Task(
        op=model.op,
        peer=model.peer,
        notify=model.notify or "",
        link=model.link,
        src=src,
        dst=dst,
        reduce=model.reduce,
        dtype=dtype,
        source=model.source,
    )
    return Linked(task, model.id, model.after) if model.model_fields_set & {"id", "after"} else task


def validate_stream(node: object) -> dict[str, Any]:
    return _stated(_validate(StreamModel, node))


def validate_params(node: object) -> dict[str, Any]:
    return _stated(_validate(ParamsModel, node))


def validate_case(node: object) -> dict[str, Any]:
    """The keys that a case states, in their plain form. Its streams are not looked into."""
    # First, since a later version explains every other complaint.
    if isinstance(node, Map) and node.get("version") and not isinstance(node["version"], Null):
        try:
            parse_version(node["version"])
        except InputError as error:
            raise InputError(f"version: {error.message}", line=node.line_of("version")) from None
    return _stated(_validate(CaseModel, node))


def _stated(model: BaseModel) -> dict[str, Any]:
    keys = {key: value for key in model.model_fields_set if (value := getattr(model, key)) is not None}
    if "outputs" in keys:
        keys["outputs"] = tuple(Output(output.rank, as_slice(output.dst), output.sources) for output in keys["outputs"])
    # Their fields are in the order of the trace's own tuples.
    for key in keys.keys() & {"doubts", "incidents", "ccu", "needs"}:
        keys[key] = [tuple(dict(entry).values()) for entry in keys[key]]
    return keys


def _validate(model: type[Model], node: object) -> Model:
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
