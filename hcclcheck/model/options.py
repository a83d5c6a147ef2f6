"""How strictly a case is judged."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    repeat: int = 1
    strict: bool = False
    deterministic: bool = False
    ignore: frozenset[str] = frozenset()
    infer: bool = True
    fixes: bool = True  # look for tested fixes
    fix_any_size: bool = False  # and do so however long the checks take
