import pytest

from hcclcheck.base.errors import InputError
from tests.readers.foreign.verdicts import PASSED, UNKNOWN, failed, said, verdict
from tests.readers.foreign.xml_files import algo, nop, ring_allreduce, step, swap, tb

OUT_OF_PLACE = {"inplace": 0, "outofplace": 1}
MIB = 1 << 20


def own_copy(gpu):
    return [tb(step("cpy", "i0", f"o{gpu}"))]


@pytest.mark.parametrize("placement", [{}, OUT_OF_PLACE])
def test_a_ring_of_fused_steps_is_an_allreduce(judge, placement):
    result = judge(ring_allreduce(4, **placement), deterministic=True)
    assert (*verdict(result), result.collective, result.ranks, result.inferred) == (*PASSED, "allreduce", 4, ())


def test_both_placements_are_cases_and_only_one_needs_the_local_copy(judge_all):
    in_place, out_of_place = judge_all(swap(outofplace=1))
    assert (in_place.name, *verdict(in_place)) == ("case", *PASSED)
    assert (out_of_place.name, *verdict(out_of_place)) == ("case#2", *failed("missing-data"))
    assert "output chunk 0" in said(out_of_place)


def test_a_copy_onto_itself_is_no_write(judge_all):
    assert [verdict(it) for it in judge_all(swap(extra=own_copy, outofplace=1))] == [PASSED, PASSED]


def test_a_copy_element_is_never_run(judge_all):
    text = swap(outofplace=1).replace("<tb ", '<copy i_off="0" o_off="0"/><tb ')
    assert [verdict(it) for it in judge_all(text)] == [PASSED, failed("missing-data")]


def one_shot(gpu, second_tb=False):
    """Three gpus add what they receive to their input."""
    peers = [peer for peer in range(3) if peer != gpu]
    links = [tb(step("s", "i0"), step("r", dst=f"s{at}", hasdep=1), send=it, recv=it) for at, it in enumerate(peers)]
    waits = nop((0, 1))
    if second_tb:
        return [*links, *(tb(waits, step("re", f"s{at}", "i0", dep=(1, 1))) for at in (0, 1))]
    return [*links, tb(waits, step("re", "s0", "i0", dep=(1, 1)), step("re", "s1", "i0"))]


def test_the_order_of_a_sum_is_kept(judge):
    text = algo(one_shot, 3, 2, coll="allreduce", nchunksperloop=1)
    assert verdict(judge(text)) == PASSED
    assert verdict(judge(text, deterministic=True)) == failed("reduce-order")


def test_two_tbs_that_reduce_into_one_chunk_race(judge):
    result = judge(algo(lambda gpu: one_shot(gpu, second_tb=True), 3, 2, coll="allreduce", nchunksperloop=1))
    assert verdict(result) == failed("race")
    assert {(task.place, task.line) for task in result.diagnostics[0].tasks} == {
        ("gpu 0 tb 2 step 1", 13),
        ("gpu 0 tb 3 step 1", 17),
    }


def test_rrc_adds_to_its_source_and_not_to_its_destination(judge):
    def blocks(gpu):
        return [tb(step("s", "i0"), step("rrc", "i0", "o0"), send=1 - gpu, recv=1 - gpu)]

    assert verdict(judge(algo(blocks, coll="allreduce", nchunksperloop=1, **OUT_OF_PLACE))) == PASSED


def staged(producer, consumer, **attributes):
    """An allgather whose tb 1 must fill scratch chunk 0 before tb 2 copies it out."""
    return swap(extra=lambda gpu: [tb(*producer), tb(*consumer(f"o{gpu}"))], scratch=4, **OUT_OF_PLACE, **attributes)


def fill(hasdep=0):
    return step("cpy", "i0", "s0", hasdep=hasdep)


def other(hasdep=0):
    return step("cpy", "i0", "s1", hasdep=hasdep)


