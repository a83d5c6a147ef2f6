"""The entry for the layers above that edit, rebuild or debug an operator."""

from collections.abc import Callable, Sequence

from hcclcheck.model.trace import Trace
from hcclcheck.record.build.rebuilding import NotBuilt, Purpose, Rebuilder
from hcclcheck.record.engines.ccu.launch_notes import launch_note, skipping_note
from hcclcheck.record.run.alone import debug, output_of, recorded
from hcclcheck.record.run.resident import Repeated, Resident, Run


def launch_notes(record: Callable[[], Sequence[Trace]], rank: int, lacks_tasks: bool) -> list[str]:
    """What the rank's CCU kernels are given, in the case that `record` makes, and which tasks they skip."""
    job, runs, traces = recorded(record)
    tasks = (task for trace in traces for stream in trace.streams if stream.rank == rank for task in stream.tasks)
    issued = {task.source for task in tasks}
    notes = [
        note
        for run in runs[rank : rank + 1]
        for note in (launch_note(run, job.memory), lacks_tasks and skipping_note(run, issued))
    ]
    return [note for note in notes if note]
