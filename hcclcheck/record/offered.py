"""A transfer can reach a peer's input or output only where the peer has offered it on that channel."""

from hcclcheck.model.task import CCL, Op, Task
from hcclcheck.record.records import Record
from hcclcheck.record.stops import misuse
from hcclcheck.record.world import Cursor, World

_MOST_NAMED = 3


def need_offered(world: World, at: Cursor, record: Record, task: Task) -> None:
    """Raises Stop. It is not for CCU kernels, which reach memory by tokens."""
    if record.channel is None:
        return
    channel = world.channels[at.lane.rank][record.channel]
    reads = task.op in (Op.READ, Op.READ_REDUCE)
    far, address = (task.src, record.src) if reads else (task.dst, record.dst)
    # What passes the end of the buffer itself is left to the rule for that.
    if far.buffer == CCL or far.offset + far.size > world.memory.size(at.call, channel.peer, far.buffer):
        return
    regions = [it for it in channel.peers_regions if it.call <= at.call]
    reached = address
    for region in regions:
        if region.start <= reached:
            reached = max(reached, region.end)
    if reached >= address + far.size:
        return
    base = address - far.offset
    notes = [
        f"rank {channel.peer} offers {far.buffer}[{it.start - base:#x},{it.end - base:#x}) in call {it.call + 1}"
        + "".join(f", registered at {frame.file}:{frame.line}" for frame in it.source[:1])
        for it in regions
        if (found := world.memory.locate(it.start)) and found.buffer == far.buffer
    ]
    message = f"{record.text} {'reads' if reads else 'writes'} {far.buffer}[{far.offset:#x},{far.offset + far.size:#x})"
    message += f" of rank {channel.peer}, which has not offered all of that on this channel"
    raise misuse(at.lane.rank, message, record.source, f"this is in call {at.call + 1}", *notes[:_MOST_NAMED])
