"""The trace format, version 1, as pydantic models. They decide what is valid, and give the JSON Schema."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SkipValidation, model_validator

from hcclcheck.base.errors import InputError, KeyMistake
from hcclcheck.base.spelling import near_spelling, squeeze
from hcclcheck.documents.lookalikes import lookalike_hint
from hcclcheck.documents.nodes import Null, describe
from hcclcheck.model.params import Output, Params
from hcclcheck.model.task import MOVES, NO_SLICE, REDUCES, Op, Slice, Task, keys_of
from hcclcheck.readers.native import values as v
from hcclcheck.readers.native.checked import Linked

_MAY_BE_EMPTY = frozenset({"tasks", "streams", "after", "expect", "allow", "inferred", "buffers", "counters", "source"})


def _title(model: type) -> str:
    return model.__name__.removesuffix("Model")


class _Keys(BaseModel):
    """A mapping whose keys may be in any letter case. A key whose value is null counts as left out."""

    model_config = ConfigDict(extra="forbid", defer_build=True, model_title_generator=_title)

    what: ClassVar[str]
    # What people write for a key, where that is no near spelling of it.
    meant: ClassVar[Mapping[str, str]] = {}
    ignored: ClassVar[tuple[str, ...]] = ("x-",)

    @model_validator(mode="before")
    @classmethod
    def _with_plain_keys(cls, node: object) -> dict[str, object]:
        if not isinstance(node, Mapping):
            hint = lookalike_hint(node) if isinstance(node, str) else ""
            raise InputError(f"expected {cls.what}, a mapping of keys to values, but found {describe(node)}{hint}")
        known, plain = _spellings(cls), dict[str, object]()
        for key, value in node.items():
            if not isinstance(key, str):
                raise InputError(f"a key must be text, not {describe(key)}")
            name = known.get(key) or known.get(squeeze(key))
            if name is None:
                if key.startswith(cls.ignored):
                    continue
                raise KeyMistake(f"unknown key '{key[:80]}' in {cls.what}{cls._hint(key)}", key)
            if name in plain:
                raise KeyMistake(f"duplicate key '{key}'; '{name}' is there in another spelling", key)
            if isinstance(value, Null) and not value and name not in _MAY_BE_EMPTY:
                raise KeyMistake(f"the key '{key}' has no value", key)
            plain[name] = value
        return {name: value for name, value in plain.items() if not _is_left_out(name, value)}

    @classmethod
    def _hint(cls, key: str) -> str:
        if squeeze(key) in cls.meant:
            return f"; did you mean '{cls.meant[squeeze(key)]}'?"
        if ":" in key:
            return "; YAML needs a space after a colon"
        known = cls.model_fields
        return lookalike_hint(key) or near_spelling(key, known) or f"; its keys are {', '.join(known)}"


@cache
def _spellings(model: type[_Keys]) -> dict[str, str]:
    return {spelt: name for name in model.model_fields for spelt in (name, squeeze(name))}


def _is_left_out(key: str, value: object) -> bool:
    if key in ("tasks", "streams"):
        return False
    return value is None or (isinstance(value, Null) and key != "notify")


class DataSlice(_Keys):
    """Bytes of one buffer, as HCCL's DataSlice."""

    what = "a slice"
    meant: ClassVar = {"buffer": "type", "length": "size", "len": "size"}

    type: v.Buffer
    offset: v.Number
    size: v.Number

    def as_slice(self) -> Slice:
        return Slice(self.type, self.offset, self.size)


class _SliceForms:
    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> dict[str, Any]:
        parts = list(DataSlice.model_json_schema()["properties"].values())
        as_list = {"type": "array", "prefixItems": parts, "minItems": 3, "maxItems": 3}
        return {"anyOf": [as_list, handler(core_schema)]}


def _as_data_slice(value: object) -> object:
    if isinstance(value, Mapping):
        return value
    return dict(zip(DataSlice.model_fields, v.row(value, "buffer", "offset", "size"), strict=True))


def _distinct_buffers(value: object) -> object:
    if not isinstance(value, Mapping):
        raise InputError(f"expected sizes by name, as in {{ccl: 200MiB}}, found {describe(value)}")
    seen = set()
    for key in value:
        if (name := v.buffer_name(key)) in seen:
            raise InputError(f"duplicate key '{key}'; '{name}' is there in another spelling")
        seen.add(name)
    return value


SliceValue = Annotated[DataSlice, BeforeValidator(_as_data_slice), _SliceForms()]
Matrix = v.ListOf[v.ListOf[v.Number]]


