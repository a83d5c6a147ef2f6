# Ascend 950 has no local reduce of uint32. Only `--limits ascend950` shows that.
version: 1
name: DeviceLimit.bad
collective: reduce
ranks: 2
count: 8
dtype: uint32  # fault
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
