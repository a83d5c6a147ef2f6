"""From the records of all ranks to traces."""
