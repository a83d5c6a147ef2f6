# Start here: the smallest safe transfer. Rank 0 sends 256 fp32 elements to rank 1.
version: 1
name: SendRecv.handshake
collective: sendrecv
ranks: 2
count: 256        # elements
dtype: fp32
pairs: [[0, 1]]   # [sender, receiver]
streams:
  - rank: 0       # with no `stream`, this is stream 0, the main one
    tasks:
      # Rank 1's output exists only while rank 1 is in the call, so wait until it says so.
      - {op: wait, peer: 1, notify: open}
      # A slice is [buffer, offset, size] in bytes. For a write, `dst` is on the peer.
      - {op: write, peer: 1, src: [input, 0, 1024], dst: [output, 0, 1024]}
      - {op: post, peer: 1, notify: landed}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      # This wait keeps rank 1 in the call until the data is there.
      - {op: wait, peer: 0, notify: landed}
