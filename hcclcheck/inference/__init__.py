"""Picks the parameters that a trace does not state."""
