# Each rank sends the block with the receiver's number.
version: 1
name: ReduceOffset.good
collective: reducescatter
ranks: 2
count: 8
dtype: fp32
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 32, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 1, notify: landed}
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}  # fixed
      - {op: post, peer: 0, notify: landed}
      - {op: copy, src: [input, 32, 32], dst: [output, 0, 32]}
      - {op: wait, peer: 0, notify: landed}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
