"""Runs the ranks of a built operator, and reads their records."""
