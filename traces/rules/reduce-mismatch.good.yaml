# The task uses the call's operator.
version: 1
name: ReduceMismatch.good
collective: reduce
ranks: 2
count: 8
dtype: fp32
reduce: max
root: 0
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, reduce: max, src: [ccl, 0, 32], dst: [output, 0, 32]}  # fixed
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 0, notify: landed}
