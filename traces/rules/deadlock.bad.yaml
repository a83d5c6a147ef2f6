# The sender waits for "open" before it writes. The receiver waits for the data before it posts "open".
version: 1
name: Deadlock.bad
expect: [deadlock]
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
      - {op: wait, peer: 0, notify: landed}  # fault: ahead of the post that it depends on
      - {op: post, peer: 0, notify: open}
