"""Results that are not what the collective requires, and reduces of bytes that must not be combined."""

from collections.abc import Iterator

from hcclcheck.engine import BadOperand, Facts, Layer, WrongRange
from hcclcheck.model.collectives import ranks_in
from hcclcheck.rules.findings import Finding


class BadReduce(Finding):
    operand: BadOperand
    is_src: bool


class WrongResult(Finding):
    """The task, if there is one, writes the first of those bytes last."""

    wrong: WrongRange


def bad_reduces(facts: Facts) -> Iterator[Finding]:
    for operand in sorted(facts.replay.bad_operands, key=lambda operand: operand.task):
        yield BadReduce(
            code="reduce-undefined" if operand.input_offset is None else "misaligned",
            ranks=(facts.layout.spaces[operand.space].rank,),
            tasks=(operand.task,),
            operand=operand,
            is_src=facts.moves[operand.task].reads(operand.space, operand.start),
        )


def wrong_results(facts: Facts) -> Iterator[Finding]:
    for wrong in facts.wrong_ranges:
        writer = facts.history.last_writer(wrong.space, wrong.start)
        tasks = (writer.task,) if writer else ()
        yield WrongResult(code=_code(wrong), ranks=(wrong.rank,), tasks=tasks, call=wrong.call, wrong=wrong)


def _code(wrong: WrongRange) -> str:
    held, wanted = wrong.held, wrong.wanted_layers
    if held is None or held.is_zero:
        return "missing-data"
    if not wrong.required.reduced:
        return "wrong-source"
    everyone = wanted_twice = 0
    for layer in wanted:
        everyone, wanted_twice = everyone | layer.ranks, wanted_twice | everyone & layer.ranks
    # A custom result may take several parts of one rank's input, and then they have to be counted.
    surplus = [_times(rank, held.layers) - _times(rank, wanted) for rank in ranks_in(wanted_twice)]
    if everyone & ~held.ranks or (min(surplus, default=0) < 0 and held.is_whole):
        return "reduce-missing-rank"
    if held.twice & ~wanted_twice or max(surplus, default=0) > 0:
        return "reduce-duplicate"
    return "wrong-source" if held.ranks & ~everyone else "reduce-offset"


def _times(rank: int, layers: list[Layer]) -> int:
    return sum(layer.ranks >> rank & 1 for layer in layers)
