"""Edits that were proposed one by one, as a set that can be applied."""

from collections import defaultdict
from collections.abc import Iterable

from hcclcheck.fixes.edits import Edit, Editor, Gap, Handshake, Relocation


def tidy(editor: Editor, edits: Iterable[Edit]) -> list[Edit]:
    """Each once, and without those that another makes needless."""
    lane = editor.facts.graph.lane
    kept: list[Edit] = []
    moved: dict[int, Gap] = {}
    shakes: dict[tuple[int, int], list[Handshake]] = defaultdict(list)
    for edit in dict.fromkeys(edits):
        if isinstance(edit, Relocation):
            farthest = max if edit.gap.after else min
            moved[edit.task] = farthest(edit.gap, moved.get(edit.task, edit.gap))
        elif isinstance(edit, Handshake):
            shakes[lane[edit.post.task], lane[edit.wait.task]].append(edit)
        else:
            kept.append(edit)
    for between in shakes.values():
        # A later post with an earlier wait orders all that this one would.
        needed: list[Handshake] = []
        for shake in sorted(sorted(between, key=lambda shake: shake.wait), key=lambda shake: shake.post, reverse=True):
            if not needed or shake.wait < needed[-1].wait:
                needed.append(shake)
        kept += reversed(needed)
    return [*kept, *(Relocation(task, gap) for task, gap in moved.items())]
