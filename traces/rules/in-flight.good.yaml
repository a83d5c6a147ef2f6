# The sender waits for an answer, which comes after the write has ended.
version: 1
name: InFlight.good
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32], link: rdma}
      - {op: post, peer: 1, notify: data, link: rdma}
      - {op: wait, peer: 1, notify: ack, link: rdma}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: data, link: rdma}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
      - {op: post, peer: 0, notify: ack, link: rdma}
