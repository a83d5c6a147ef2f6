import sys

import pytest

from hcclcheck.base.errors import InputError
from hcclcheck.cli.extras import require_extra
from hcclcheck.mesh import Mesh, resolve_mesh

ASCEND, CUDA, OURS = "ASCEND_RT_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "HCCLCHECK_DEVICES"
EVERYTHING = {OURS: "4", ASCEND: "0,1,2,3,4", CUDA: "0"}


@pytest.mark.parametrize(
    ("flag", "model_file", "environ", "mesh"),
    [
        (2, 3, EVERYTHING, Mesh(2, "--devices")),
        (None, 3, EVERYTHING, Mesh(3, "the model file")),
        (None, None, EVERYTHING, Mesh(4, OURS)),
        (None, None, EVERYTHING | {OURS: ""}, Mesh(5, ASCEND)),
        (None, None, {CUDA: " 0, 3,"}, Mesh(2, CUDA)),
        (None, None, {CUDA: "0,2,-1,1"}, Mesh(2, CUDA)),
        (None, None, {CUDA: "1,1,0"}, Mesh(2, CUDA)),
        (None, None, {CUDA: "GPU-8932f937,MIG-GPU-8932f937/1/0"}, Mesh(2, CUDA)),
        (None, None, {CUDA: ""}, Mesh(1, "the default")),
        (1, None, {CUDA: "-1"}, Mesh(1, "--devices")),
        (None, None, {}, Mesh(1, "the default")),
        (512, None, {}, Mesh(512, "--devices")),
    ],
)
def test_the_size_comes_from_the_highest_source(flag, model_file, environ, mesh):
    assert resolve_mesh(flag, model_file, environ) == mesh


@pytest.mark.parametrize(
    ("flag", "environ", "message"),
    [
        (8, EVERYTHING, f"--devices asks for 8 devices, but {ASCEND} makes only 5 visible"),
        (None, {OURS: "3", CUDA: "0,1"}, f"{OURS} asks for 3 devices, but {CUDA} makes only 2 visible"),
        (2, {CUDA: ""}, "makes only 0 visible"),
        (0, {}, "at least 1"),
        (10**6, {}, "past the limit"),
        (None, {OURS: "four"}, f"{OURS}: 'four'"),
        (None, {ASCEND: "0-3"}, f"{ASCEND}: '0-3' is not a device id"),
    ],
)
def test_a_size_that_cannot_be_had_is_refused(flag, environ, message):
    with pytest.raises(InputError, match=message):
        resolve_mesh(flag, None, environ)


def test_a_batch_is_cut_evenly_or_not_at_all():
    assert Mesh(4, "--devices").share(32) == 8
    with pytest.raises(InputError, match="batch of 30 does not divide evenly among 4 devices"):
        Mesh(4, "--devices").share(30)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    with pytest.raises(InputError, match=r"highspy, which is not installed.*pip install '\.\[plan\]'"):
        require_extra("plan", "json", "highspy")
