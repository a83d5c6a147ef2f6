"""From sources to libraries."""
