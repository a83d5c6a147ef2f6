"""Steps and waits in the words of the XML file."""

from hcclcheck.base.phrases import plural
from hcclcheck.model.wording import Wording
from hcclcheck.readers.msccl.fifo import Pacing
from hcclcheck.readers.msccl.loader import Instruction
from hcclcheck.readers.msccl.memory import BUFFERS
from hcclcheck.readers.msccl.program import Address, Connection, Program, Step


def wording(chunk_size: int, buffers: dict[str, str], *, only_messages: bool) -> Wording:
    """`only_messages` says that each wait is a receive. Else some wait in vain for a dependency or for room."""
    post, wait = ("send", "receive") if only_messages else ("signal", "wait")
    return Wording(
        "gpu",
        "tb",
        "step ",
        chunk_size,
        buffers,
        notify="message",
        post=post,
        wait=wait,
        bare_local_notifies=True,
        bare_remote_notifies=True,
    )


def step_text(instruction: Instruction, step: Step) -> str:
    """`rrcs gpu 3 + input chunk 2 -> input chunk 2 and gpu 1`."""
    chunks, incoming, outgoing = instruction.last.chunks, instruction.incoming, instruction.outgoing
    if not chunks:
        return step.type
    sources = (incoming and f"gpu {incoming.sender}", step.src and _span(step.src, chunks))
    targets = (step.dst and _span(step.dst, chunks), outgoing and f"gpu {outgoing.receiver}")
    return f"{step.type} {' + '.join(filter(None, sources))} -> {' and '.join(filter(None, targets))}"


def dependency_text(step: Step, releaser: Instruction | None) -> str:
    text = f"{step.type} depends on tb {step.depid} step {step.deps}"
    if releaser is None or releaser.last.position == step.deps:
        return text
    return f"{text}, which only its step {releaser.last.position} publishes"


def unreleased_text(program: Program, gpu: int, step: Step) -> str:
    """Why no step releases a dependency."""
    target = program.blocks.get((gpu, step.depid))
    if target is None:
        reason = f"gpu {gpu} has no such tb"
    elif step.deps >= len(target.steps):
        reason = f"that tb has {plural(len(target.steps), 'step')}"
    elif not (flagged := [later for later in target.steps[max(0, step.deps) :] if later.hasdep]):
        reason = 'neither that step nor a later one has hasdep="1"'
    elif all(later.type == "nop" for later in flagged):
        reason = "the loader drops a nop's hasdep"
    else:
        reason = "the run time does not count the nops that it drops, so that tb publishes lower numbers"
    return f"{dependency_text(step, None)}, but {reason}"


def room_text(text: str, connection: Connection, pacing: Pacing, part: int, parts: int) -> str:
    room = f"room on chan {connection.channel}, which holds {pacing.depth} messages"
    if parts == 1:
        return f"{text} needs {room}"
    return f"{text} is {parts} messages in {pacing.hanging_calls or 'large calls'}; number {part + 1} needs {room}"


def _span(address: Address, chunks: int) -> str:
    name, first = BUFFERS[address.buffer], address.chunk
    return f"{name} chunk {first}" if chunks == 1 else f"{name} chunks {first}-{first + chunks - 1}"
