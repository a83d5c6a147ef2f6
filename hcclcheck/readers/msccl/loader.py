"""What a run time's loader makes of the steps: it drops nops, fuses reductions and numbers what is left."""

from bisect import bisect_left
from dataclasses import dataclass, field

from hcclcheck.readers.msccl.program import RECEIVES, SENDS, Connection, Program, Step, ThreadBlock

_FUSION_CUT = 16


@dataclass(eq=False)
class Instruction:
    """What a tb runs as one: a step, or a run of `re` steps."""

    block: ThreadBlock
    steps: list[Step]
    # The steps whose dependencies it waits for, and the instruction that releases each, if any does.
    waits: list[Step]
    releasers: list["Instruction | None"] = field(default_factory=list)
    number: int = 0

    @property
    def last(self) -> Step:
        """Its `cnt` and `hasdep` hold for a whole run."""
        return self.steps[-1]

    @property
    def outgoing(self) -> Connection | None:
        return self.block.outgoing if self.last.type in SENDS and self.last.chunks else None

    @property
    def incoming(self) -> Connection | None:
        return self.block.incoming if self.last.type in RECEIVES and self.last.chunks else None


Loaded = dict[ThreadBlock, list[Instruction]]


def load(program: Program) -> Loaded:
    blocks = [program.blocks[key] for key in sorted(program.blocks)]
    loaded = None if program.old_dialect else _load_today(blocks)
    if loaded is None:
        loaded = {block: [_alone(block, step) for step in block.steps] for block in blocks}
    publishers = {(block.gpu, block.id): [entry for entry in loaded[block] if entry.last.hasdep] for block in blocks}
    for block, instructions in loaded.items():
        for instruction in instructions:
            for wait in instruction.waits:
                candidates = publishers.get((block.gpu, wait.depid), [])
                found = bisect_left(candidates, wait.deps, key=lambda candidate: candidate.number)
                instruction.releasers.append(candidates[found] if found < len(candidates) else None)
    return loaded


def _alone(block: ThreadBlock, step: Step) -> Instruction:
    """The run time of 2021 took each step as it is."""
    return Instruction(block, [step], [step] if step.depid >= 0 else [], number=step.position)


def _load_today(blocks: list[ThreadBlock]) -> Loaded | None:
    """None if today's loaders refuse a chain of nops, which marks the file as one of 2021."""
    loaded: Loaded = {}
    for block in blocks:
        instructions = loaded[block] = []
        waits: list[Step] = []
        run_is_open, reductions = False, 0
        for step in block.steps:
            if step.depid >= 0:
                waits.append(step)
            if step.type == "nop":
                continue
            if run_is_open and _continues(instructions[-1].last, step):
                instructions[-1].steps.append(step)
            elif waits and step.depid < 0:
                return None
            else:
                instructions.append(Instruction(block, [step], waits))
                waits = []
            reductions += step.type == "re"
            run_is_open = step.type == "re" and not step.hasdep and reductions != _FUSION_CUT
        number = -1
        for instruction in instructions:
            number += max(1, len(instruction.waits)) + len(instruction.steps) - 1
            instruction.number = number
    return loaded


def _continues(earlier: Step, later: Step) -> bool:
    if later.type != "re" or later.depid >= 0 or earlier.src is None or later.src is None:
        return False
    return earlier.dst == later.dst and earlier.src.buffer == later.src.buffer
