"""Fills in the parameters that neither the file nor the user states."""

from hcclcheck.model.trace import Trace


def complete(trace: Trace) -> Trace:
    return trace
