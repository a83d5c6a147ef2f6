# Two ranks park their inputs in each other's scratch. That fits no collective, and none is stated, so only order and
# bounds are checked. Without `expect`, the case is inconclusive.
version: 1
name: UnknownCollective.bad
expect: [unknown-collective]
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
