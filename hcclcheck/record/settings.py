"""How an operator is built, and the machine that it is told it runs on."""

from typing import NamedTuple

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
