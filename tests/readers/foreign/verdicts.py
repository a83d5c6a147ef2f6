"""Short forms of a result, for assertions."""

PASSED = ("passed", set())
INCOMPLETE = ("inconclusive", {"incomplete-trace"})
UNKNOWN = ("inconclusive", {"unknown-collective"})


def failed(*codes):
    return "failed", set(codes)


def verdict(result):
    return result.status, set(result.codes)


def said(result):
    """Every word of the diagnostics."""
    return "\n".join(
        text
        for it in result.diagnostics
        for text in (it.message, *it.notes, *(f"{task.place}: {task.action}" for task in it.tasks))
    )
