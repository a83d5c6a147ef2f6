"""hccl 8.5.0, device ids that do not ascend, the Ascend 950 analyzer, and reduces that leave no task."""

import re

import pytest

from hcclcheck import build_trace
from tests.readers.foreign import vm_files
from tests.readers.logs.dialects import RING_FLAGS, hcomm_log, piece, ring_log, signal
from tests.support import log_text, verdict

PASSED = ("passed", set())
NOT_SURE = ("inconclusive", {"incomplete-trace"})


def as_8_5(text):
    text = re.sub(r"notifyId=(\d+)", lambda it: f"notifyId={int(it[1]) // 8192 * 64 + int(it[1]) % 8192}", text)
    return text.replace("]:[", "] : [").replace("[LocalReduce] : [", "LocalReduce[")


def printed_as(text, order):
    """The dump of true rank `order[n]` stands under the number n."""
    head, *dumps = re.split(r"(?m)^(?==+\nrankId is)", text[: text.rindex("[       OK ]")])
    moved = (re.sub(r"(rankId is : |rankIdx:)\d+", rf"\g<1>{at}", dumps[rank]) for at, rank in enumerate(order))
    return head + "".join(moved) + text[text.rindex("[       OK ]") :]


def test_8_5_puts_spaces_round_the_colon(one_case):
    assert verdict(one_case(as_8_5(ring_log()), *RING_FLAGS)) == PASSED


@pytest.mark.parametrize("dialect", [str, as_8_5])
@pytest.mark.parametrize("order", [(1, 0, 2), (2, 0, 1)])
def test_ranks_printed_by_device_id_get_their_true_numbers(one_case, dialect, order):
    text = dialect(printed_as(log_text(build_trace("ring", "allgather", ranks=3, count=2)), order))
    assert verdict(one_case(text)) == PASSED
    assert one_case(text.replace("OUTPUT, offset=0x0", "OUTPUT, offset=0x4", 1))["status"] == "failed"


def log_950(queues):
    """Two ranks that shake hands, and then copy on queue 1 what queue 0 has staged."""
    own, staged, result = piece("INPUT", 0, 8), piece("SCRATCH", 0, 8), piece("OUTPUT", 0, 8)
    post, wait = "LocalPostTo[topicId=0]", "LocalWaitFrom[topicId=0]"

    def streams(peer):
        hello = [signal("Post", peer, "READY", "InsPostReady"), signal("Wait", peer, "READY", "InsWaitReady")]
        main = [*hello, f"LocalCopy[srcSlice={own}, dstSlice={staged}]", *[post] * (queues - 1), *[wait] * (queues - 1)]
        return [main, [wait, f"LocalCopy[srcSlice={staged}, dstSlice={result}]", post], *[[wait, post]] * (queues - 2)]

    return hcomm_log("A.b", [streams(1), streams(0)])


@pytest.mark.parametrize(("queues", "codes"), [(2, {"unknown-collective"}), (3, {"incomplete-trace"})])
def test_a_topic_of_the_950_analyzer_is_judged_only_between_two_queues(one_case, queues, codes):
    assert verdict(one_case(log_950(queues), "--collective", "custom")) == ("inconclusive", codes)


def without_reduces(name="AllReduce.ring_3"):
    text = (
        re.sub(r"dataType=\d+, reduceOp=\d+, ", "", ring_log())
        .replace("Reduce]", "]")
        .replace("[Local]", "[LocalCopy]")
    )
    return text.replace("AllReduce.ring_3", name)


@pytest.mark.parametrize(
    ("name", "flags"),
    [("AllReduce.a", ("--dtype", "int64")), ("AllReduce.a", ("--reduce", "prod")), ("AllReduce.a_fp64", ())],
)
def test_a_call_that_hccl_may_reduce_with_no_task_is_not_judged(one_case, name, flags):
    assert verdict(one_case(without_reduces(name), *flags)) == NOT_SURE


def test_any_other_call_with_no_reduce_fails(one_case):
    assert one_case(without_reduces("AllReduce.a_fp64"), *RING_FLAGS)["status"] == "failed"


def test_a_cut_log_may_have_had_more_ranks(one_case):
    text = log_text(build_trace("ring", "allgather", ranks=4, count=2))
    cut = text[: text.index("rankId is : 2")]
    assert verdict(one_case(cut, "--collective", "allgather", "--count", 2, "--dtype", "fp32")) == NOT_SURE


def test_batchsendrecv_in_hccl_vm_is_a_ring_of_one_block(one_case):
    streams = vm_files.exchange(lambda rank, peer: [vm_files.move((rank, "INPUT", 0, 16), (peer, "OUTPUT", 0, 16))])
    assert verdict(one_case(vm_files.log_text(streams, "BatchSendRecv"))) == PASSED
    assert verdict(one_case(vm_files.log_text(streams, "AllReduce", dataType="INT64", reduceType="SUM"))) == NOT_SURE
