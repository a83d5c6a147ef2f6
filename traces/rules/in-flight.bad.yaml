# The sender returns without an answer, so the write may still be reading its input.
version: 1
name: InFlight.bad
expect: [in-flight]
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32], link: rdma}  # fault: nothing waits for its end
      - {op: post, peer: 1, notify: data, link: rdma}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: data, link: rdma}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
