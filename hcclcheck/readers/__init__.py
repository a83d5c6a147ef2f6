"""One module for each input format. Nothing here judges a trace."""
