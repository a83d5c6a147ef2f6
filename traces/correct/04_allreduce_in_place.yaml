# In place, `input` and `output` are the same bytes. Each rank sums one half, then fetches the other half's sum.
version: 1
name: AllReduce.in_place
collective: allreduce
ranks: 2
count: 64
dtype: bfp16
in_place: true
streams:
  - rank: 0
    tasks:
      - {op: post, peer: 1, notify: open}
      - {op: wait, peer: 1, notify: open}
      # This rank's half already holds its own share.
      - {op: read_reduce, peer: 1, src: [input, 0, 64], dst: [output, 0, 64]}
      # This says both that the sum is ready and that the peer may overwrite the share just read.
      - {op: post, peer: 1, notify: summed}
      - {op: wait, peer: 1, notify: summed}
      - {op: read, peer: 1, src: [output, 64, 64], dst: [output, 64, 64]}
      # Stay in the call until the peer has finished reading.
      - {op: post, peer: 1, notify: close}
      - {op: wait, peer: 1, notify: close}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: open}
      - {op: read_reduce, peer: 0, src: [input, 64, 64], dst: [output, 64, 64]}
      - {op: post, peer: 0, notify: summed}
      - {op: wait, peer: 0, notify: summed}
      - {op: read, peer: 0, src: [output, 0, 64], dst: [output, 0, 64]}
      - {op: post, peer: 0, notify: close}
      - {op: wait, peer: 0, notify: close}
