"""CCU's classes, branches and faults."""

import pytest

from hcclcheck import check
from hcclcheck.model.call import Call
from hcclcheck.model.params import Params
from hcclcheck.record.engines.ccu import launch
from hcclcheck.record.recording import record_calls
from hcclcheck.subjects.in_cpp import with_operator_defaults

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


@pytest.mark.parametrize(
    "scene",
    ["renamed_member", "branches", "counts_down", "tests_after", "one_round_at_once", "three_rounds", "large_instance"],
)
def test_a_correct_kernel(recorded, scene):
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
        ("token_in_kernel", "api-misuse", "inside a kernel"),
        ("adds_a_number", "api-misuse", "a number is added to a ccu::Address"),
        ("notify_in_body", "api-misuse", "ccu::NotifyRecord is not allowed"),
        ("tag_without_waiter", "api-misuse", "no kernel of the same round waits"),
        ("two_waiters", "api-misuse", "only one may"),
        ("reduces_into_another_type", "api-misuse", "only 8-bit sums"),
        ("register_kept_past_a_round", "api-misuse", "presumed to have changed"),
        ("small_instance", "api-misuse", "need 49 events on die 0, but the instance was created with 48"),
        ("wrong_die", "api-misuse", "gets die 0, but the kernel's channels are on die 1"),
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


def test_a_note_does_not_say_that_a_transfer_waits_for_its_own_line(recorded):
    notes = [note for diagnostic in check(recorded("waits_too_late")).diagnostics for note in diagnostic.notes]
    assert any("can start once rank 0 stream 0 has issued it, and that is before" in note for note in notes), notes


@pytest.mark.parametrize("scene", ["both_wait_first", "both_wait_for_a_value_first"])
def test_a_hang_shows_the_posts_that_are_behind_it(recorded, scene):
    (found,) = check(recorded(scene, ranks=2)).diagnostics
    assert "in a cycle" in found.message


def test_the_next_call_can_overwrite_a_slot(recorded):
    assert "race" not in check(recorded("slot_reused", ranks=2)).codes
    race = next(it for it in check(recorded("slot_reused", calls=2, ranks=2)).diagnostics if it.code == "race")
    assert "slot 0 of rank" in race.tasks[0].action


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("token_of_zero", "the token for the source of ccu::LocalCopy is 0"),
        ("token_renamed", "the token for the source of ccu::LocalCopy is never set"),
        ("address_as_token", "which HcommCcuGetMemToken did not give"),
        ("token_past_the_input", "past the end of input"),
        ("moves_nothing", "ccu::LocalCopy moves 0 bytes"),
        ("word_used_twice", "already names a loop engine"),
    ],
)
def test_a_misuse_that_stops_nothing_is_reported_once(recorded, scene, words):
    traces = recorded(scene, calls=1 if scene == "token_past_the_input" else 2)
    (misuse,) = check(traces).diagnostics
    assert (misuse.code, words in misuse.message) == ("api-misuse", True)
    assert "presumed" in " ".join(misuse.notes)
    assert traces[-1].task_count


def test_the_tasks_are_judged_beside_a_wrong_token(recorded):
    assert check(recorded("zero_and_no_wait")).codes == {"api-misuse", "unconsumed-post", "outside-call"}


@pytest.mark.parametrize(
    ("token", "status"), [("the peer's", "passed"), ("the peer's on both", "passed"), ("own", "inconclusive")]
)
def test_a_peers_memory_needs_the_peers_token(recorded, monkeypatch, token, status):
    monkeypatch.setenv("TOKEN", token)
    assert check(recorded("exchanges", calls=2, ranks=2)).status == status


def test_a_token_is_held_to_the_buffer_of_its_own_call(probe, monkeypatch):
    monkeypatch.setenv("SCENE", "token_after_the_launch")
    calls = [Call(with_operator_defaults(Params("allgather", 1, count=count))) for count in (8, 4)]
    assert check(record_calls(probe, "shrinking", calls)).passed


def test_a_transfer_may_not_pass_the_declared_buffers(recorded):
    messages = [diagnostic.message for diagnostic in check(recorded("past_its_buffer")).diagnostics]
    assert "runs past the 1 ccu::CcuBuffer that kernel probe declares; it needs 2" in messages[0]


def test_an_argument_can_be_loaded_into_a_slot(recorded):
    assert first_data_move(recorded("argument_in_slot", ranks=2)).dst.size == 16


def test_a_tag_is_one_event_on_both_dies(recorded):
    assert check(recorded("tag_across_dies", ranks=4, topology="2x2")).codes == {"missing-data"}


def test_kernels_of_two_rounds_may_not_run_at_once(recorded):
    (race,) = check(recorded("two_rounds_at_once")).diagnostics
    assert (race.code, "presumed to corrupt each other" in race.notes[0]) == ("race", True)


def test_a_task_of_a_kernel_has_no_frames_of_its_registration(recorded):
    found = check(recorded("missing_wait")).diagnostics[0]
    assert "KERNEL(missing_wait)" in found.tasks[0].focus.text
    assert "Run" not in [frame.function for frame in found.tasks[0].stack]
