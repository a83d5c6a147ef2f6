"""How an operator is built, and the machine that it is told it runs on."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hcclcheck.base.errors import InputError

SOCS = ("Ascend950", "Ascend910_93", "Ascend910B")
DIE_LAYOUTS = {
    "by-layer": "mesh links on die 1, Clos links on die 0",
    "mixed": "mesh and Clos links on both dies",
}
CCL_SIZE = 400 << 20


class Settings(NamedTuple):
    defines: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()  # in place of the standard ones
    soc: str = SOCS[0]
    dies: str = "by-layer"

    @property
    def machine(self) -> str:
        """What is assumed of it, in words."""
        clos = "every pair of ranks" if self.soc == SOCS[0] else "ranks of different servers"
        return f"{self.soc}; a full mesh in each server; among servers, Clos links for {clos}; {DIE_LAYOUTS[self.dies]}"


def default_ccl_size(environment: Mapping[str, str]) -> int:
    """The bytes of the CCL buffer, which is twice HCCL_BUFFSIZE. Raises InputError for a bad value."""
    value = environment.get("HCCL_BUFFSIZE", "").strip()
    if not value:
        return CCL_SIZE
    if not re.fullmatch(r"[0-9]{1,9}", value) or int(value) == 0:
        raise InputError(f"HCCL_BUFFSIZE is {value!r}; give a whole number of MiB from 1 to 999999999, as in 200")
    return 2 * int(value) << 20
