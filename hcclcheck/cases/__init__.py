"""The way of a case from its source to its result: choosing, loading, checking and converting."""
