"""Small logs in both dialects of the analyzer."""

from hcclcheck import build_trace
from tests.support import log_text

LINK = "link=link prototyp=LinkProtoStub::SDMA"
RING_FLAGS = ("--collective", "allreduce", "--ranks", 3, "--count", 6, "--dtype", "fp32", "--reduce", "sum")


def ring_log():
    return log_text(build_trace("ring", "allreduce", ranks=3, count=6))


def piece(buffer, offset, size):
    return f"DataSlice[BufferType::{buffer}, offset={offset}, size={size}]"


def signal(kind, peer, notify, tag="TxAck"):
    return f"{kind}[remoteRank={peer}, {LINK}, notifyType=NotifyTypeStub::{notify}, originated tag={tag}]"


def hcomm_log(name, ranks):
    """`ranks` has, for each rank, a list of streams, each a list of task texts."""
    lines = [f"[ RUN      ] {name}"]
    for rank, streams in enumerate(ranks):
        lines += ["=" * 55, f"rank id is {rank}"]
        for number, tasks in enumerate(streams):
            lines += ["-" * 55, f"stream/queue id is {number}"]
            lines += (f"[rankId:{rank}, queueId:{number}, index:{at}] {task}" for at, task in enumerate(tasks))
    return "\n".join([*lines, f"[       OK ] {name} (1 ms)", ""])


def hcomm_allreduce(dtype=4):
    """Each of two ranks adds the other's 16 bytes to its own."""
    own, shared, result = piece("INPUT", 0, 16), piece("INPUT_CCL", 0, 16), piece("OUTPUT", 0, 16)

    def tasks(peer):
        return [
            f"LocalCopy[srcSlice={own}, dstSlice={shared}]",
            f"LocalCopy[srcSlice={own}, dstSlice={result}]",
            signal("Post", peer, "READY"),
            signal("Wait", peer, "READY", "RxAck"),
            f"ReadReduce[remoteRank={peer}, {LINK}, dataType={dtype}, reduceOp=0, "
            f"localSlice={result}, remoteSlice={shared}]",
            signal("Post", peer, "FIN"),
            signal("Wait", peer, "FIN"),
        ]

    return hcomm_log("AllReduceTest.pair", [[tasks(1), []], [tasks(0), []]])
