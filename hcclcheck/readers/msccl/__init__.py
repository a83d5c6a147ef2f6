"""MSCCL and RCCL algorithm XML."""

from collections.abc import Iterator
from functools import partial

from hcclcheck.documents.source import Source
from hcclcheck.model.trace import Case
from hcclcheck.readers.msccl.document import MAX_XML_CHARS, read_programs
from hcclcheck.readers.msccl.lowering import lower


def read(source: Source) -> Iterator[Case]:
    """One case for each placement that the file serves, in place first."""
    number = 0
    for program in read_programs(source.text(MAX_XML_CHARS)):
        for in_place in program.placements:
            number += 1
            name = source.case_name(number)
            yield Case(name, source.file, partial(lower, name, source.file, program, in_place))
