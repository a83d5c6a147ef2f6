"""The built-in algorithms."""

from hcclcheck.generate.algorithms import alltoall, hierarchical, mesh, pipeline, sendrecv, star
from hcclcheck.generate.algorithms.ahc import Ahc
from hcclcheck.generate.algorithms.family import all_algorithms, unrooted_algorithms
from hcclcheck.generate.algorithms.nhr import Nb, Nhr, NhrTree
from hcclcheck.generate.algorithms.rhd import Rhd
from hcclcheck.generate.algorithms.ring import DoubleRing, Ring
from hcclcheck.generate.builder import Algorithm

_ALLTOALLS = ("alltoall", "alltoallv", "alltoallvc", "batchsendrecv")
_STAGED_MESH = all_algorithms(lambda _: mesh.Mesh())
_STAGED_HIERARCHY = all_algorithms(hierarchical.by_topology)
_TREE = all_algorithms(lambda _: NhrTree())

# By name, then by collective. A collective's default is the first that serves it.
BUILT_IN: dict[str, dict[str, Algorithm]] = {
    "ring": all_algorithms(lambda _: Ring()),
    "double-ring": all_algorithms(lambda _: DoubleRing()),
    "pairwise": dict.fromkeys(_ALLTOALLS, alltoall.pairwise),
    "mesh": {
        **dict.fromkeys(("allgather", "allgatherv"), mesh.allgather),
        **dict.fromkeys(("reducescatter", "reducescatterv"), mesh.reducescatter),
        **dict.fromkeys(_ALLTOALLS, alltoall.mesh),
        **{name: _STAGED_MESH[name] for name in ("broadcast", "reduce", "scatter", "gather")},
    },
    "mesh-one-shot": {"allreduce": mesh.one_shot_allreduce},
    "mesh-two-shot": {"allreduce": _STAGED_MESH["allreduce"]},
    "star": {"broadcast": star.broadcast, "reduce": star.reduce, "scatter": star.scatter, "gather": star.gather},
    "rhd": all_algorithms(lambda _: Rhd()),
    "nhr": all_algorithms(lambda _: Nhr()),
    "nhr-tree": {name: _TREE[name] for name in ("allreduce", "broadcast", "reduce")},
    "nb": all_algorithms(lambda _: Nb()),
    "hierarchical": {
        **dict.fromkeys(("allgather", "allgatherv"), hierarchical.allgather),
        **dict.fromkeys(("reducescatter", "reducescatterv"), hierarchical.reducescatter),
        **dict.fromkeys(_ALLTOALLS, alltoall.hierarchical),
        **{name: _STAGED_HIERARCHY[name] for name in ("allreduce", "broadcast", "reduce")},
        "scatter": hierarchical.scatter,
        "gather": hierarchical.gather,
    },
    "pipeline": unrooted_algorithms(pipeline.by_topology) | dict.fromkeys(_ALLTOALLS, alltoall.pipeline),
    "ahc": unrooted_algorithms(lambda _: Ahc(), v_forms=False),
    "direct": {"sendrecv": sendrecv.direct},
}
