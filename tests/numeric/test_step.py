import json

import numpy as np
import pytest

from hcclcheck.numeric import network


@pytest.fixture
def trained(hccl):
    return lambda *flags: json.loads(hccl("simulate", "--step", "--format", "json", *flags).stdout)


@pytest.mark.parametrize(("devices", "algorithm"), [(2, "ring"), (4, "mesh-one-shot"), (6, "nhr"), (8, "rhd")])
def test_the_mesh_matches_one_device(trained, devices, algorithm):
    found = trained("--devices", devices, "--batch-size", 24, "--algorithm", algorithm)
    assert (found["status"], found["masks_match"], found["devices_agree"]) == ("passed", True, True)
    assert found["losses"] == pytest.approx(trained("--batch-size", 24)["losses"], abs=1e-5)
    assert found["mesh"]["batch_per_device"] == 24 // devices
    assert sum(found["collectives"].values()) == 1 + 4 * 5


def test_one_device_has_no_collectives_and_learns(trained):
    found = trained("--steps", 30)
    assert found["collectives"] == {}
    assert found["losses"][-1] < found["losses"][0] / 2


def test_a_wrong_algorithm_gives_wrong_parameters(trained, tmp_path):
    path = tmp_path / "lazy.py"
    path.write_text("def alone(rank):\n    rank.main.copy(rank.input, rank.output)\n")
    found = trained("--devices", 2, "--algorithm", f"{path}:alone")
    assert (found["status"], found["parameter_error"] > 0.01) == ("failed", True)


def test_a_batch_that_does_not_divide_is_refused_with_both_numbers(hccl):
    outcome = hccl("simulate", "--step", "--devices", 3, "--batch-size", 32)
    assert (outcome.exit_code, "32" in outcome.stderr, "3 devices" in outcome.stderr) == (2, True, True)


def test_a_huge_mesh_is_refused(hccl):
    outcome = hccl("simulate", "--step", "--devices", 4096, "--batch-size", 4096)
    assert (outcome.exit_code, "past the limit of 256" in outcome.stderr) == (2, True)


def test_the_gradients_are_the_slopes_of_the_loss():
    parameters, batch = network.initial_parameters(0).astype(float), network.batch_share(0, 0, 8, range(8))

    def step(at):
        (loss,), (gradients,) = network.loss_and_gradients([at], [batch], list)
        return loss[0], gradients

    nudges = 1e-6 * np.eye(network.PARAMETERS)
    slopes = [(step(parameters + nudge)[0] - step(parameters - nudge)[0]) / 2e-6 for nudge in nudges]
    assert step(parameters)[1] == pytest.approx(slopes, abs=1e-6)


def test_a_batch_that_amplifies_rounding_is_no_fault_of_the_mesh(hccl):
    outcome = hccl("simulate", "--step", "--devices", 2, "--batch-size", 2, "--steps", 50)
    assert outcome.exit_code == 3
    assert "amplifies rounding even on one device" in outcome.stdout
