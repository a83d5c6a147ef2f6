"""The trace files in a folder."""

import os

_EXTENSIONS = (".yaml", ".yml", ".json", ".log", ".txt", ".out", ".dot", ".xml")


def trace_files(folder: str) -> list[str]:
    """Files with a trace's extension, at any depth, in a stable order. Hidden files and folders are left out."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and name.lower().removesuffix(".gz").endswith(_EXTENSIONS):
                found.append(os.path.join(parent, name))
    return found
