"""Traces, parameters, collectives and results as plain data."""
