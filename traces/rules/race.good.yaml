# Two tiles go through one slot. The sender refills it only when the receiver says that it is free.
version: 1
name: Race.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 16], dst: [ccl, 0, 16]}
      - {op: post, peer: 1, notify: first}
      - {op: wait, peer: 1, notify: free}  # fixed
      - {op: write, peer: 1, src: [input, 16, 16], dst: [ccl, 0, 16]}
      - {op: post, peer: 1, notify: second}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: first}
      - {op: copy, src: [ccl, 0, 16], dst: [output, 0, 16]}
      - {op: post, peer: 0, notify: free}
      - {op: wait, peer: 0, notify: second}
      - {op: copy, src: [ccl, 0, 16], dst: [output, 16, 16]}
