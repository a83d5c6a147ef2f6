# Two ranks park their inputs in each other's scratch, and `outputs` says that this is the goal.
version: 1
name: UnknownCollective.good
collective: custom  # fixed
buffers: {input: 32, output: 0}
outputs:
  - {rank: 0, dst: [ccl, 0, 32], sources: [[1, 0]]}
  - {rank: 1, dst: [ccl, 0, 32], sources: [[0, 0]]}
ranks: 2
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 1, notify: landed}
      - {op: wait, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 0, notify: landed}
      - {op: wait, peer: 0, notify: landed}
