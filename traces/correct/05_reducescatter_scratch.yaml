# Each rank holds a 40-byte block for the other and reduces its own. The transfer goes through the scratch buffer `ccl`.
# The "free" handshake does nothing for one call. It stops the next call from refilling a slot that is still being read:
# delete the four "free" lines and compare `hcclcheck run` with `hcclcheck run --repeat 2`.
version: 1
name: ReduceScatter.through_scratch
collective: reducescatter
ranks: 2
count: 10
dtype: int32
reduce: max
buffers: {ccl: 1KiB}
streams:
  - rank: 0
    tasks:
      - {op: post, peer: 1, notify: free}
      - {op: wait, peer: 1, notify: free}
      - {op: write, peer: 1, src: [input, 40, 40], dst: [ccl, 0, 40]}
      - {op: post, peer: 1, notify: landed}
      - {op: copy, src: [input, 0, 40], dst: [output, 0, 40]}
      - {op: wait, peer: 1, notify: landed}
      - {op: reduce, src: [ccl, 0, 40], dst: [output, 0, 40]}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: free}
      - {op: wait, peer: 0, notify: free}
      - {op: write, peer: 0, src: [input, 0, 40], dst: [ccl, 0, 40]}
      - {op: post, peer: 0, notify: landed}
      - {op: copy, src: [input, 40, 40], dst: [output, 0, 40]}
      - {op: wait, peer: 0, notify: landed}
      - {op: reduce, src: [ccl, 0, 40], dst: [output, 0, 40]}
