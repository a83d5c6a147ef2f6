# The same with a type that the device can reduce.
version: 1
name: DeviceLimit.good
collective: reduce
ranks: 2
count: 8
dtype: int32  # fixed
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, src: [ccl, 0, 32], dst: [output, 0, 32]}
  - rank: 1
    tasks:
      - {op: write, peer: 0, src: [input, 0, 32], dst: [ccl, 0, 32]}
      - {op: post, peer: 0, notify: landed}
