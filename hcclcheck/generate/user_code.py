"""Loading and running a user's algorithm, so that what goes wrong in it is told as theirs."""

import linecache
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache, wraps
from inspect import Parameter, isasyncgenfunction, iscoroutinefunction, isfunction, isgeneratorfunction, signature
from types import ModuleType

from hcclcheck.base.errors import InputError, Unsupported, UserCodeError, placed
from hcclcheck.base.limits import check_limit
from hcclcheck.base.spelling import near_spelling
from hcclcheck.generate.builder import Algorithm

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_OUR_PLUMBING = {function.__code__.co_filename for function in (contextmanager, wraps)}
_MOST_SOURCE_BYTES = 16 << 20
_MOST_FRAMES_SHOWN = 12


def names_a_file(algorithm: str) -> bool:
    return ":" in algorithm or algorithm.lower().endswith(".py")


def file_and_function(spec: str) -> tuple[str, str]:
    """From `file.py:function`, or pytest's `file.py::function`. The function is empty if it is left out."""
    if spec.lower().endswith(".py"):
        return spec, ""
    path, _, function = spec.rpartition(":")
    return path.removesuffix(":"), function.strip().removesuffix("()")


def load_algorithm(spec: str, keywords: Sequence[str] = ()) -> Algorithm:
    path, name = file_and_function(spec)
    try:
        with open(path, "rb") as file:
            source = file.read(_MOST_SOURCE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', error)}", path or spec) from None
    with placed(path):
        check_limit("bytes of Python", len(source), _MOST_SOURCE_BYTES)
    module = _run_file(path, os.path.abspath(path), source)
    function = getattr(module, name, None)
    if not callable(function):
        functions = {key: value for key, value in vars(module).items() if isfunction(value)}
        names = [key for key, value in functions.items() if value.__module__ == module.__name__]
        hint = near_spelling(name, names) or (f"; it has {', '.join(names[:20])}" if names else "")
        problem = f"it has no function '{name}'" if name else f"name the function too, as in {path}:FUNCTION"
        raise InputError(problem + hint, path)
    with placed(path, getattr(getattr(function, "__code__", None), "co_firstlineno", None)):
        need_algorithm(function, keywords)
    algorithm: Algorithm = function
    return algorithm


def need_algorithm(function: Algorithm, keywords: Sequence[str] = ()) -> None:
    name = function_name(function)
    if isgeneratorfunction(function) or iscoroutinefunction(function) or isasyncgenfunction(function):
        raise InputError(f"{name} must be a plain function: with yield or async, calling it would add no task")
    try:
        signature(function).bind(None, **dict.fromkeys(keywords))
    except TypeError:
        raise InputError(_wrong_arguments(name, list(signature(function).parameters.values()), keywords)) from None
    except ValueError:
        pass  # no signature to go by


def _wrong_arguments(name: str, parameters: Sequence[Parameter], keywords: Sequence[str]) -> str:
    taken = [parameter.name for parameter in parameters[1:]]
    if stray := next((keyword for keyword in keywords if keyword not in taken), None):
        hint = near_spelling(stray, taken) or (f"; it takes {', '.join(taken)}" if taken else "")
        return f"{name} takes no option '{stray}'{hint}"
    required = (parameter.name for parameter in parameters[1:] if parameter.default is Parameter.empty)
    needed = [keyword for keyword in required if keyword not in keywords]
    how = f"; give `{needed[0]}` a default, or a value with --option {needed[0]}=..." if needed else ""
    return f"an algorithm takes one argument, the rank: def {name}(rank){how}"


def function_name(function: Algorithm) -> str:
    name: str = getattr(getattr(function, "func", function), "__name__", "")
    return name if name.isidentifier() else "algorithm"


@lru_cache(maxsize=8)
def _run_file(path: str, absolute: str, source: bytes) -> ModuleType:
    module = ModuleType(f"hcclcheck_user_{len(sys.modules)}")
    module.__file__ = absolute
    sys.modules[module.__name__] = module
    # The file may import its neighbours. They come last, so that a stray `random.py` cannot break this program.
    if os.path.dirname(absolute) not in sys.path:
        sys.path.append(os.path.dirname(absolute))
    if source.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError("it is saved as UTF-16, which Python cannot run; save it as UTF-8", path)
    with as_theirs(path):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def as_theirs(path: str) -> Iterator[None]:
    """Turns an exception into a UserCodeError. What the code prints goes to standard error, clear of the trace."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Unsupported, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        raise _told_as_theirs(error, path) from None


def _told_as_theirs(error: BaseException, path: str) -> InputError:
    linecache.checkcache(path)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_PACKAGE, "<frozen")) and frame.filename not in _OUR_PLUMBING
    ]
    places = [(frame.filename, frame.lineno, f", in {frame.name}", frame.line) for frame in frames]
    text = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or path, error.lineno, "", error.text))
        text = error.msg
    file, line = next(((file, line) for file, line, _, _ in reversed(places) if file == path), (path, None))
    if isinstance(error, InputError):
        return error.at(file, line)
    message = f"your code raised {type(error).__name__}"
    shown = UserCodeError(f"{message}: {text}" if text else message, file, line)
    shown.traceback = tuple(
        row
        for file, line, function, source in places[-_MOST_FRAMES_SHOWN:]
        for row in (f'  File "{file}", line {line}{function}', f"    {(source or '').strip()}")
        if row.strip()
    )
    return shown
