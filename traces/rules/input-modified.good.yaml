# The root sums in its output and leaves its input alone.
version: 1
name: InputModified.good
collective: reduce
ranks: 2
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: wait, peer: 1, notify: landed}
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}  # fixed
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 0, notify: landed}
