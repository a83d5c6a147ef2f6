# What `gen` writes of an AIV kernel, in short. Flags leave no tasks, so the fault stands beside them.
version: 1
name: FlagOverwritten.bad
expect: [flag-overwritten]
collective: allreduce
ranks: 1
count: 8
dtype: fp32
incidents:
  - code: flag-overwritten  # fault
    message: 'rank 0 core 0 can wait for ever: rank 0 core 1 can change the flag at rank 0 context[0x0,0x4) to 2 before it is read'
    ranks: [0]
    source: [kernel.asc:52 Await]
    notes: [let the writer wait until the flag has been read]
    stops: false
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