class TaskModel(_Keys):
    """One task. A slice is [buffer, offset, size], in bytes."""

    what = "a task"
    meant: ClassVar = {
        "type": "op",
        "stack": "source",
        "from": "src",
        "to": "dst",
        "destination": "dst",
        "rank": "peer",
    }

    op: v.OpName
    peer: v.Number | None = Field(None, description="The other rank. On a post or wait, none means this rank.")
    notify: v.Label | None = Field(None, description="The name of the notify of a post or wait.")
    src: SliceValue | None = Field(None, description="What is read: on the peer for read and read_reduce.")
    dst: SliceValue | None = Field(None, description="What is written: on the peer for write and write_reduce.")
    reduce: v.Operator | None = Field(None, description="The operator of a reducing task. Default: the case's.")
    dtype: v.Dtype | None = Field(None, description="The data type of a reducing task. Default: the case's.")
    link: v.Link = "sdma"
    source: v.Source = ()
    id: v.Label | None = Field(None, description="A name for `after`, used once in the case.")
    after: v.Labels = Field((), description="Ids of tasks that finish before this one starts.")

    @model_validator(mode="after")
    def _fits_its_op(self) -> "TaskModel":
        needed, refused = keys_of(self.op)
        if "notify" in refused and self.notify in ("null", "~"):
            self.notify = None
        for key in refused:
            if getattr(self, key) is not None:
                raise KeyMistake(f"op {self.op} takes no '{key}'{_other_op(self.op, key)}", key)
        for key in needed:
            if getattr(self, key) is None:
                raise KeyMistake(f"op {self.op} needs the key '{key}'", "op")
        return self

    def as_task(self) -> Task | Linked:
        src, dst = (NO_SLICE if piece is None else piece.as_slice() for piece in (self.src, self.dst))
        dtype = self.dtype if self.op in REDUCES else None
        task = Task(self.op, self.peer, self.notify or "", self.link, src, dst, self.reduce, dtype, self.source)
        return Linked(task, self.id, self.after) if self.model_fields_set & {"id", "after"} else task


def _other_op(op: Op, key: str) -> str:
    if op in MOVES and key == "peer":
        suffix = "_reduce" if op in REDUCES else ""
        return f"; it stays on its rank, so use read{suffix} or write{suffix}"
    if op in MOVES and key == "reduce":
        return f"; use op {'reduce' if op is Op.COPY else f'{op}_reduce'} to reduce"
    return ""


class StreamModel(_Keys):
    """The tasks of one stream of one rank."""

    what = "a stream"
    meant: ClassVar = {"id": "stream", "thread": "stream", "queue": "stream", "ops": "tasks", "steps": "tasks"}

    rank: v.Rank
    stream: v.Number = Field(0, description="0 is the main stream.")
    ordered: v.Flag = Field(True, description="If false, only `after` orders the tasks.")
    name: v.Text | None = Field(None, description="What reports call it, besides its number.")
    beside: v.Flag = Field(False, description="It holds transfers that other streams start, by `after`.")
    core: v.CoreName | None = Field(None, description="It is a core that computes by itself, as in an AIV kernel.")
    # Items are validated one at a time as they are parsed, to save memory.
    tasks: Annotated[SkipValidation[list[TaskModel]], AfterValidator(v.unchecked_list)]


class OutputModel(_Keys):
    """Bytes that must hold the given inputs at the end. Several sources mean their reduction."""

    what = "an output"

    rank: v.Number
    dst: SliceValue
    sources: v.ListOf[Annotated[tuple[v.Number, v.Number], v.row_of("rank", "input offset")]]


class IncidentModel(_Keys):
    """A fault that was seen while a C++ operator was recorded."""

    what = "an incident"

    code: v.IncidentCode
    message: v.Text
    ranks: v.ListOf[v.Number] = ()
    source: v.Source = ()
    notes: v.ListOf[v.Text] = ()
    stops: v.Flag = Field(True, description="The recording ended there, so the tasks are not judged.")
    tasks: v.ListOf[Annotated[tuple[v.Number, v.Number, v.Number], v.row_of("rank", "stream", "index")]] = Field(
        (), description="[rank, stream, index] of the tasks that show it."
    )


class DoubtModel(_Keys):
    """Why the case cannot pass, though all its tasks can be judged."""

    what = "a doubt"

    reason: v.Text
    notes: v.ListOf[v.Text] = ()
    source: v.Source = ()


class DieModel(_Keys):
    """The CCU resources that the kernels of one die take."""

    what = "a die"

    rank: v.Number
    die: v.Number
    variables: v.Number
    addresses: v.Number
    events: v.Number
    buffers: v.Number
    loops: v.Number
    kernels: v.Number
    largest_transfer: v.Number = 0


class NeedModel(_Keys):
    """The most that a rank takes of something that a device limits, where the tasks do not show it."""

    what = "a need"

    limit: v.NeededLimit
    rank: v.Number
    amount: v.Number
    source: v.Source = ()


