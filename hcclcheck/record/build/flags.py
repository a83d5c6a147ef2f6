"""The flags that hcclcheck gives the compiler for an operator's files."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hcclcheck.base.errors import InputWarning
from hcclcheck.record.build.compiler import Compiler
from hcclcheck.record.build.project import Project

FRAME_FLAGS = ("-fno-omit-frame-pointer", "-fasynchronous-unwind-tables")
# They follow the user's flags: a stack needs every frame, and a line for each.
STACK_FLAGS = ("-O0", "-fno-inline", "-fno-lto", "-fPIC", *FRAME_FLAGS)
# Besides the compiler's usual ones. Each points at a likely bug, and not at a matter of style.
_WARNINGS = (
    "return-type", "uninitialized", "parentheses", "sequence-point", "misleading-indentation", "empty-body",
    "sizeof-pointer-memaccess", "tautological-compare", "unused-value", "address",
)  # fmt: skip
# runtime/undefined.cc has what these call.
_CHECKS = ("-fsanitize=bounds,return,unreachable,shift-exponent,signed-integer-overflow", "-D_GLIBCXX_ASSERTIONS")
_FILLED_STACKS = "-ftrivial-auto-var-init=pattern"
ADDRESSES = "-fsanitize=address"
# So an array that is too short for an answer of the API fails at that call. Other checks would only cost time there.
_ONLY_WRITES = ("--param=asan-instrument-reads=0", "--param=asan-stack=0", "--param=asan-globals=0")
# With a name missing, g++ can spend minutes on spelling hints for the errors that follow.
_GCC = ("-fmax-errors=4", "-fno-gnu-unique")


class Flags(NamedTuple):
    operator: Sequence[str]  # they go before the user's, which so win
    recorder: Sequence[str]  # for compiling and linking it
    warnings: Sequence[InputWarning]  # about checks that this compiler lacks


def choose_flags(compiler: Compiler, project: Project) -> Flags:
    operator = ["-std=c++17", *(flag for name in _WARNINGS for flag in (f"-W{name}", f"-Wno-error={name}"))]
    recorder: list[str] = []
    lacking: list[str] = []
    if not compiler.is_clang:
        # Without -fno-gnu-unique, all libraries share the static variables of inline functions and templates.
        operator += _GCC
    if project.counts_lines:
        operator.append("-fsanitize-coverage=" + ("bb,no-prune,trace-pc" if compiler.is_clang else "trace-pc"))
    if project.checks_behaviour:
        operator += _CHECKS
        if not compiler.is_clang:
            # It checks an array at the end of a struct too.
            operator.append("-fsanitize=bounds-strict")
        if compiler.can_build([_FILLED_STACKS]):
            operator.append(_FILLED_STACKS)
        else:
            lacking.append("a local variable that was never set may go unseen; that check needs g++ 12 or later")
    if _wants_addresses(compiler.user_flags, by_default=project.checks_behaviour):
        # Linked statically, it starts sooner.
        choices = [[ADDRESSES]] if compiler.is_clang else [[ADDRESSES, "-static-libasan"], [ADDRESSES]]
        recorder = next(filter(compiler.can_build, choices), [])
        if not recorder:
            lacking.append("an overrun of the heap may go unseen; for that check, install the package libasan")
        elif compiler.is_clang:
            operator.append(ADDRESSES)
        else:
            # Calls are quicker to compile than checks in line.
            operator += [ADDRESSES, "--param=asan-instrumentation-with-call-threshold=0"]
            recorder += _ONLY_WRITES
    return Flags(operator, recorder, [InputWarning(text) for text in lacking])


def for_linking(user_flags: Sequence[str]) -> list[str]:
    """The recorder holds AddressSanitizer already, and a process can have only one."""
    return [*user_flags, "-fno-sanitize=address,leak", "-fno-lto", "-Wl,-z,lazy", "-pthread"]


def abi_flags(flags: Iterable[str]) -> list[str]:
    """Those that lay out the standard library's classes. Our C++ needs the same ones as the user's."""
    return [flag for flag in flags if flag.startswith(("-D_GLIBCXX", "-stdlib"))]


def _wants_addresses(user_flags: Sequence[str], by_default: bool) -> bool:
    wanted = by_default
    for flag in user_flags:
        name, _, values = flag.partition("=")
        if name in ("-fsanitize", "-fno-sanitize") and {"address", "all"} & set(values.split(",")):
            wanted = name == "-fsanitize"
    return wanted
