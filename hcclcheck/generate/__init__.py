"""Traces from Python: the builder, the built-in algorithms and fault injection."""
