# What `gen` writes when the recording of a C++ operator stops. The tasks are cut off, so they are left out.
version: 1
name: OperatorCrash.bad
expect: [operator-crash]
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
incidents:
  - code: operator-crash  # fault
    message: rank 0 divides by zero
    ranks: [0]
    source: [kernel.cc:58 AllReduceKernel]
streams: []
