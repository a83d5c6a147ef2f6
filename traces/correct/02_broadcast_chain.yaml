# A broadcast passed along the chain 1 -> 2 -> 0. It has one buffer, called `input` on every rank.
# Sizes cost nothing: these 4 GiB are checked as fast as 4 bytes.
version: 1
name: Broadcast.chain
collective: broadcast
ranks: 3
count: 1073741824
dtype: fp32
root: 1
streams:
  - rank: 1
    tasks:
      - {op: wait, peer: 2, notify: open}
      - {op: write, peer: 2, src: [input, 0, 4GiB], dst: [input, 0, 4GiB]}
      - {op: post, peer: 2, notify: landed}
  - rank: 2
    tasks:
      - {op: post, peer: 1, notify: open}
      - {op: wait, peer: 1, notify: landed}
      - {op: wait, peer: 0, notify: open}
      - {op: write, peer: 0, src: [input, 0, 4GiB], dst: [input, 0, 4GiB]}
      - {op: post, peer: 0, notify: landed}
  - rank: 0
    tasks:
      - {op: post, peer: 2, notify: open}
      - {op: wait, peer: 2, notify: landed}
