"""What HCCL-VM's checker log and its graph file have in common, and the parts of their readers."""
