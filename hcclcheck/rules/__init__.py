"""The rules. Each is a function from facts to findings, and none words them."""
