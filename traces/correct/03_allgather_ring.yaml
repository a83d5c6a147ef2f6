# A ring: in each of two steps, every rank passes the block that it got last to the next rank.
# A notify is one bit, so "landed" can be posted again only because "open" has come back in between.
version: 1
name: AllGather.ring
collective: allgather
ranks: 3
count: 32
dtype: fp16
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 64], dst: [output, 0, 64]}
      # Step 1: block 0 goes to rank 1.
      - {op: post, peer: 2, notify: open}
      - {op: wait, peer: 1, notify: open}
      - {op: write, peer: 1, src: [output, 0, 64], dst: [output, 0, 64]}
      - {op: post, peer: 1, notify: landed}
      - {op: wait, peer: 2, notify: landed}
      # Step 2: block 2 goes to rank 1.
      - {op: post, peer: 2, notify: open}
      - {op: wait, peer: 1, notify: open}
      - {op: write, peer: 1, src: [output, 128, 64], dst: [output, 128, 64]}
      - {op: post, peer: 1, notify: landed}
      - {op: wait, peer: 2, notify: landed}
  - rank: 1
    tasks:
      - {op: copy, src: [input, 0, 64], dst: [output, 64, 64]}
      # Step 1: block 1 goes to rank 2.
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 2, notify: open}
      - {op: write, peer: 2, src: [output, 64, 64], dst: [output, 64, 64]}
      - {op: post, peer: 2, notify: landed}
      - {op: wait, peer: 0, notify: landed}
      # Step 2: block 0 goes to rank 2.
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 2, notify: open}
      - {op: write, peer: 2, src: [output, 0, 64], dst: [output, 0, 64]}
      - {op: post, peer: 2, notify: landed}
      - {op: wait, peer: 0, notify: landed}
  - rank: 2
    tasks:
      - {op: copy, src: [input, 0, 64], dst: [output, 128, 64]}
      # Step 1: block 2 goes to rank 0.
      - {op: post, peer: 1, notify: open}
      - {op: wait, peer: 0, notify: open}
      - {op: write, peer: 0, src: [output, 128, 64], dst: [output, 128, 64]}
      - {op: post, peer: 0, notify: landed}
      - {op: wait, peer: 1, notify: landed}
      # Step 2: block 1 goes to rank 0.
      - {op: post, peer: 1, notify: open}
      - {op: wait, peer: 0, notify: open}
      - {op: write, peer: 0, src: [output, 64, 64], dst: [output, 64, 64]}
      - {op: post, peer: 0, notify: landed}
      - {op: wait, peer: 1, notify: landed}
