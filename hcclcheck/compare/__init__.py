"""`diff`: whether two traces have the same tasks, apart from the names of side streams and notifies."""
