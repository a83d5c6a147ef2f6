"""Traces from Python: the builder, the built-in algorithms, fault injection and sweeps."""
