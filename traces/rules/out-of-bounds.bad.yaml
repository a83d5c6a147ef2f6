# The slot at offset 48 needs 80 bytes of scratch, and there are 64.
version: 1
name: OutOfBounds.bad
expect: [out-of-bounds]
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
buffers: {ccl: 64}
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 48, 32]}  # fault: 16 bytes past the end
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}
      - {op: copy, src: [ccl, 48, 32], dst: [output, 0, 32]}