def after(*dep):
    return lambda dst: [step("cpy", "s0", dst, dep=dep)]


@pytest.mark.parametrize(
    ("producer", "consumer", "expected", "words"),
    [
        ([fill(1)], after(1, 0), PASSED, ""),
        ([fill(), other(1)], after(1, 0), PASSED, ""),
        ([other(), fill(1)], after(1, 0), PASSED, ""),
        ([other(1), fill(1)], after(1, 0), failed("race"), "scratch chunk 0"),
        ([fill(1)], after(-1, 0), failed("race"), "scratch chunk 0"),
        ([fill()], after(1, 0), failed("deadlock"), 'nor a later one has hasdep="1"'),
        ([fill(1)], after(1, 5), failed("deadlock"), "that tb has 1 step"),
        ([fill(1)], after(7, 0), failed("deadlock"), "gpu 0 has no such tb"),
        ([fill(1)], after(2, 0), failed("deadlock"), "depends on tb 2 step 0"),
        ([fill(), nop(hasdep=1)], after(1, 1), failed("deadlock"), "drops a nop's hasdep"),
        ([nop(), fill(1)], after(1, 1), failed("deadlock"), "publishes lower numbers"),
        ([fill(1)], lambda dst: [nop((1, 0)), step("cpy", "s0", dst)], PASSED, ""),
        ([fill(1)], lambda dst: [*after(1, 0)(dst), nop((7, 0))], PASSED, ""),
    ],
)
def test_dependencies(judge, producer, consumer, expected, words):
    result = judge(staged(producer, consumer))
    assert verdict(result) == expected
    assert words in said(result)


def test_a_nop_is_an_ordinary_step_in_files_of_2021(judge):
    assert verdict(judge(staged([nop(), fill(1)], after(1, 1), ngpus=None))) == PASSED


def test_redop_is_no_mark_of_those_files(judge):
    assert verdict(judge(staged([nop(), fill(1)], after(1, 1), redop="nop"))) == ("failed", {"deadlock"})


def sums(*steps):
    """One gpu adds scratch chunks, which tb 1 fills, to a chunk of its own."""
    fills = tb(step("cpy", "i0", "s1", hasdep=1), step("cpy", "i0", "s2", hasdep=1))
    return algo(lambda _: [tb(*steps), fills], 1, 4, coll="custom", nchunksperloop=2)


def test_the_wait_of_a_nop_slips_past_a_fused_run(judge):
    first = step("re", "s1", "i1", dep=(1, 0))
    assert verdict(judge(sums(first, nop((1, 1)), step("re", "s2", "i1")))) == failed("race", "unknown-collective")
    assert verdict(judge(sums(first, step("re", "s2", "i1", dep=(1, 1))))) == UNKNOWN


@pytest.mark.parametrize(("run", "overruns"), [(15, True), (16, False)])
def test_a_fused_run_takes_its_last_count_and_is_cut_at_the_16th_step(judge, run, overruns):
    steps = [step("re", "s3", "i0")] * run + [step("re", "s0", "i0", cnt=2)]
    result = judge(algo(lambda _: [tb(*steps)], 1, 4, coll="custom", nchunksperloop=2))
    assert ("out-of-bounds" in result.codes) == overruns


@pytest.mark.parametrize(
    ("chunks", "attributes", "hangs_above"),
    [
        (2, {"maxBytes": 0}, None),
        (3, {"maxBytes": 0}, "6 MiB"),
        (3, {"maxBytes": 6 * MIB}, None),
        (3, {"maxBytes": 6 * MIB + 6}, "6 MiB"),
        (3, {"maxBytes": 6 * MIB + 6, "outofplace": None}, None),
        (3, {"maxBytes": None}, "6 MiB"),
        (8, {"maxBytes": 0}, "8 MiB"),
        (8, {"maxBytes": 0, "proto": "LL"}, None),
        (9, {"maxBytes": 200_000, "proto": "LL"}, "144 KiB on RCCL"),
        (9, {"maxBytes": 200_000, "proto": "LL", "outofplace": None}, None),
        (9, {"maxBytes": 0, "proto": "LL128", "outofplace": None}, "4.944 MiB"),
    ],
)
def test_a_send_before_a_receive_hangs_when_it_outgrows_the_fifo(judge, chunks, attributes, hangs_above):
    result = judge(swap(chunks, **attributes))
    assert verdict(result) == (failed("deadlock") if hangs_above else PASSED)
    assert not hangs_above or f"in calls above {hangs_above};" in said(result)


