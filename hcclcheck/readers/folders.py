"""The trace files in a folder."""

import os

_EXTENSIONS = (".yaml", ".yml", ".json", ".log", ".txt", ".out", ".dot", ".xml")


def trace_files(folder: str) -> list[str]:
    """Files with a trace's extension, at any depth, in a stable order. Hidden files and folders are left out."""
    found: list[str] = []
    visited = set()
    # A folder that cannot be listed is given as a file, so that reading it is an error and not a silent gap.
    for parent, folders, files in os.walk(folder, onerror=lambda error: found.append(error.filename), followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and name.lower().removesuffix(".gz").endswith(_EXTENSIONS):
                path = os.path.join(parent, name)
                # Reading a named pipe would wait for ever. A broken link is kept, to be reported.
                if os.path.isfile(path) or not os.path.exists(path):
                    found.append(path)
    return found
