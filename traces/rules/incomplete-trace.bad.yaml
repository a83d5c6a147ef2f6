# The recording stops before the sender's post. That would be a deadlock, but the missing tasks could cure it.
# Without `expect`, the case is inconclusive.
version: 1
name: IncompleteTrace.bad
expect: [incomplete-trace]
incomplete: the recorder stopped after rank 0's first task  # fault
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
streams:
  - rank: 0
    tasks:
      - {op: write, peer: 1, src: [input, 0, 32], dst: [ccl, 0, 32]}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: landed}
      - {op: copy, src: [ccl, 0, 32], dst: [output, 0, 32]}
