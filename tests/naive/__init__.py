"""A second, deliberately slow reading of the rules. It shares only the trace types with the checker."""