class ParamsModel(_Keys):
    what = "the parameters"
    meant: ClassVar = {
        "op": "collective", "type": "dtype", "datatype": "dtype", "operator": "reduce", "reduceop": "reduce",
        "size": "count", "worldsize": "ranks", "ranksize": "ranks", "ignore": "allow", "cclsize": "buffers",
    }  # fmt: skip

    collective: v.CollectiveName | None = Field(None, description="Inferred if left out.")
    ranks: v.RankCount | None = Field(None, description="Default: from `topology`, or else from the streams.")
    topology: v.TopologyValue = Field(None, description="2x2x8, 2x8, 8+4, or pods of servers of device ids.")
    count: v.Number | None = Field(None, description="Elements in one block. Inferred if left out.")
    dtype: v.Dtype | None = Field(None, description="Default: fp32.")
    reduce: v.Operator | None = Field(None, description="Default: sum.")
    root: v.Number | None = Field(None, description="Default: 0.")
    counts: v.ListOf[v.Number] | None = Field(None, description="allgatherv, reducescatterv: elements for each rank.")
    displs: v.ListOf[v.Number] | None = Field(None, description="Where each of `counts` starts. Default: packed.")
    send_counts: Matrix | None = Field(
        None, description="alltoallv: row r, column p is what r sends to p, in elements."
    )
    send_displs: Matrix | None = Field(None, description="Where that starts in r's input. Default: packed.")
    recv_displs: Matrix | None = Field(None, description="Where p's part starts in r's output. Default: packed.")
    pairs: v.ListOf[Annotated[tuple[v.Number, v.Number], v.row_of("sender", "receiver")]] | None = Field(
        None, description="sendrecv: [sender, receiver] pairs."
    )
    in_place: v.Flag | None = Field(None, description="The smaller of input and output lies inside the larger.")
    buffers: Annotated[dict[v.Buffer, v.Number], BeforeValidator(_distinct_buffers)] | None = Field(
        None, description="Sizes in bytes, the same on each rank."
    )
    outputs: v.ListOf[OutputModel] | None = Field(None, description="custom: the required result.")
    counters: v.Labels | None = Field(None, description="Names of notifies that count their posts.")
    expect: v.Words[v.Code] | None = Field(None, description="Codes that the case must give in order to pass.")
    allow: v.Words[v.Code] | None = Field(None, description="Codes that are not reported for this case.")
    incomplete: v.Reason = Field(None, description="Why tasks are known to be missing or opaque.")

    def as_params(self) -> Params:
        stated = {key: value for key in ParamsModel.model_fields if (value := getattr(self, key)) is not None}
        if self.outputs is not None:
            stated["outputs"] = tuple(Output(row.rank, row.dst.as_slice(), row.sources) for row in self.outputs)
        return Params(**stated)


class CaseModel(ParamsModel):
    """One call of a collective: its parameters and its tasks."""

    what = "a case"
    meant: ClassVar = {**ParamsModel.meant, "tasks": "streams", "threads": "streams", "queues": "streams"}
    ignored = ("x-", "$schema")

    version: v.Version = 1
    name: v.Text | None = Field(None, description="Default: the file's name without its extensions.")
    inferred: v.Words[v.ParameterName] = Field((), description="Parameters whose values here are only guesses.")
    confirmed: v.Flag = Field(False, description="The log's own checker agreed with the inferred parameters.")
    doubts: v.ListOf[DoubtModel] = Field((), description="Why the case cannot pass, such as a test that failed.")
    order_complete: v.Flag = Field(False, description="With `incomplete`: what is missing orders none of these tasks.")
    maybe_incomplete: v.Reason = Field(None, description="Why tasks may be missing, though none is known to be.")
    ambiguous_notifies: v.ListOf[
        Annotated[tuple[v.Number, v.Number, v.Label], v.row_of("poster", "waiter", "notify")]
    ] = Field((), description="[posting rank, waiting rank, notify] that may each stand for several notifies.")
    isolated: v.Flag = Field(False, description="The run time keeps this call apart from the calls around it.")
    fenced: v.Flag = Field(False, description="An RDMA write is taken to end on its stream, so no `in-flight`.")
    runtime_buffers: v.Words[v.Buffer] = Field((), description="Buffers that stand for the run time.")
    runtime_notifies: v.Flag = Field(False, description="All notifies stand for the run time.")
    incidents: v.ListOf[IncidentModel] = Field((), description="Faults that were seen while an operator was recorded.")
    ccu: v.ListOf[DieModel] = Field((), description="The CCU resources of each die, which `cost` shows.")
    needs: v.ListOf[NeedModel] = Field((), description="What `--limits` bounds and the tasks do not show.")
    turns: v.ListOf[
        Annotated[tuple[v.Number, v.Number, v.Number, v.Number], v.row_of("rank", "stream", "index", "turns")]
    ] = Field((), description="[rank, stream, index, turns] for the tasks of folded CCU loops, which `cost` reads.")
    streams: Annotated[SkipValidation[list[StreamModel]], AfterValidator(v.unchecked_list)]
