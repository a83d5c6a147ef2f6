# Every rank computes (a+b)+c, so all get the same bits. Rank 1's b+a is the same as a+b.
version: 1
name: ReduceOrder.good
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
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}  # fixed
      - {op: reduce, src: [ccl, 32, 32], dst: [output, 0, 32]}
      - {op: reduce, src: [input, 0, 32], dst: [output, 0, 32]}
