# The root announces each half on a notify of its own.
version: 1
name: NotifyReuse.good
collective: broadcast
ranks: 2
count: 8
dtype: fp32
root: 0
streams:
  - rank: 0
    tasks:
      - {op: wait, peer: 1, notify: open}
      - {op: write, peer: 1, src: [input, 0, 16], dst: [input, 0, 16]}
      - {op: post, peer: 1, notify: half}
      - {op: write, peer: 1, src: [input, 16, 16], dst: [input, 16, 16]}
      - {op: post, peer: 1, notify: rest}  # fixed
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: half}
      - {op: wait, peer: 0, notify: rest}
