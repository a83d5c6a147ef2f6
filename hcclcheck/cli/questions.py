"""What the commands share that ask about one task or byte."""

from hcclcheck.analysis.execution import Execution
from hcclcheck.cli.values import Parsed
from hcclcheck.explain.places import Place, find_task, parse_place
from hcclcheck.model.errors import InputError

PLACE = Parsed("RANK:STREAM:INDEX", parse_place)


def one_call_task(execution: Execution, place: Place | None) -> int | None:
    if place is not None and place.call:
        raise InputError("--after looks at one call, so it takes no @CALL")
    return None if place is None else find_task(execution.graph, place)
