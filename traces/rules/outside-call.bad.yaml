# The sender reports "landed" before it writes, so rank 1 can return while its output is still being filled.
version: 1
name: OutsideCall.bad
expect: [outside-call]
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: wait, peer: 1, notify: open}
      - {op: post, peer: 1, notify: landed}  # fault: too early
      - {op: write, peer: 1, src: [input, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: landed}
