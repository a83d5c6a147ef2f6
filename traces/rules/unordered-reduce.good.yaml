# Rank 2 adds into the root's output only when rank 1 has finished.
version: 1
name: UnorderedReduce.good
collective: reduce
ranks: 3
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: post, peer: 1, notify: turn}
      - {op: wait, peer: 1, notify: added}  # fixed
      - {op: post, peer: 2, notify: turn}
      - {op: wait, peer: 2, notify: added}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: turn}
      - {op: write_reduce, peer: 0, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: post, peer: 0, notify: added}
  - rank: 2
    tasks:
      - {op: wait, peer: 0, notify: turn}
      - {op: write_reduce, peer: 0, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: post, peer: 0, notify: added}
