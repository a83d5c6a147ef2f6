# The root adds into its output as if that started at zero. It holds whatever was there before.
version: 1
name: ReduceUndefined.bad
expect: [reduce-undefined]
collective: reduce
ranks: 2
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: reduce, src: [input, 0, 32], dst: [output, 0, 32]}  # fault: nothing has been written there yet
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 0, notify: landed}
