# Rank 1's main stream starts stream 1 and joins it.
version: 1
name: StreamShape.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: post, notify: fork}  # fixed
      - {op: wait, notify: join}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    stream: 1
    tasks:
      - {op: wait, notify: fork}
      - {op: wait, peer: 0, notify: landed}
      - {op: post, notify: join}
