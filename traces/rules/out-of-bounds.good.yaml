# The slot at offset 32 ends where the scratch does.
version: 1
name: OutOfBounds.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
buffers: {ccl: 64}
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 32, 32]}  # fixed
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}
      - {op: copy, src: [ccl, 32, 32], dst: [output, 0, 32]}
