# The kernel keeps the rules for flags.
version: 1
name: FlagRace.good
collective: allreduce
ranks: 1
count: 8
dtype: fp32
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
