# Three fp32 elements are reduced in two parts of whole elements.
version: 1
name: Misaligned.good
collective: reduce
ranks: 2
count: 3
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 12], dst: [output, 0, 12]}
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, src: [ccl, 0, 8], dst: [output, 0, 8]}  # fixed
      - {op: reduce, src: [ccl, 8, 4], dst: [output, 8, 4]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 12], dst: [ccl, 0, 12]}
      - {op: post, peer: 0, notify: landed}
