# Ranks 0 and 1 compute (a+b)+c, and rank 2 computes (c+a)+b. In floating point those can differ.
# Only --deterministic looks for that, so this case has no `expect` and passes without the flag. To see the fault:
#   hcclcheck run --deterministic traces/rules/reduce-order.bad.yaml
version: 1
name: ReduceOrder.bad
collective: allreduce
ranks: 3
count: 8
dtype: fp32
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: write, peer: 2, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 1, notify: landed}
      - {op: post, peer: 2, notify: landed}
      - {op: wait, peer: 1, notify: landed}
      - {op: wait, peer: 2, notify: landed}
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 32, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 64, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 32, 32]}
      - {op: write, peer: 2, src: [input, 0, 32], dst: [ccl, 32, 32]}
      - {op: post, peer: 0, notify: landed}
      - {op: post, peer: 2, notify: landed}
      - {op: wait, peer: 0, notify: landed}
      - {op: wait, peer: 2, notify: landed}
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 64, 32], dst: [output, 0, 32]}
  - rank: 2
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 64, 32]}
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 64, 32]}
      - {op: post, peer: 0, notify: landed}
      - {op: post, peer: 1, notify: landed}
      - {op: wait, peer: 0, notify: landed}
      - {op: wait, peer: 1, notify: landed}
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}  # fault: starts from its own input
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [ccl, 32, 32], dst: [output, 0, 32]}
