"""How an operator is built, and the machine that it is told it runs on."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hcclcheck.base.errors import InputError

SOCS = ("Ascend950", "Ascend910_93", "Ascend910B")
DIE_LAYOUTS = {
    "by-layer": "mesh links on die 1, Clos links on die 0",
    "mixed": "mesh and Clos links on both dies",
    "halves": "mesh links within each half of a server on die 1, other mesh links on die 0, Clos links on both dies",
}
# Those that an operator's sweep tries where none is named.
SWEPT_DIE_LAYOUTS = ("by-layer", "mixed")
# runtime/machine.cc builds these.
FABRICS = {
    "mesh": "a full mesh in each server",
    "pods": "a full mesh in each server, and a layer each for a pod and for all pods",
    "uboe": "a full mesh in each server, a layer for each pod, and UBOE among pods",
    "uplink": "a full mesh in each server, and a Clos layer even above a single one",
    "ubx": "a mesh on each board of 4, and Clos links in each server",
    "pcie": "a mesh on each board of 4, and PCIe in each server",
    "clos": "only Clos links in each server",
}
ENGINE_VARIABLE = "HCCL_OP_EXPANSION_MODE"
ENGINES = ("AICPU", "CCU_SCHED", "CCU_MS", "AIV")
# Those that a library's sweep tries where none is named.
SWEPT_ENGINES = ENGINES
VECTOR_CORES = 56
# Besides those: one, fewer than most numbers of ranks, and one that few sizes divide by.
SWEPT_CORES = (1, 3, 19)
CCL_SIZE = 400 << 20


class Settings(NamedTuple):
    defines: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()  # in place of the standard ones
    soc: str = SOCS[0]
    dies: str = "by-layer"
    fabric: str = ""  # empty for the usual one
    engine: str = ""  # what HcclConfigGetInfo answers; empty for what HCCL_OP_EXPANSION_MODE says
    engines: tuple[str, ...] = ()  # all that were named, for a sweep
    select: str = ""  # the algorithm of a library that takes the place of the selector's choice
    builds: tuple[str, ...] = ()  # further compile_commands.json of a library
    cores: int = VECTOR_CORES  # the vector cores that an operator may use
    auto_sync: bool = False  # the compiler of AIV kernels orders the scalar pipe with the others, and V with itself
    count_in_bytes: bool = False  # the entry takes bytes in place of elements

    @property
    def machine(self) -> str:
        """What is assumed of it, in words."""
        clos = "every pair of ranks" if self.soc == SOCS[0] else "ranks of different servers"
        fabric = FABRICS[self.fabric or "mesh"]
        return f"{self.soc}; {fabric}; among servers, Clos links for {clos}; {DIE_LAYOUTS[self.dies]}"


def engine_of(algorithm: str) -> str:
    """HCCL starts the name of an algorithm with its engine."""
    if algorithm.startswith("Ccu"):
        return "CCU_MS" if re.search(r"M[Ss](?![a-z])", algorithm) else "CCU_SCHED"
    return "AIV" if algorithm.startswith("Aiv") else "AICPU"


def default_ccl_size(environment: Mapping[str, str]) -> int:
    """The bytes of the CCL buffer, which is twice HCCL_BUFFSIZE. Raises InputError for a bad value."""
    value = environment.get("HCCL_BUFFSIZE", "").strip()
    if not value:
        return CCL_SIZE
    if not re.fullmatch(r"[0-9]{1,9}", value) or int(value) == 0:
        raise InputError(f"HCCL_BUFFSIZE is {value!r}; give a whole number of MiB from 1 to 999999999, as in 200")
    return 2 * int(value) << 20
