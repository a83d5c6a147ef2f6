"""CCU's classes, branches and faults."""

import pytest

from hcclcheck import check
from hcclcheck.record.engines.ccu import launch

RENAMING = ("copy construction", "move construction", "move assignment")


def first_data_move(traces):
    return next(task for stream in traces[0].streams for task in stream.tasks if task.dst.buffer == "output")


@pytest.mark.parametrize("scene", ["variable", "address", "local_addr", "remote_addr"])
class TestValues:
    """The first object holds 4, and then 8 once the second has been made from it."""

    @pytest.mark.parametrize(("how", "offset"), [*((it, 8) for it in RENAMING), ("copy assignment", 4)])
    def test_only_copy_assignment_copies(self, recorded, monkeypatch, scene, how, offset):
        monkeypatch.setenv("HOW", how)
        assert first_data_move(recorded(scene, ranks=2)).src.offset == offset

    def test_a_new_object_has_no_value(self, recorded, monkeypatch, scene):
        monkeypatch.setenv("HOW", "default construction")
        assert "never set" in check(recorded(scene, ranks=2)).diagnostics[0].message


@pytest.mark.parametrize("scene", ["event", "buffer"])
@pytest.mark.parametrize("how", [*RENAMING, "default construction"])
def test_a_second_event_or_buffer_is_the_same_unless_it_is_new(recorded, monkeypatch, scene, how):
    monkeypatch.setenv("HOW", how)
    assert check(recorded(scene)).passed == (how in RENAMING)


@pytest.mark.parametrize("scene", ["renamed_member", "branches", "counts_down", "tests_after"])
def test_a_correct_kernel(recorded, scene):
    # Its addresses are constants, which a second call would move on.
    assert check(recorded(scene), strict=True).passed


@pytest.mark.parametrize(
    ("scene", "code", "words"),
    [
        ("counts_past_its_end", "operator-crash", "does not end"),
        ("never_counts", "operator-crash", "does not end"),
        ("open_do", "api-misuse", "has no CCU_WHILE"),
        ("dropped_else", "api-misuse", "drops its body"),
        ("unset_condition", "api-misuse", "the condition of CCU_IF"),
        ("unset_length", "api-misuse", "the length of ccu::LocalCopy"),
        ("argument_gap", "api-misuse", "no gap"),
        ("record_in_body", "api-misuse", "ccu::EventRecord is not allowed"),
        ("two_dies", "api-misuse", "one kernel for each die"),
        ("loads", "incomplete-trace", "ccu::Load"),
        ("subtracts", "incomplete-trace", "operator -"),
        ("tag_across_dies", "incomplete-trace", "on both dies"),
    ],
)
def test_a_fault_that_only_the_recording_sees(recorded, scene, code, words):
    (found,) = check(recorded(scene, ranks=4, topology="2x2")).diagnostics
    assert (found.code, words in found.message) == (code, True)
    assert found.stack[0].file.endswith("kernels.cc")


def test_a_loop_that_starts_past_the_limit_is_not_called_endless(recorded, monkeypatch):
    monkeypatch.setattr(launch, "MAX_INTERPRETED_TASKS", 1)
    assert check(recorded("two_loops")).codes == {"incomplete-trace"}


def test_a_transfer_runs_on_beside_its_kernel(recorded):
    assert check(recorded("missing_wait")).codes == {"unconsumed-post", "outside-call"}


def test_a_hang_shows_the_posts_that_are_behind_it(recorded):
    (found,) = check(recorded("both_wait_first", ranks=2)).diagnostics
    assert "in a cycle" in found.message


def test_the_next_call_can_overwrite_a_slot(recorded):
    assert "race" not in check(recorded("slot_reused", ranks=2)).codes
    race = next(it for it in check(recorded("slot_reused", calls=2, ranks=2)).diagnostics if it.code == "race")
    assert "slot 0 of rank" in race.tasks[0].action


def test_a_transfer_past_the_declared_buffers_is_warned_of(recorded):
    (warning, *_) = check(recorded("past_its_buffer")).warnings
    assert "runs past the 1 ccu::CcuBuffer that kernel probe declares" in warning.message
    assert warning.file.endswith("kernels.cc")


def test_a_task_of_a_kernel_has_no_frames_of_its_registration(recorded):
    found = check(recorded("missing_wait")).diagnostics[0]
    assert "KERNEL(missing_wait)" in found.tasks[0].focus.text
    assert "Run" not in [frame.function for frame in found.tasks[0].stack]
