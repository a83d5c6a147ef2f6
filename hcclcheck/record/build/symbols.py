"""What a built library defines, and what it leaves to others."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hcclcheck.record.build.cache import Cache
from hcclcheck.record.build.tools import Tools

# As nm marks them.
_WEAK, _WEAKLY_NEEDED = "WV", "wv"


class Symbols(NamedTuple):
    defined: frozenset[str]
    weak: frozenset[str]  # a part of `defined`
    needed: frozenset[str]  # without those that the system's libraries have


def symbols_of(library: Path, cache: Cache) -> Symbols:
    def listed() -> tuple[list[str], ...]:
        by_kind: dict[str, list[str]] = defaultdict(list)
        for line in Tools().run(["nm", "-D", "-p", library]).stdout.decode(errors="replace").splitlines():
            kind, name = line.split()[-2:]
            # The linker has found a versioned symbol in a library of the system.
            if "@" not in name:
                by_kind[kind].append(name)
        needed = by_kind.pop("U", [])
        defined = [name for kind, names in by_kind.items() if kind not in _WEAKLY_NEEDED for name in names]
        return defined, [name for kind in _WEAK for name in by_kind[kind]], needed

    return Symbols(*map(frozenset, cache.value(f"{library.name}-symbols", listed)))
