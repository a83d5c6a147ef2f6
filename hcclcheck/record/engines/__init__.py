"""Each engine lowers its own records to moves, posts, waits and edges."""
