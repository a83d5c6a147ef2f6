"""hcomm's analyzer for Ascend 950 prints only the topic of a local notify, not the two queues that it joins."""

from dataclasses import replace

from hcclcheck.model.task import Op, Stream


def name_local_notifies(streams: list[Stream]) -> str | None:
    """Adds the waiting queue to each local notify. Returns why it cannot, if so."""
    users: dict[tuple[int, str], set[int]] = {}
    for stream in streams:
        for task in stream.tasks:
            if task.notify and task.peer is None:
                users.setdefault((stream.rank, task.notify), set()).add(stream.id)
    for (rank, topic), queues in users.items():
        if len(queues) > 2:
            return (
                f"{len(queues)} queues of rank {rank} use {topic}, and the Ascend 950 analyzer does not print which "
                "queue a post is for; give each pair of queues a topic of its own"
            )
    for stream in streams:
        for at, task in enumerate(stream.tasks):
            if task.notify and task.peer is None:
                others = users[stream.rank, task.notify] - {stream.id}
                waiter = others.pop() if others and task.op is Op.POST else stream.id
                stream.tasks[at] = replace(task, notify=f"{task.notify} of queue {waiter}")
    return None
