# What `gen` writes of an AIV kernel, in short. Flags leave no tasks, so the fault stands beside them.
version: 1
name: FlagRace.bad
expect: [flag-race]
collective: allreduce
ranks: 1
count: 8
dtype: fp32
incidents:
  - code: flag-race  # fault
    message: rank 0 core 0 and rank 0 core 1 write the flag at rank 0 context[0x0,0x4), in no fixed order
    ranks: [0]
    source: [kernel.asc:40 Raise]
    notes: [either value can stay]
    stops: false
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
