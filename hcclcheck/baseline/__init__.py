"""Tells the faults that a baseline has from new ones."""
