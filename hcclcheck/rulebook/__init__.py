"""The long account of each rule, for `hcclcheck explain`."""
