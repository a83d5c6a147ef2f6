# Three fp32 elements are reduced in two halves of 6 bytes, which cuts the middle one in two.
version: 1
name: Misaligned.bad
expect: [misaligned]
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
      - {op: reduce, src: [ccl, 0, 6], dst: [output, 0, 6]}  # fault: bytes were divided, not elements
      - {op: reduce, src: [ccl, 6, 6], dst: [output, 6, 6]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 12], dst: [ccl, 0, 12]}
      - {op: post, peer: 0, notify: landed}