def test_a_count_stands_in_for_the_largest_call(judge):
    assert verdict(judge(swap(3, maxBytes=0), count=300)) == PASSED
    assert verdict(judge(swap(3), count=3 * MIB)) == failed("deadlock")
    with pytest.raises(InputError, match="multiple of 3"):
        judge(swap(3), count=100)


@pytest.mark.parametrize(("sends", "expected"), [(2, PASSED), (3, failed("deadlock"))])
def test_small_messages_fill_the_fifo_too(judge, sends, expected):
    def blocks(gpu):
        receives = [step("r", dst=f"o{(1 - gpu) * sends + at}") for at in range(sends)]
        return [tb(*(step("s", f"i{at}") for at in range(sends)), *receives, send=1 - gpu, recv=1 - gpu)]

    assert verdict(judge(algo(blocks, nchunksperloop=2 * sends))) == expected


def relay(back, **attributes):
    """gpu 0 sends chunks 0-1 round through gpu 1, and takes them back at another place."""
    first = [tb(step("s", "i0", cnt=2), send=1), tb(step("r", dst=back, cnt=2), recv=1)]
    second = [tb(step("rcs", dst="i0", cnt=2), send=0, recv=0)]
    return algo(lambda gpu: second if gpu else first, coll="custom", nchunksperloop=3, **attributes)


def test_a_large_call_forwards_the_first_chunk_before_the_last_is_sent(judge):
    assert verdict(judge(relay("i1"))) == UNKNOWN
    assert verdict(judge(relay("i0", maxBytes=0))) == UNKNOWN
    assert verdict(judge(relay("i1", maxBytes=0))) == failed("race", "unknown-collective")


def test_back_pressure_orders_only_what_it_orders_in_small_calls(judge):
    def text(sends):
        # gpu 0 learns that gpu 1 has read its chunk only from the room in the FIFO, and then has it overwritten.
        first = tb(*[step("s", "i0", cnt=3)] * sends, step("cpy", "i0", "s0", hasdep=1), send=1)
        reader = tb(step("cpy", "i0", "s3"), *[step("r", dst="s0", cnt=3)] * sends, recv=0)
        tbs = [
            [first, tb(step("s", "i0", dep=(0, sends)), send=1, chan=1)],
            [reader, tb(step("r", dst="i0"), recv=0, chan=1)],
        ]
        return algo(tbs.__getitem__, scratch=4, coll="custom", nchunksperloop=3, maxBytes=0)

    assert verdict(judge(text(3))) == UNKNOWN
    assert verdict(judge(text(2))) == failed("race", "unknown-collective")


