"""Order, replay and the rules. No I/O and no formatting."""
