"""Every kind of algorithm as a `Subject`, which says what it serves and turns calls into traces."""
