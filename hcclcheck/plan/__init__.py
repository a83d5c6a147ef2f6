"""Which calls of a training step to checkpoint, and the collectives that follow."""
