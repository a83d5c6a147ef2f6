# The root pulls from two peers at once, on a stream each, while its main stream copies its own block.
version: 1
name: Gather.three_streams
collective: gather
ranks: 3
count: 100
dtype: int8
root: 0
streams:
  - rank: 0
    stream: 0
    tasks:
      # With no `peer`, a notify is between streams of this rank.
      - {op: post, notify: fork1}
      - {op: post, notify: fork2}
      - {op: copy, src: [input, 0, 100], dst: [output, 0, 100]}
      # The call returns when stream 0 ends, so it has to wait for the others.
      - {op: wait, notify: join1}
      - {op: wait, notify: join2}
  - rank: 0
    stream: 1
    tasks:
      # Every stream but the main one opens with a local wait and closes with a local post.
      - {op: wait, notify: fork1}
      - {op: wait, peer: 1, notify: open}
      - {op: read, peer: 1, src: [input, 0, 100], dst: [output, 100, 100]}
      - {op: post, peer: 1, notify: close}
      - {op: post, notify: join1}
  - rank: 0
    stream: 2
    tasks:
      - {op: wait, notify: fork2}
      - {op: wait, peer: 2, notify: open}
      - {op: read, peer: 2, src: [input, 0, 100], dst: [output, 200, 100]}
      - {op: post, peer: 2, notify: close}
      - {op: post, notify: join2}
  - rank: 1
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: close}
  - rank: 2
    tasks:
      - {op: post, peer: 0, notify: open}
      - {op: wait, peer: 0, notify: close}
