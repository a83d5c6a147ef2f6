# Both slices have the size of the data.
version: 1
name: SizeMismatch.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}  # fixed
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
