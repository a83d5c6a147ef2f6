# A chain 2 -> 1 -> 0 in which each rank adds its input and passes on the partial sum.
version: 1
name: ReduceMissingRank.good
collective: reduce
ranks: 3
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: wait, peer: 1, notify: landed}
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: wait, peer: 2, notify: landed}
      - {op: reduce, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: write, peer: 0, src: [ccl, 0, 32], dst: [ccl, 0, 32]}  # fixed
      - {op: post, peer: 0, notify: landed}
  - rank: 2
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 1, notify: landed}
