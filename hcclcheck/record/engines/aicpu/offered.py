"""A transfer can reach a peer's input or output only where the peer has offered it on that channel."""

from hcclcheck.model.task import CCL, READS, Slice, Task
from hcclcheck.record.engines.aicpu.records import Move
from hcclcheck.record.play.world import Cursor, World
from hcclcheck.record.stops import misuse

_MOST_NAMED = 3


def need_offered(world: World, at: Cursor, record: Move, task: Task) -> None:
    """Raises Stop if the move uses bytes that were not offered. CCU kernels reach memory by tokens instead."""
    if record.channel is None:
        return
    channel = world.channels[at.lane.rank][record.channel]
    reads = task.op in READS
    far, address = (task.src, record.src) if reads else (task.dst, record.dst)
    # What passes the end of the buffer itself is left to the rule for that.
    if far.buffer == CCL or far.offset + far.size > world.memory.size(at.call, channel.peer, far.buffer):
        return
    regions = [region for region in channel.peers_regions if region.call <= at.call]
    offered_up_to = address
    for region in regions:
        if region.start <= offered_up_to:
            offered_up_to = max(offered_up_to, region.end)
    if offered_up_to >= address + far.size:
        return
    notes = [f"this is in call {at.call + 1}"]
    for region in regions:
        location = world.memory.locate(region.start)
        if location and (location.buffer, location.call) == (far.buffer, at.call) and len(notes) <= _MOST_NAMED:
            offered = _range(Slice(far.buffer, location.offset, region.end - region.start))
            registered = "".join(f", registered at {frame.file}:{frame.line}" for frame in region.source[:1])
            notes.append(f"rank {channel.peer} offers {offered} in call {region.call + 1}{registered}")
    message = f"{record.function} {'reads' if reads else 'writes'} {_range(far)} of rank {channel.peer}"
    raise misuse(at.lane.rank, f"{message}, which has not offered all of that on this channel", record.source, *notes)


def _range(part: Slice) -> str:
    return f"{part.buffer}[{part.offset:#x},{part.end:#x})"
