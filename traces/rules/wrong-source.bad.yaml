# The root sends block 0 to rank 1, which is due block 1.
version: 1
name: WrongSource.bad
expect: [wrong-source]
collective: scatter
ranks: 2
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 32], dst: [output, 0, 32]}
      - {op: wait, peer: 1, notify: open}
      - {op: write, peer: 1, src: [input, 0, 32], dst: [output, 0, 32]}  # fault: the root's own block
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: landed}
