"""Check collective-communication task traces. Only the names in `__all__` are public."""
