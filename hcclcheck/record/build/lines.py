"""Which lines of source each block of a library's code comes from."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from hcclcheck.base.errors import InputError
from hcclcheck.record.build.cache import Cache, digest
from hcclcheck.record.build.tools import Tools
from hcclcheck.record.folders import is_users

# For each file and line, the blocks with code of that line. A block is named by the offset after its first call.
Blocks = dict[str, dict[str, list[int]]]

# In objdump's listing: the start of a function, a place, or the call that starts a block, up to the next address.
_ITEM = re.compile(
    r"^(?:(?P<function>[0-9a-f]+ <)"
    r"|(?P<file>/.*):(?P<line>[0-9]+)(?: \(discriminator [0-9]+\))?$"
    r"| .*<__sanitizer_cov_trace_pc[@>].*(?=(?:\n\S.*)*\n +(?P<block>[0-9a-f]+):))",
    re.MULTILINE,
)


def blocks_of(library: Path, root: Path) -> Blocks:
    """The blocks of each line in the user's files. The answer is cached."""

    def users_blocks() -> Blocks:
        if shutil.which("objdump") is None:
            raise InputError("counting lines needs objdump, which is not found; install the package binutils")
        listing = Tools().run(["objdump", "-dl", "-j", ".text", "--no-show-raw-insn", library]).stdout
        blocks: Blocks = defaultdict(lambda: defaultdict(list))
        for block, places in _places_by_block(os.fsdecode(listing)):
            for place in places:
                blocks[os.path.normpath(place["file"])][place["line"]].append(block)
        return {path: lines for path, lines in blocks.items() if is_users(path, root)}

    blocks: Blocks = Cache().value(f"{digest(library.name, root)}-blocks", users_blocks)
    return blocks


def _places_by_block(listing: str) -> Iterator[tuple[int, list[re.Match[str]]]]:
    block = 0
    # The places since the last call. The last of them may be that of the next call, and so of the next block.
    places: list[re.Match[str]] = []
    for item in _ITEM.finditer(listing):
        if item["file"]:
            places.append(item)
        elif item["function"]:
            if block:
                yield block, places
            block, places = 0, []
        else:
            if block:
                starts_with_call = places and places[-1].end() + 1 == item.start()
                yield block, places[:-1] if starts_with_call else places
                places = places[-1:]
            block = int(item["block"], 16)
    if block:
        yield block, places
