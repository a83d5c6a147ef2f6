"""Finds the wrong line of a C++ subject: it tries many small edits, and keeps one that passes a wide gate."""
