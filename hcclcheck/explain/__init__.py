"""Tested fixes, and answers to questions about a trace."""
