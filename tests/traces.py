"""Small traces in a short notation: `rank:stream task; task`, one stream a line."""

import re

_SLICE = re.compile(r"(\w+)\[(\d+),(\d+)\]")


def trace_text(streams, **keys):
    """A task is `op`, then any of: a peer, a notify, slices as `buffer[offset,size]`, and `key=value`.

    The first task stands on line `len(keys) + 5`, and each stream takes three lines more than it has tasks.
    """
    lines = [f"{key}: {value}" for key, value in keys.items()] + ["streams:"]
    for row in streams.strip().splitlines():
        place, _, tasks = row.strip().partition(" ")
        rank, _, stream = place.partition(":")
        lines += [f"  - rank: {rank}", f"    stream: {stream or 0}", "    tasks:"]
        lines += [f"      - {{{_task(*task.split())}}}" for task in tasks.split(";")]
    return "\n".join(lines) + "\n"


def _task(op, *words):
    keys, sides = [f"op: {op}"], ["dst"] if op == "zero" else ["src", "dst"]
    for word in words:
        if piece := _SLICE.fullmatch(word):
            keys.append(f"{sides.pop(0)}: [{', '.join(piece.groups())}]")
        elif "=" in word:
            keys.append(word.replace("=", ": "))
        else:
            keys.append(f"{'peer' if word.isdigit() else 'notify'}: {word}")
    return ", ".join(keys)
