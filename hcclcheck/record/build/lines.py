"""Which lines of source each block of a library's code comes from."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from hcclcheck.base.errors import InputError
from hcclcheck.record.build.cache import Cache, digest
from hcclcheck.record.build.stand_in import NOT_THE_USERS
from hcclcheck.record.build.tools import Tools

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
    """Only of the user's files. The answer is cached."""

    def make(draft: Path) -> None:
        if shutil.which("objdump") is None:
            raise InputError("counting lines needs objdump, which is not found; install the package binutils")
        listing = Tools().run(["objdump", "-dl", "-j", ".text", "--no-show-raw-insn", library]).stdout
        blocks = _blocks(_ITEM.finditer(os.fsdecode(listing)))
        paths = {file: os.path.normpath(file) for file in blocks}
        users: Blocks = {}
        for file, path in paths.items():
            if Path(path).is_relative_to(root) or not NOT_THE_USERS.match(path):
                for line, offsets in blocks[file].items():
                    users.setdefault(path, {}).setdefault(line, []).extend(offsets)
        draft.write_text(json.dumps(users))

    blocks: Blocks = json.loads(Cache().get(f"{digest(library.name, root)}-blocks.json", make).read_bytes())
    return blocks


def _blocks(items: Iterable[re.Match[str]]) -> Blocks:
    blocks: Blocks = defaultdict(lambda: defaultdict(list))
    block = 0
    # The places since the last call. The last of them may be that of the next call, and so of the next block.
    places: list[tuple[str, str, int]] = []

    def assign(done: Iterable[tuple[str, str, int]]) -> None:
        for file, line, _ in done:
            blocks[file][line].append(block)

    for item in items:
        if item["file"]:
            places.append((item["file"], item["line"], item.end()))
        elif item["function"]:
            if block:
                assign(places)
            block, places = 0, []
        else:
            if block:
                starts_with_call = places and places[-1][2] + 1 == item.start()
                assign(places[:-1] if starts_with_call else places)
                places = places[-1:]
            block = int(item["block"], 16)
    if block:
        assign(places)
    return blocks
