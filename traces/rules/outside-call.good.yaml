# The sender reports "landed" after it writes, which keeps rank 1 in the call until its output is complete.
version: 1
name: OutsideCall.good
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
      - {op: post, peer: 1, notify: landed}  # fixed
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: landed}
