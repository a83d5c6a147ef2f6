# The receiver opens its buffer first, then waits for the data.
version: 1
name: Deadlock.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: wait, peer: 1, notify: open}
      - {op: write, peer: 1, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}  # fixed
      - {op: wait, peer: 0, notify: landed}
