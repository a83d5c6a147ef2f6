# Each rank pulls its peer's whole block: 4 elements of fp16 are 8 bytes.
version: 1
name: MissingData.good
collective: allgather
ranks: 2
count: 4
dtype: fp16
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 8], dst: [output, 0, 8]}
      - {op: post, peer: 1, notify: open}
      - {op: wait, peer: 1, notify: open}
      - {op: read, peer: 1, src: [input, 0, 8], dst: [output, 8, 8]}  # fixed
      - {op: post, peer: 1, notify: close}
      - {op: wait, peer: 1, notify: close}
  - rank: 1
    tasks:
      - {op: copy, src: [input, 0, 8], dst: [output, 8, 8]}
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: open}
      - {op: read, peer: 0, src: [input, 0, 8], dst: [output, 0, 8]}
      - {op: post, peer: 0, notify: close}
      - {op: wait, peer: 0, notify: close}
