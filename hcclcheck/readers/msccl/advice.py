"""What is worth saying about a file, apart from the faults of its steps."""

from collections.abc import Iterator

from hcclcheck.base.errors import InputWarning
from hcclcheck.model.collectives import WIDE_INPUT, WIDE_OUTPUT
from hcclcheck.model.task import OUTPUT, Slice
from hcclcheck.model.trace import Hint
from hcclcheck.readers.msccl.call import Call
from hcclcheck.readers.msccl.program import Program

IF_IN_PLACE = (
    "the file does not state `inplace`, and this fault is there only out of place; "
    'if it is for in-place calls, write inplace="1" or give --in-place'
)
_HOLES = ("missing-data", "reduce-undefined", "reduce-missing-rank")


def hints(program: Program, call: Call) -> Iterator[Hint]:
    if call.misfit:
        yield Hint(call.misfit, ("unknown-collective",))
    for copy in () if call.params.in_place else program.copies:
        text = f"line {copy.line} has a <copy> for these bytes, which no run time executes; write a cpy step instead"
        yield Hint(text, _HOLES, Slice(OUTPUT, copy.output_chunk * call.chunk_size, call.chunk_size), copy.gpu)


def refusals(program: Program) -> Iterator[InputWarning]:
    """The first `i_chunks` and the first `o_chunks` that a loader refuses. They allocate nothing."""
    for buffer, wide in (("i", WIDE_INPUT), ("o", WIDE_OUTPUT)):
        found = _start_past_the_end(program, buffer) or _disagreement(program, buffer, program.collective in wide)
        if found:
            yield found


def _declared(program: Program, gpu: int, buffer: str) -> int:
    return program.gpus[gpu].input_chunks if buffer == "i" else program.gpus[gpu].output_chunks


def _start_past_the_end(program: Program, buffer: str) -> InputWarning | None:
    for block in program.blocks.values():
        declared = _declared(program, block.gpu, buffer)
        for step in block.steps:
            for address in filter(None, (step.src, step.dst)):
                if address.buffer == buffer and address.chunk >= declared:
                    message = f"this step starts at chunk {address.chunk}, but gpu {block.gpu} has "
                    message += f'{buffer}_chunks="{declared}", so MSCCL\'s loader refuses the file'
                    return InputWarning(message, line=step.line)
    return None


def _disagreement(program: Program, buffer: str, is_wide: bool) -> InputWarning | None:
    loop_chunks, name = program.chunks_per_loop, program.collective
    if loop_chunks is None or name is None or name in ("custom", "gather", "scatter", "alltoallv"):
        return None
    blocks = program.ranks if name in WIDE_INPUT | WIDE_OUTPUT and not is_wide else 1
    for number, gpu in program.gpus.items():
        declared = _declared(program, number, buffer)
        if declared and declared * blocks != loop_chunks:
            message = f'{buffer}_chunks="{declared}" does not agree with nchunksperloop="{loop_chunks}" '
            return InputWarning(f"{message}for this {name}, so MSCCL's loader refuses the file", line=gpu.line)
    return None
