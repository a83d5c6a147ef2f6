# Rank 1 receives on stream 1, which its main stream never starts. So it can run during the call before.
version: 1
name: StreamShape.bad
expect: [stream-shape]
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
      - {op: wait, notify: join}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    stream: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}  # fault: the first task must be a wait on this rank
      - {op: post, notify: join}