def pair(sender, receiver, **attributes):
    tbs = [[tb(*sender, send=1)], [tb(*receiver, recv=0)]]
    return algo(tbs.__getitem__, **{"coll": "custom", "nchunksperloop": 4, **attributes})


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (pair([step("s", "i0", cnt=2)], [step("r", dst="o0")]), "size-mismatch", "the send of line 4 has cnt 2"),
        (pair([step("s", "i0")], [step("rrc", "i0", "i0", 2)]), "size-mismatch", "has cnt 1"),
        (pair([step("s", "i0")], []), "unconsumed-post", "no receive of gpu 1 takes this send"),
        (pair([], [step("r", dst="o0")]), "deadlock", "waits for a send that gpu 0 never makes"),
        (pair([step("s", "i0", cnt=0)], [step("r", dst="o0")]), "deadlock", "message 1 of chan=0"),
        (pair([step("s", "i-1")], [step("r", dst="o0")]), "out-of-bounds", "s input chunk -1"),
        (pair([step("s", "i3", cnt=2)], [step("r", dst="o0", cnt=2)]), "out-of-bounds", "input chunks 3-4"),
        (pair([step("s", "i0")], [step("r", dst="s1")], scratch=(2, 1)), "out-of-bounds", "scratch chunk 1"),
        (pair([step("s", "i0", cnt=2)], [step("rrc", "i0", "o1", 2)]), "self-overlap", "input chunks 0-1"),
        (pair([step("re", "i0", "o1", 2)], []), "self-overlap", "output chunks 1-2"),
        (pair([step("s", "i0")], [step("r", dst="o0")], nchannels=0), "deadlock", "chan 0 is not connected"),
    ],
)
def test_faults_that_no_loader_finds(judge, text, code, words):
    result = judge(text)
    assert verdict(result) == failed(code, "unknown-collective")
    assert words in said(result)


def test_two_tbs_cannot_share_a_fifo(judge):
    result = judge(swap(extra=lambda gpu: [tb(step("s", "i0"), send=1 - gpu)]))
    assert result.status == "failed"
    assert "two tbs cannot share a FIFO" in said(result)


def broadcast(copies=True, **attributes):
    sender = [step("s", "i0")] + [step("cpy", "i0", "o0")] * copies
    return pair(sender, [step("r", dst="o0")], nchunksperloop=1, **attributes)


@pytest.mark.parametrize("placement", [{}, OUT_OF_PLACE])
def test_a_rooted_collective_needs_its_flags(judge, placement):
    assert verdict(judge(broadcast(**placement))) == UNKNOWN
    assert verdict(judge(broadcast(coll="broadcast", **placement))) == UNKNOWN
    assert verdict(judge(broadcast(coll="broadcast", **placement), root=0)) == PASSED
    assert verdict(judge(broadcast(**placement), collective="broadcast", root=0)) == PASSED
    assert judge(broadcast(**placement), collective="broadcast", root=1).status == "failed"


def test_a_broadcast_fills_the_output_of_the_root_too(judge):
    result = judge(broadcast(copies=False, coll="broadcast", **OUT_OF_PLACE), root=0)
    assert (verdict(result), result.diagnostics[0].ranks) == (failed("missing-data"), (0,))


@pytest.mark.parametrize("loop_chunks", [1, 2])
def test_gather_counts_the_chunks_of_a_block_or_of_the_output(judge, loop_chunks):
    text = pair([step("s", "i0")], [step("r", dst="o0")], coll="gather", nchunksperloop=loop_chunks, declared=(1, 2))
    assert verdict(judge(text, root=1)) == PASSED


@pytest.mark.parametrize("name", ["reduce_scatter", "reducescatter"])
def test_reduce_scatter_in_both_spellings(judge, name):
    def blocks(gpu):
        return [tb(step("s", f"i{1 - gpu}"), step("rrc", f"i{gpu}", "o0"), send=1 - gpu, recv=1 - gpu)]

    assert verdict(judge(algo(blocks, coll=name))) == PASSED


def test_writing_the_input_out_of_place_is_a_warning(judge):
    text = swap(extra=lambda gpu: [], **OUT_OF_PLACE).replace(
        "    </tb>", f'<step s="2" {step("cpy", "i0", "o0")}/><step s="3" {step("cpy", "o0", "i0")}/></tb>'
    )
    assert {it.severity for it in judge(text).diagnostics if it.code == "input-modified"} == {"warning"}


def test_the_rules_of_hccl_stay_off_beside_the_users_own(judge):
    assert verdict(judge(swap(extra=own_copy, **OUT_OF_PLACE), allow=["race"])) == PASSED
