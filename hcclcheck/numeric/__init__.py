"""Traces run on real numbers. It needs the extra `numeric`."""
