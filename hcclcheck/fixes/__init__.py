"""Proposes edits to a trace, tests them and applies them."""
