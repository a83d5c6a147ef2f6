# The root sends each rank the block with that rank's number.
version: 1
name: WrongSource.good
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
      - {op: write, peer: 1, src: [input, 32, 32], dst: [output, 0, 32]}  # fixed
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: landed}
