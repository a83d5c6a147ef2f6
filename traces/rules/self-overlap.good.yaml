# The receiver slides the data to the front of its scratch in two copies, each no longer than the distance moved.
version: 1
name: SelfOverlap.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 16, 32]}
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}
      - {op: copy, src: [ccl, 16, 16], dst: [ccl, 0, 16]}  # fixed
      - {op: copy, src: [ccl, 32, 16], dst: [ccl, 16, 16]}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
