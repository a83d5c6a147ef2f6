# The whole recording.
version: 1
name: IncompleteTrace.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 1, notify: landed}  # fixed
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
