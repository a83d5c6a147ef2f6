"""The rules. Each adds the faults it finds to a `Findings`."""
