"""The call that an algorithm file is checked for: its collective, and the size of a chunk."""

from dataclasses import replace
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import check_limit
from hcclcheck.model.collectives import ROOTED, WIDE_INPUT, WIDE_OUTPUT, size_parameter
from hcclcheck.model.params import Output, Params
from hcclcheck.model.task import INPUT, OUTPUT, Slice
from hcclcheck.model.vocabulary import COLLECTIVES
from hcclcheck.readers.msccl.program import Program

MAX_CHUNK_BYTES = 1 << 32

_INAPPLICABLE = ("stream-shape", "outside-call")


class Call(NamedTuple):
    params: Params
    chunk_size: int
    loop_chunks: int
    stated_bytes: int | None  # the size of the larger buffer, if the user gave a count
    # Why the result cannot be that of the collective. Hangs and races are judged all the same.
    misfit: str | None = None


def describe_call(program: Program, in_place: bool, given: Params) -> Call:
    """With no count given, a chunk is one element."""
    ranks = program.ranks
    if given.stated_ranks not in (None, ranks):
        raise InputError(f"the algorithm is for {ranks} gpus, not {given.stated_ranks}", line=program.line)
    label = program.collective if program.collective in COLLECTIVES and program.collective != "alltoallv" else "custom"
    params = Params(label, ranks, dtype="fp32", reduce="sum", in_place=in_place).overridden_by(given)
    params = replace(params, allow=(*(given.allow or ()), *_INAPPLICABLE))
    collective = params.collective or "custom"
    inputs = max(gpu.input_chunks for gpu in program.gpus.values())
    outputs = max(gpu.output_chunks for gpu in program.gpus.values())
    loop_chunks = program.chunks_per_loop or max(inputs, outputs, 1)

    misfit = None
    block_chunks = _block_chunks(program, collective, loop_chunks, max(inputs, outputs))
    if block_chunks is None:
        misfit = f"nchunksperloop is {loop_chunks}, which {collective} cannot share out among {ranks} gpus"
        collective, params = "custom", replace(params, outputs=None)
    if block_chunks is None or size_parameter(collective) != "count":
        chunk_size = params.element_size
        if collective == "custom":
            # In place, only the stated sizes show that one buffer is a block of the other.
            if not (inputs and outputs and loop_chunks == max(inputs, outputs) == ranks * min(inputs, outputs)):
                inputs = outputs = max(loop_chunks, inputs, outputs)
            params = _as_custom(params, inputs * chunk_size, outputs * chunk_size)
        return Call(params, chunk_size, loop_chunks, None, misfit)

    count = block_chunks if given.count is None else given.count
    if not count or count % block_chunks:
        raise InputError(f"the count must be a multiple of {block_chunks} above 0, or the run time ignores this file")
    chunk_size = count // block_chunks * params.element_size
    check_limit("bytes in a chunk", chunk_size, MAX_CHUNK_BYTES)
    params = _with_result(replace(params, count=count), block_chunks * chunk_size, ranks)
    return Call(params, chunk_size, loop_chunks, None if given.count is None else chunk_size * loop_chunks)


def _block_chunks(program: Program, collective: str, loop_chunks: int, declared_chunks: int) -> int | None:
    """The chunks in one rank's block. None if they do not divide."""
    ranks = program.ranks
    if collective not in WIDE_INPUT | WIDE_OUTPUT:
        return loop_chunks
    # RCCL cuts the block of these two into nchunksperloop, not the larger buffer.
    if program.collective in ("gather", "scatter") and declared_chunks == ranks * loop_chunks:
        return loop_chunks
    return None if loop_chunks % ranks else loop_chunks // ranks


def _with_result(params: Params, block: int, ranks: int) -> Params:
    """The same call, as `custom` where the collective of that name requires something else."""
    collective, root = params.collective, params.root
    if collective in ROOTED and root is None:
        inputs, outputs = (block * (ranks if collective in wide else 1) for wide in (WIDE_INPUT, WIDE_OUTPUT))
        return _as_custom(replace(params, outputs=None), inputs, outputs)
    if collective == "broadcast" and root is not None and not params.in_place:
        if root >= ranks:
            raise InputError(f"root: there is no gpu {root} among {ranks} gpus")
        # HCCL's broadcast has one buffer. This one fills the output.
        required = tuple(Output(rank, Slice(OUTPUT, 0, block), ((root, 0),)) for rank in range(ranks))
        return _as_custom(replace(params, outputs=required), block, block)
    return params


def _as_custom(params: Params, input_size: int, output_size: int) -> Params:
    buffers = {INPUT: input_size, OUTPUT: output_size, **params.buffers}
    return replace(params, collective="custom", count=None, root=None, buffers=buffers)
