"""Text files as people save them, and YAML and JSON with line numbers: for traces, parameters, networks and models."""
