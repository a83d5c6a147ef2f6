"""Interprets the programs of CCU kernels."""
