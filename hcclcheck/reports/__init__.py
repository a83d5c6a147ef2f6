"""One module for each report format. Nothing here decides a verdict."""
