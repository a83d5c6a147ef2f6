"""The call stacks of an algorithm, taken as it adds its tasks."""

import contextlib
import linecache
import os
from inspect import CO_GENERATOR
from types import FrameType

from hcclcheck.model.stack import MAX_FRAMES, Frame, Stack

_BUILDER_FOLDER = os.path.dirname(__file__)
# What calls an algorithm. Frames further out are no part of it.
_OUTERMOST = os.path.join(_BUILDER_FOLDER, "builder.py")


class Stacks:
    """Numbers each distinct stack. The builder's own frames are left out."""

    def __init__(self) -> None:
        self.known: list[Stack] = [()]
        # By the number of the callers' stack, the id of the code, and the instruction in it.
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._codes: list[object] = []  # held, so that no other code gets their ids
        # While a function runs, its callers stand still. So they are looked at once.
        self._callers: dict[FrameType, int] = {}

    def number(self, frame: FrameType) -> int:
        callers = self._callers.get(frame)
        if callers is None:
            return self._number_new(frame)
        return self._numbers.get((callers, id(frame.f_code), frame.f_lasti)) or self._extend(callers, frame)

    def _number_new(self, frame: FrameType) -> int:
        if len(self._callers) > 4 * MAX_FRAMES:
            self._callers.clear()
        new, number = [frame], 0
        while (outer := new[-1].f_back) and outer.f_code.co_filename != _OUTERMOST:
            if outer in self._callers:
                number = self.number(outer)
                break
            new.append(outer)
        for inner in reversed(new):
            # A generator can be resumed from anywhere.
            if not inner.f_code.co_flags & CO_GENERATOR:
                self._callers[inner] = number
            number = self._extend(number, inner)
        return number

    def _extend(self, callers: int, frame: FrameType) -> int:
        code = frame.f_code
        key = callers, id(code), frame.f_lasti
        if key not in self._numbers:
            self._codes.append(code)
            file, line = code.co_filename, frame.f_lineno or 0
            if os.path.dirname(file) == _BUILDER_FOLDER or file == contextlib.__file__:
                self._numbers[key] = callers
            else:
                innermost = Frame(file, line, code.co_name, linecache.getline(file, line).strip())
                self._numbers[key] = len(self.known)
                self.known.append((innermost, *self.known[callers])[:MAX_FRAMES])
        return self._numbers[key]
