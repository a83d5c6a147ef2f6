# A collective of your own: rank r ends with the sum of ranks 0 to r.
version: 1
name: Custom.prefix_sum
collective: custom
ranks: 3
dtype: int64
buffers: {input: 80, output: 80}
outputs:   # a source is [rank, offset in its input]; several mean their reduction
  - {rank: 0, dst: [output, 0, 80], sources: [[0, 0]]}
  - {rank: 1, dst: [output, 0, 80], sources: [[0, 0], [1, 0]]}
  - {rank: 2, dst: [output, 0, 80], sources: [[0, 0], [1, 0], [2, 0]]}
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [input, 0, 80], dst: [output, 0, 80]}
      - {op: post, peer: 1, notify: summed}
      - {op: wait, peer: 1, notify: close}
  - rank: 1
    tasks:
      - {op: copy, src: [input, 0, 80], dst: [output, 0, 80]}
      - {op: wait, peer: 0, notify: summed}
      - {op: read_reduce, peer: 0, src: [output, 0, 80], dst: [output, 0, 80]}
      - {op: post, peer: 0, notify: close}
      - {op: post, peer: 2, notify: summed}
      - {op: wait, peer: 2, notify: close}
  - rank: 2
    tasks:
      - {op: copy, src: [input, 0, 80], dst: [output, 0, 80]}
      - {op: wait, peer: 1, notify: summed}
      - {op: read_reduce, peer: 1, src: [output, 0, 80], dst: [output, 0, 80]}
      - {op: post, peer: 1, notify: close}
