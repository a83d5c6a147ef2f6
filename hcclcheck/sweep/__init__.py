"""Checks an algorithm at many sizes and topologies."""
