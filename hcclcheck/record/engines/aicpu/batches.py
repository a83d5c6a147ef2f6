"""The order among the entries of a batch transfer.

Only the last entry, and a record of notify 1, come after all that are ahead of them. Any other write or notify comes
only after the reads ahead of it, so it runs beside its thread. That hardware does reorder them is presumed.
"""

from hcclcheck.model.task import READS, Op, Task
from hcclcheck.record.engines.aicpu.records import Batchable, ChannelSignal
from hcclcheck.record.play.tracer import Lane, Place, Tracer
from hcclcheck.record.play.world import Cursor

_ORDERED_NOTIFY = 1
# In a batch of two, the second entry is the last, so they are in order.
_LEAST_RELAXED_SIZE = 3


class Batches:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        # For each thread, by their numbers, the last task of each entry that runs beside it now.
        self._beside: dict[Lane, dict[int, Place]] = {}

    def add(self, at: Cursor, record: Batchable, entry: int, task: Task | None) -> None:
        """Adds the task of an entry's record. A transfer of no bytes has none."""
        tracer = self._tracer
        if record.batch_size >= _LEAST_RELAXED_SIZE:
            if entry == record.batch_size - 1:
                task = task or Task(Op.NOP, source=record.source)
                for place in self._beside.pop(at.lane, {}).values():
                    tracer.order_next(place, at.lane)
            elif task and task.op not in READS:
                self._add_beside(at, record, entry, task)
                return
        if task:
            tracer.add(at.call, at.lane, task, f"entry {entry} of the batch")

    def _add_beside(self, at: Cursor, record: Batchable, entry: int, task: Task) -> None:
        tracer = self._tracer
        side = tracer.lane(at.lane.rank, f"batches of {at.lane.name}", beside=True, ordered=False)
        entries = self._beside.setdefault(at.lane, {})
        if entry in entries:
            # This is the notify of a write.
            tracer.order_next(entries[entry], side)
        elif isinstance(record, ChannelSignal) and record.index == _ORDERED_NOTIFY:
            for place in entries.values():
                tracer.order_next(place, side)
            entries.clear()
        context = f"entry {entry} of the batch, whose entries are presumed to run in any order"
        entries[entry] = tracer.start(at.call, at.lane, side, [task], context)
