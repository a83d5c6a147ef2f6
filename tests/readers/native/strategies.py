"""Traces with awkward names, and damage to their text."""

from hypothesis import strategies as st

from hcclcheck.model.params import Output, Params
from hcclcheck.model.stack import Frame
from hcclcheck.model.task import MOVES, READS, REDUCES, WRITES, Op, Slice, Stream, Task, TaskId
from hcclcheck.model.topology import Topology
from hcclcheck.model.trace import NotifyKey, Trace

numbers = st.sampled_from([0, 1, 8, 4096, 2**64 - 1])
labels = st.sampled_from(
    ["a", "ready", "on", "No", "null", "~", "010", "7", "1e3", "e3", "0x10", "", "a b", "a: b", "x#y", " #", "}]",
     "{", "[", '"', "'", "\\", "*a", "a,b", "就绪", "😀", "\n---\n", "\t", "\x85", "\u2028", "\xa0", "\x1b[0m",
     "\ufeff", "<<"]
)  # fmt: skip
names = labels.filter(lambda name: name and name == name.strip())
slices = st.builds(Slice, st.sampled_from(["input", "output", "ccl", "on", "null", "tmp_1", "暂存"]), numbers, numbers)
stacks = st.sampled_from(
    [(), (), (Frame("a.cc", 3),), (Frame("我的 op/a, b.cc", 27, "ns::Push<int, 2>"), Frame("C:\\x.py", 1, "<lambda>"))]
)


@st.composite
def tasks(draw):
    op, link = draw(st.sampled_from(Op)), draw(st.sampled_from(["sdma", "sdma", "rdma"]))
    if op is Op.NOP:
        return Task(op)
    if op is Op.ZERO:
        return Task(op, dst=draw(slices), source=draw(stacks))
    if op not in MOVES:
        return Task(op, draw(st.none() | numbers), draw(st.just("ready") | labels), link, source=draw(stacks))
    how = draw(st.sampled_from([(None, None), ("max", None), ("sum", "bfp16")])) if op in REDUCES else ()
    return Task(op, draw(numbers) if op in READS | WRITES else None, "", link, draw(slices), draw(slices), *how)


_RESULTS = [
    {},
    {"collective": "reduce", "count": 3, "root": 1, "reduce": "min", "topology": Topology.parse("1+1")},
    {"collective": "allgatherv", "counts": (1, 2), "displs": (4, 0), "topology": Topology.parse([[[3, 5]]])},
    {"collective": "alltoallv", "send_counts": ((1, 2), (3, 4)), "recv_displs": ((9, 0), (0, 9)), "in_place": True},
    {
        "collective": "sendrecv",
        "count": 0,
        "pairs": ((0, 1),),
        "expect": ("race",),
        "allow": ("input-modified",),
        "counters": ("on", "7"),
    },
    {
        "collective": "custom",
        "buffers": {"input": 8, "output": 64, "on": 1},
        "outputs": tuple(Output(0, Slice("output", 8 * part, 8), ((0, 0), (1, 0))) for part in range(4)),
    },
]


@st.composite
def traces(draw):
    places = draw(st.lists(st.tuples(st.integers(0, 1), numbers), max_size=3, unique=True))
    streams = [
        Stream(
            *place,
            draw(st.lists(tasks(), max_size=4)),
            ordered=draw(st.booleans()),
            name=draw(st.just("") | names),
            beside=draw(st.booleans()),
        )
        for place in places
    ]
    ids = [TaskId(stream.rank, stream.id, position) for stream in streams for position in range(len(stream.tasks))]
    reason = st.none() | names.filter(lambda text: text != "No")
    keys = {"ranks": 2, "dtype": "int8", "reduce": "sum", "root": 0, "incomplete": draw(reason)}
    return Trace(
        draw(names),
        Params(**keys | draw(st.sampled_from(_RESULTS))),
        streams,
        edges=draw(st.lists(st.tuples(st.sampled_from(ids), st.sampled_from(ids)), max_size=3)) if ids else [],
        inferred=draw(st.sampled_from([(), ("count", "dtype")])),
        order_complete=keys["incomplete"] is not None and draw(st.booleans()),
        maybe_incomplete=draw(reason),
        ambiguous_notifies=frozenset(draw(st.lists(st.builds(NotifyKey, numbers, numbers, labels), max_size=1))),
        isolated=draw(st.booleans()),
    )


_SPLINTERS = [
    *"{}[],:-#\"'\\&*!|>?%@ \t\n0", "\n  ", "\n      - ", "\n---\n", ": ", ", ", " #", "null", "true", "-1", "1e999",
    "&a ", "*a", "<<: ", "tasks:", "streams:", "op: nop", '"id": "a", ', "id: a, ", "//", "/*", "\\ud800", "\\x",
    "010", "!!str ", "\x00", "\x85", "\ufffd", "²", "٣", "9" * 30, "9" * 5000, "[]", "{}",
]  # fmt: skip


def damaged(text, random):
    for _ in range(random.choice([1, 1, 2, 3])):
        start = random.randrange(len(text) + 1)
        end = start + random.choice([0, 0, 1, 1, 2, 5, 40])
        copied = random.randrange(len(text) + 1)
        middle = random.choice(["", text[copied : copied + 30], *random.choices(_SPLINTERS, k=4)])
        text = text[:start] + middle + text[end:]
    return text
