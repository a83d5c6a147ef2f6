"""The built-in algorithms, by collective and by name."""

from contextlib import suppress

from hcclcheck.base.errors import InputError
from hcclcheck.base.spelling import parse_choice
from hcclcheck.generate.algorithms import BUILT_IN
from hcclcheck.generate.builder import Algorithm
from hcclcheck.model.vocabulary import COLLECTIVES

_ALIASES = {"hdr": "rhd", "tree": "nhr-tree", "oneshot": "mesh-one-shot", "twoshot": "mesh-two-shot"}
# Where a collective has this form under the other name.
_SAME_FORM = {"mesh": "mesh-two-shot", "mesh-two-shot": "mesh"}


def algorithms() -> dict[str, list[str]]:
    """The built-in algorithms of each collective. The first is its default."""
    offered = {name: [family for family, served in BUILT_IN.items() if name in served] for name in COLLECTIVES}
    return {name: families for name, families in offered.items() if families}


def choose(collective: str, algorithm: str | None) -> tuple[str, Algorithm]:
    """The algorithm's plain name and its function. None stands for the default."""
    offered = algorithms().get(collective)
    if not offered:
        raise InputError(f"{collective} has no built-in algorithm; name your own, as in my_algo.py:function")
    name = offered[0] if algorithm is None else built_in_name(algorithm)
    if name not in offered and _SAME_FORM.get(name) in offered:
        name = _SAME_FORM[name]
    if name not in offered:
        raise InputError(f"there is no {name} {collective}; its algorithms are {', '.join(offered)}")
    return name, BUILT_IN[name][collective]


def built_in_name(text: str) -> str:
    return parse_choice("algorithm", text, BUILT_IN, _ALIASES)


def is_built_in(text: str) -> bool:
    with suppress(InputError):
        return text.replace("_", "").replace("-", "").isalnum() and bool(built_in_name(text))
    return False
