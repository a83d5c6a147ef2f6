# A task graph, as other tools give one: `after` adds edges of order, so there are no notifies.
version: 1
name: Reduce.graph
collective: reduce
ranks: 2
count: 16
dtype: fp32
root: 0
streams:
  - rank: 0
    ordered: false   # only the edges order this stream's tasks, so the two halves run side by side
    tasks:
      - {id: own, op: copy, src: [input, 0, 64], dst: [output, 0, 64]}
      - {id: low, after: [own, enter], op: read_reduce, peer: 1, src: [input, 0, 32], dst: [output, 0, 32]}
      - {id: high, after: [own, enter], op: read_reduce, peer: 1, src: [input, 32, 32], dst: [output, 32, 32]}
  - rank: 1
    tasks:
      # A nop only carries edges. These two keep rank 1 in the call while its input is read.
      - {id: enter, op: nop}
      - {after: [low, high], op: nop}
