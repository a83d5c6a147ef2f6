"""One module for each trace format that hcclcheck writes."""
