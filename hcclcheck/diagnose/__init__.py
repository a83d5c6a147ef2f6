"""Witnesses and words for what the rules have found. They are built late, and only for what is reported."""
