# Blocks of different sizes. Counts and displacements are in elements, slices in bytes.
version: 1
name: AllToAllV.uneven
collective: alltoallv
ranks: 2
dtype: fp32
send_counts:   # row: the sender; column: the receiver. With no `send_displs`, the blocks are packed.
  - [1, 3]
  - [2, 0]
recv_displs:   # row: the receiver; column: the sender
  - [0, 4]     # elements 1-3 of rank 0's output are a gap, which no task may write
  - [0, 3]
streams:
  - rank: 0
    tasks:
      - {op: post, peer: 1, notify: open}
      - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
      - {op: wait, peer: 1, notify: open}
      - {op: write, peer: 1, src: [input, 4, 12], dst: [output, 0, 12]}
      - {op: post, peer: 1, notify: landed}
      - {op: wait, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      # A move of size 0 does nothing, so a loop need not skip empty blocks.
      - {op: copy, src: [input, 8, 0], dst: [output, 12, 0]}
      - {op: wait, peer: 0, notify: open}
      - {op: write, peer: 0, src: [input, 0, 8], dst: [output, 16, 8]}
      - {op: post, peer: 0, notify: landed}
      - {op: wait, peer: 0, notify: landed}
