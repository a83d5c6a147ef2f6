from itertools import islice

import pytest

from hcclcheck import build_trace
from hcclcheck.generate.faults import FAULTS, mutants
from tests.properties.compare import checked as check_sample
from tests.properties.compare import disagreement
from tests.properties.samples import Sample

SUBJECTS = [
    ("ring", "allreduce"), ("mesh-two-shot", "allreduce"), ("mesh", "allgather"), ("nhr", "reducescatter"),
    ("pairwise", "alltoallv"), ("star", "reduce"), ("rhd", "broadcast"),
]  # fmt: skip


@pytest.mark.parametrize("kind", FAULTS)
def test_the_checker_and_the_naive_model_agree_on_each_mutant(kind):
    statuses = set()
    for algorithm, collective in SUBJECTS:
        trace = build_trace(algorithm, collective, ranks=3, count=4, dtype="fp16")
        for mutant in islice(mutants(trace, kind, seed=1), 4):
            for repeat in (1, 2):
                sample = Sample(mutant.trace, repeat, deterministic=False)
                assert disagreement(sample) == "", f"{trace.name}: {mutant.change}"
                statuses.add(check_sample(sample).status)
    assert "failed" in statuses


@pytest.mark.parametrize("kind", FAULTS)
def test_gen_puts_in_a_fault_that_fails_and_says_what_it_is(hccl, checked, kind):
    algorithm = "mesh-two-shot" if kind in ("drop-join", "share-slot") else "ring"
    command = "gen", "allreduce", "--ranks", 4, "--algorithm", algorithm, "--fault", kind, "--seed", 3
    text = hccl(*command).stdout
    assert text.startswith(f"# Injected fault {kind}, seed 3: ")
    assert text == hccl(*command).stdout
    assert checked(text, "--repeat", 2)[0]["status"] == "failed"


def test_a_fault_that_does_not_apply_is_refused(hccl):
    outcome = hccl("gen", "allgather", "--ranks", 4, "--fault", "reduce-twice")
    assert (outcome.exit_code, "it needs a reduce" in outcome.stderr) == (2, True)
