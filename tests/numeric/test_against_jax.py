import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from hcclcheck import build_trace
from hcclcheck.generate.catalog import algorithms
from hcclcheck.numeric.devices import run_collective
from tests.support import skip_for_lack_of

DEVICES, BLOCK = 6, 7


@pytest.mark.parametrize(("dtype", "numpy_type", "tolerance"), [("fp32", np.float32, 1e-4), ("int32", np.int32, 0)])
def test_our_collectives_give_the_numbers_of_jax(tmp_path, dtype, numpy_type, tolerance):
    if find_spec("jax") is None:
        skip_for_lack_of("JAX")
    rows = np.random.default_rng(0).normal(0, 30, (DEVICES, DEVICES * BLOCK)).astype(numpy_type)
    np.save(tmp_path / "rows.npy", rows)
    forced = {"XLA_FLAGS": f"--xla_force_host_platform_device_count={DEVICES}", "JAX_PLATFORMS": "cpu"}
    script = Path(__file__).with_name("jax_collectives.py")
    subprocess.run([sys.executable, script, "rows.npy", "jax.npz"], cwd=tmp_path, env=os.environ | forced, check=True)
    with np.load(tmp_path / "jax.npz") as results:
        assert len(results) == 7
        for name, due in results.items():
            collective, operator = name.split()
            count = BLOCK if collective in ("reducescatter", "alltoall") else DEVICES * BLOCK
            for algorithm in algorithms()[collective]:
                trace = build_trace(algorithm, collective, topology="2x3", count=count, dtype=dtype, reduce=operator)
                ours = run_collective(trace, list(rows), seed=1)
                np.testing.assert_allclose(ours, due, rtol=0, atol=tolerance, err_msg=f"{algorithm} {name}")
