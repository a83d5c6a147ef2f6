"""Builds a C++ operator, runs it on a stand-in for HCCL, and gives the traces of its calls."""
