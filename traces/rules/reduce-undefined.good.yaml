# The first contribution is copied, and only the later ones are added.
version: 1
name: ReduceUndefined.good
collective: reduce
ranks: 2
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}  # fixed
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 0, notify: landed}
