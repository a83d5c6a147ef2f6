# One entry for each code. The keys are fields of lookup.Rule. Levels and HCCL-VM's numbers are in rules/codes.py.

missing-data:
  summary: bytes of the result are undefined when the call ends
  text: >-
    Every byte that the collective requires must hold input data at the end. Output and scratch start undefined.

    A task may copy undefined bytes. But the copy is undefined too, even where it replaces good data.
  example: |
    collective: allgather
    ranks: 1
    count: 10
    dtype: int8
    streams:
      - rank: 0
        tasks:  # two tiles of 4 bytes leave a tail of 2
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: copy, src: [input, 4, 4], dst: [output, 4, 4]}
  causes:
    - The count does not divide by the tile size or the number of ranks, and the tail is dropped.
    - A size is in elements where bytes are needed.
    - A loop over peers or steps stops one short.
    - Data is fetched from a different scratch slot than it was sent to.

wrong-source:
  summary: bytes of the result come from the wrong rank or offset
  text: >-
    Where the collective requires a plain copy, each byte must come from one stated offset of one stated rank's input.
    These bytes come from another rank or another offset, or they are a reduction.
  example: |
    collective: allgather
    ranks: 1
    count: 8
    dtype: int8
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: copy, src: [input, 0, 4], dst: [output, 4, 4]}  # the source did not advance
  causes:
    - A block is indexed by the sender's rank where the receiver's is needed, or the reverse.
    - A rank's number within its server is used as its number in the communicator.
    - A loop advances only one of its two offsets.
    - Blocks are packed in rank order although the call gives displacements.

reduce-missing-rank:
  summary: a rank is missing from a reduction
  text: >-
    Where the collective requires a reduction, it must hold the data of every rank exactly once. At least one is missing.

    If the same bytes also have reduce-duplicate or reduce-offset, only this code is reported.
  example: |
    collective: reduce
    ranks: 2
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: wait, peer: 1, notify: sent}
          - {op: copy, src: [ccl, 0, 4], dst: [output, 0, 4]}  # replaces rank 0's share
      - rank: 1
        tasks:
          - {op: write, peer: 0, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: post, peer: 0, notify: sent}
  causes:
    - A copy or write is used in place of a reduce, and overwrites the partial result.
    - A ring or a halving algorithm runs one step too few.
    - The ranks beyond a power of two are never added.
    - A rank forwards its own input in place of the partial result.

reduce-duplicate:
  summary: a rank is in a reduction more than once
  text: >-
    Where the collective requires a reduction, it must hold the data of every rank exactly once. All are there, but one is
    there twice or more. The rule holds for max and min too, where the value would come out the same.
  example: |
    collective: reduce
    ranks: 2
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: wait, peer: 1, notify: sent}
          - {op: reduce, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: reduce, src: [ccl, 0, 4], dst: [output, 0, 4]}  # both sides hold rank 0
      - rank: 1
        tasks:
          - {op: write, peer: 0, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: post, peer: 0, notify: sent}
  causes:
    - A loop over peers does not skip the rank itself.
    - The gathering phase of an allreduce still reduces, where it should copy.
    - Neighbouring tiles overlap, so the bytes that they share are added twice.

reduce-offset:
  summary: a rank's data in a reduction comes from the wrong offset
  text: >-
    The reduction holds every rank exactly once, but one rank's data is from another part of its input than the
    collective requires.
  example: |
    collective: reduce
    ranks: 2
    count: 2
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 8], dst: [output, 0, 8]}
          - {op: wait, peer: 1, notify: sent}
          - {op: reduce, src: [ccl, 0, 4], dst: [output, 0, 4]}
          - {op: reduce, src: [ccl, 0, 4], dst: [output, 4, 4]}  # element 0 is added to element 1
      - rank: 1
        tasks:
          - {op: write, peer: 0, src: [input, 0, 8], dst: [ccl, 0, 8]}
          - {op: post, peer: 0, notify: sent}
  causes:
    - The sender picks the block by its own rank, not by the rank that will own the result.
    - The stride between blocks is the size of one tile, not of the whole block.
    - The offset of a later loop turn is added on one side only.

reduce-undefined:
  summary: a reduce reads undefined bytes
  text: >-
    A reduce reads both its source and its destination, and all of both must be defined. That includes padding whose
    result is never used, because arithmetic on garbage can overflow.

    In consecutive calls, what an earlier call left in scratch counts as undefined.
  example: |
    collective: allreduce
    ranks: 1
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: reduce, src: [input, 0, 4], dst: [output, 0, 4]}  # the output does not start at zero
  causes:
    - The first rank's data is reduced into the destination, where it should be copied.
    - The size is rounded up for alignment, or the last tile is given the full tile size.
    - The reduce reads a slot that no peer wrote.

reduce-mismatch:
  summary: a reduce uses another operator or type than the call
  text: >-
    Every reduce task must use the call's operator and data type. A task that states neither takes the call's.

    Logs do not print the call's operator and type. Give --reduce and --dtype, or a mistake made in every task alike
    cannot be seen.
  example: |
    collective: reduce
    ranks: 2
    count: 1
    dtype: fp32
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: wait, peer: 1, notify: sent}
          - {op: reduce, dtype: int8, src: [ccl, 0, 4], dst: [output, 0, 4]}  # adds byte by byte
      - rank: 1
        tasks:
          - {op: write, peer: 0, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: post, peer: 0, notify: sent}
  causes:
    - One code path leaves the operator or the type at its default.
    - The data is treated as int8 for moving it, and that type reaches a reduce.
    - The parameters given for the check are those of another test.

misaligned:
  summary: a reduce cuts through an element
  text: >-
    A reduce works on whole elements. Its offsets and its size must be multiples of the element size. So must the input
    offsets of its data. An aligned reduce is still wrong if an earlier copy shifted the data by part of an element.

    Plain copies may start and end anywhere.
  example: |
    collective: reduce
    ranks: 2
    count: 1
    dtype: fp32
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: wait, peer: 1, notify: sent}
          - {op: reduce, src: [ccl, 2, 4], dst: [output, 0, 4]}  # 2 is no multiple of 4
      - rank: 1
        tasks:
          - {op: write, peer: 0, src: [input, 0, 4], dst: [ccl, 2, 4]}
          - {op: post, peer: 0, notify: sent}
  causes:
    - The data is divided among ranks or streams in bytes, not in elements.
    - A slot's size is the scratch size over the number of ranks, not rounded down to whole elements.

race:
  summary: two tasks touch the same bytes in no fixed order, and one writes
  text: >-
    If two tasks touch the same bytes of one rank and one of them writes, one must be before the other. That needs a chain of
    steps from one to the other, through any ranks. A step is stream order, or a post and its wait. Remote reads and writes
    count as touching the peer's bytes.

    It does not help that one task usually comes first. Some races appear only between calls; --repeat 2 finds those.
    `hcclcheck order` shows the chain between two tasks, or that there is none.
  example: |
    collective: sendrecv
    ranks: 2
    count: 1
    pairs: [[0, 1]]
    streams:
      - rank: 0
        tasks:
          - {op: post, peer: 1, notify: sent}  # announces data that is not there yet
          - {op: write, peer: 1, src: [input, 0, 4], dst: [ccl, 0, 4]}
      - rank: 1
        tasks:
          - {op: wait, peer: 0, notify: sent}
          - {op: copy, src: [ccl, 0, 4], dst: [output, 0, 4]}
  causes:
    - The "data has arrived" post is missing, or comes before the write.
    - The "buffer is free" handshake is missing, so the next tile or call overwrites bytes that are still being read.
    - One stream waits for the peer, and another stream uses the data without joining it.
    - Two peers are given the same scratch slot.

unordered-reduce:
  summary: two tasks reduce into the same bytes in no fixed order
  text: >-
    This is a race in which both tasks reduce into the bytes. The result is right if the hardware reduces atomically,
    but the order of a floating-point sum, and so its last bits, can change from run to run.

    --deterministic makes it an error.
  example: |
    collective: custom
    ranks: 1
    buffers: {input: 12, output: 4}
    outputs: [{rank: 0, dst: [output, 0, 4], sources: [[0, 0], [0, 4], [0, 8]]}]
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: post, notify: fork}
          - {op: reduce, src: [input, 4, 4], dst: [output, 0, 4]}  # either this one is first
          - {op: wait, notify: join}
      - rank: 0
        stream: 1
        tasks:
          - {op: wait, notify: fork}
          - {op: reduce, src: [input, 8, 4], dst: [output, 0, 4]}  # or this one
          - {op: post, notify: join}
  causes:
    - A mesh algorithm lets all peers reduce into one buffer at once. If that is meant, add the code to `allow`.
    - Local reduces are spread over streams by source, not by destination.

deadlock:
  summary: a wait can never finish
  text: >-
    A wait needs a post on the same notify: the same posting rank, waiting rank and name. Either there are too few such
    posts, or the post is itself held up by waits that form a cycle.

    The data is not judged after a deadlock, so ignoring this code makes the case inconclusive, not passed.
  example: |
    collective: allgather
    ranks: 2
    count: 0
    streams:
      - rank: 0
        tasks:
          - {op: wait, peer: 1, notify: hello}  # both ranks wait first
          - {op: post, peer: 1, notify: hello}
      - rank: 1
        tasks:
          - {op: wait, peer: 0, notify: hello}
          - {op: post, peer: 0, notify: hello}
  causes:
    - Both sides of a handshake wait before they post.
    - A rank with an empty block skips its post, and its peer still waits.
    - The two sides disagree on the notify, the peer or the number of loop turns.

unconsumed-post:
  summary: a post is never waited for
  text: >-
    Every notify must be clear when the call ends. One that stays set lets a wait of a later call through too early.
  example: |
    collective: allgather
    ranks: 1
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: post, notify: fork}  # starts a stream that this call does not use
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
  causes:
    - The main stream starts more streams than have work, or does not join one.
    - The last "buffer is free" post of a loop has no wait.
    - The wait is on another notify or peer; a deadlock then comes with this code.

notify-reuse:
  summary: a notify is used again before a wait has surely cleared it
  text: >-
    A notify is one bit. Each wait must be before the next post on its notify, or two posts can merge and a later wait
    hangs. It must also be before the start of the next wait, or the wrong wait can take the post.

    It is only a warning for an rdma notify with one posting stream and one waiting stream. Such a trace is right only
    if the transport counts its posts, which HCCL's host-DPU algorithms rely on.
  example: |
    collective: allgather
    ranks: 2
    count: 0
    streams:
      - rank: 0
        tasks:
          - {op: post, peer: 1, notify: step}
          - {op: post, peer: 1, notify: step}  # the bit may still be set
      - rank: 1
        tasks:
          - {op: wait, peer: 0, notify: step}
          - {op: wait, peer: 0, notify: step}
  causes:
    - A loop posts on every turn, and nothing comes back from the waiter between turns.
    - Two streams share one notify.
    - With --repeat, a sender can start the next call before its peer has taken the last post of this one.

stream-shape:
  summary: a stream does not open with a local wait and close with a local post
  text: >-
    Only stream 0 is tied to the call. Any other stream must begin with a local wait, which starts it. It must end with
    a local post, which joins it.

    Tasks that do nothing, such as moves of size 0, do not count, and a stream with no other task is exempt.
  example: |
    collective: allgather
    ranks: 1
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: post, notify: fork}
          - {op: copy, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: copy, src: [ccl, 0, 4], dst: [output, 0, 4]}
      - rank: 0
        stream: 1
        tasks:
          - {op: wait, notify: fork}  # started, and never joined
  causes:
    - The synchronisation before or after the work leaves out a stream.
    - A task is issued to a stream after its closing post.
    - An early return skips the join.

out-of-bounds:
  summary: a task reaches outside a buffer, or to a rank that does not exist
  text: >-
    A slice must end within its buffer, and a peer must be one of the ranks. Where displacements leave gaps between the
    blocks of an output, those bytes are the caller's and must not be written.

    The collective gives the sizes of input and output. Scratch is only checked if `buffers` or --ccl-size gives its
    size.
  example: |
    collective: allgather
    ranks: 1
    count: 6
    dtype: int8
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: copy, src: [input, 4, 4], dst: [output, 4, 4]}  # only 2 bytes are left
  causes:
    - The last tile is given the full tile size.
    - The tile size forgets that scratch holds one slot for each peer.
    - An unsigned offset goes below zero and wraps.
    - The count given for the check is not the call's.

size-mismatch:
  summary: a move's source and destination differ in size
  text: >-
    The two slices of a copy, read, write or reduce must have the same size. If not, the number of bytes that move is not defined.
  example: |
    collective: allgather
    ranks: 1
    count: 4
    dtype: fp32
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 16]}  # elements on one side, bytes on the other
  causes:
    - The tail's size is applied to only one of the slices.
    - With uneven blocks, one slice has the sender's size and the other the receiver's.

self-overlap:
  summary: a move's source and destination overlap
  text: >-
    A move must not write bytes that it also reads as its source, since the order in which it moves them is not defined.
    In place, input and output are the same memory, so slices can overlap under different names.

    A copy onto the very same bytes does nothing and is allowed. A reduce onto them is not.
  example: |
    collective: allreduce
    ranks: 1
    count: 1
    in_place: true
    streams:
      - rank: 0
        tasks:
          - {op: reduce, src: [input, 0, 4], dst: [output, 0, 4]}  # one buffer, two names
  causes:
    - An algorithm written for separate buffers is called in place.
    - Blocks are shifted or rotated within one buffer by less than their length.

outside-call:
  summary: a rank's input or output is touched while that rank may not be in the call
  text: >-
    The call may use a rank's input and output only from the start of its main stream to the end. An access from any
    other stream or rank must come after some task of that main stream, and before its end.

    After a late write, the call returns without its result. After a late read, the caller may free or change its input
    while a peer still reads it. An early read can come before the caller has filled its input, and an early write can
    destroy bytes that the caller still uses.
  example: |
    collective: gather
    ranks: 2
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: post, peer: 1, notify: open}
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
      - rank: 1
        tasks:
          - {op: wait, peer: 0, notify: open}
          - {op: write, peer: 0, src: [input, 0, 4], dst: [output, 4, 4]}  # rank 0 may have returned
  causes:
    - The main stream does not join a stream that writes the output.
    - A peer reads or writes the user's buffer directly, with no handshake before or after.

in-flight:
  summary: an RDMA write may still be running when a later task needs it to have ended
  text: >-
    A write or post with `link: rdma` only starts on its stream. It then runs on a queue for that pair of ranks, in
    order. So the next task of the stream does not wait for it. This fault is a race, or an access after the call's
    end, that shows only when the trace is read in this way.

    The write has surely ended once the peer has taken a later RDMA post. The logs of hccl's analyzer and of HCCL-VM show
    no fences, so they never get this error.
  example: |
    collective: sendrecv
    ranks: 2
    count: 1
    pairs: [[0, 1]]
    streams:
      - rank: 0
        tasks:  # the call can return while the write still reads the input
          - {op: write, peer: 1, src: [input, 0, 4], dst: [ccl, 0, 4], link: rdma}
          - {op: post, peer: 1, notify: data, link: rdma}
      - rank: 1
        tasks:
          - {op: wait, peer: 0, notify: data, link: rdma}
          - {op: copy, src: [ccl, 0, 4], dst: [output, 0, 4]}
  causes:
    - The source of a write is filled again before the peer has answered.
    - The sender does not wait for the receiver's FIN_ACK.
    - The post that announces the data goes over SDMA, or to another peer, and so passes the write.

input-modified:
  summary: a task writes the input of an out-of-place call
  text: >-
    The caller expects its input to be unchanged afterwards. Broadcast, which has only one buffer, and calls in place are
    exempt. For MSCCL this is only a warning, since its schedules may use the input as scratch.
  example: |
    collective: allgather
    ranks: 1
    count: 1
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: copy, src: [ccl, 0, 4], dst: [input, 0, 4]}  # the caller's data is lost
  causes:
    - Partial results are kept in the input to save a copy.
    - A move has its source and destination swapped.
    - The call is in place, and the check was run without `in_place` or --in-place.

reduce-order:
  summary: ranks combine the same floating-point values in different orders
  flags: [--deterministic]
  text: >-
    Checked only with --deterministic. In floating point (a+b)+c can differ from a+(b+c), so ranks that must get the same
    result must add in the same order. a+b and b+a count as the same. Integer types are exempt.
  example: |
    collective: custom
    ranks: 2
    buffers: {input: 12, output: 4}
    outputs:
      - {rank: 0, dst: [output, 0, 4], sources: [[0, 0], [0, 4], [0, 8]]}
      - {rank: 1, dst: [output, 0, 4], sources: [[0, 0], [0, 4], [0, 8]]}
    streams:
      - rank: 0
        tasks:  # (a+b)+c
          - {op: write, peer: 1, src: [input, 0, 12], dst: [ccl, 0, 12]}
          - {op: post, peer: 1, notify: sent}
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: reduce, src: [input, 4, 4], dst: [output, 0, 4]}
          - {op: reduce, src: [input, 8, 4], dst: [output, 0, 4]}
      - rank: 1
        tasks:  # (b+c)+a
          - {op: wait, peer: 0, notify: sent}
          - {op: copy, src: [ccl, 4, 4], dst: [output, 0, 4]}
          - {op: reduce, src: [ccl, 8, 4], dst: [output, 0, 4]}
          - {op: reduce, src: [ccl, 0, 4], dst: [output, 0, 4]}
  causes:
    - In a one-shot allreduce, each rank starts from its own input and then adds its peers'.
    - Each rank visits its peers in an order rotated by its own number.

device-limit:
  summary: the call needs what the device or the contest does not allow
  flags: [--limits, ascend950]
  text: >-
    Checked only with --limits, which names a built-in device or a file. The limits are on streams, notifies, channels,
    transfers, scratch and CCU resources, on the reduces that exist, and on the collectives that may run in place.
  example: |
    collective: allreduce
    ranks: 2
    count: 1
    reduce: prod  # the device has no such reduce
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: post, peer: 1, notify: ready}
          - {op: wait, peer: 1, notify: ready}
          - {op: read_reduce, peer: 1, src: [ccl, 0, 4], dst: [output, 0, 4]}
      - rank: 1
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [ccl, 0, 4]}
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
          - {op: post, peer: 0, notify: ready}
          - {op: wait, peer: 0, notify: ready}
          - {op: read_reduce, peer: 0, src: [ccl, 0, 4], dst: [output, 0, 4]}
  causes:
    - The operator accepts a type or a reduce operator that it should refuse.
    - A large block is moved in one transfer.
    - Each step of the algorithm takes a new notify or a new stream.

flag-race:
  summary: what a flag of an AIV kernel holds depends on the schedule
  text: >-
    Two cores write a flag in no fixed order, a wait can read a flag that nothing has set, or a wait for a counter
    cannot tell which adds have arrived. Then the flag does not show what it is meant to show.

    `sweep` finds it while it runs the kernels. In a file that `gen` writes, it stands under `incidents`.
  example: |
    collective: allreduce
    ranks: 1
    count: 1
    incidents:
      - code: flag-race
        message: rank 0 core 0 and rank 0 core 1 write the flag at rank 0 context[0x0,0x4), in no fixed order
        source: [kernel.asc:40 Raise]
        stops: false
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
  causes:
    - The reader clears a flag, and nothing keeps the writer from setting it again first.
    - Flags lie closer together than the 32 bytes that a store moves.
    - Each call uses the same tag, so the second call does not wait.
    - The host clears the flags after HcclChannelAcquire, or never.
    - A fast rank adds to a counter for the next round, and that takes the place of a slow rank's add.

flag-overwritten:
  summary: an AIV kernel can miss the value of a flag that it waits for
  text: >-
    A later write can change the flag before the waiting core has read it, and the wait does not accept the later
    value. The core then waits for ever.

    `sweep` finds it while it runs the kernels. In a file that `gen` writes, it stands under `incidents`.
  example: |
    collective: allreduce
    ranks: 1
    count: 1
    incidents:
      - code: flag-overwritten
        message: rank 0 core 1 can change the flag at rank 0 context[0x0,0x4) to 2 before it is read
        source: [kernel.asc:52 Await]
        stops: false
    streams:
      - rank: 0
        tasks:
          - {op: copy, src: [input, 0, 4], dst: [output, 0, 4]}
  causes:
    - The wait tests with ==, and the writer goes on to the next chunk or call with no acknowledgement.
    - Two barriers in a row share their flags.
    - A flag is cleared before every core that polls it has seen it.

api-misuse:
  summary: a C++ operator breaks a rule of HCCL's API
  text: >-
    The operator made a call that the library would refuse, or that would hang or corrupt memory on a device. It is
    reported even if the operator ignores the error. The recording stops there, so the case has no other diagnostic.

    `sweep` finds it while it runs the operator. In a file that `gen` writes, it stands under `incidents`.
  example: |
    collective: allgather
    ranks: 2
    count: 1
    incidents:
      - code: api-misuse
        message: on rank 0, HcommThreadNotifyWaitOnThread uses notify 3, but thread 1 was acquired with 2 notifies
        source: [exec_op.cc:18 Join, exec_op.cc:57 ExecOp]
    streams: []
  causes:
    - A handle is set only on the first call, and the second call takes the cached path.
    - A notify index is not below the number that was acquired.
    - One rank acquires a channel, and its peer does not.
    - An address lies in no buffer, or on the wrong rank, as when source and destination are swapped.
    - A transfer reaches a peer's input or output past the range that the peer has offered.
    - A CCU variable that nothing has set reaches an address, a length or a condition.
    - A CCU launch gives a wrong number of arguments, or a kernel uses channels on two dies.
    - The body of a CCU loop holds a branch or an EventRecord, or a CCU_ELSE or CCU_DO stands alone.

operator-crash:
  summary: a C++ operator dies, fails on some ranks, or does not end
  text: >-
    A rank's process met a signal, an exception or a limit, or its kernel returned an error, or the entry failed on only
    some ranks. The recording stops there, so the case has no other diagnostic. The report gives the stack, and the last
    lines that the operator printed.

    If every rank returns an error before it issues a task, the call is refused, and that is no fault.
  example: |
    collective: allgather
    ranks: 2
    count: 1
    incidents:
      - code: operator-crash
        message: rank 1 divides by zero
        source: [exec_op.cc:41 ExecOp]
    streams: []
  causes:
    - C++ reads or writes input, output or ccl. Only tasks can do that.
    - A chunk size is rounded down to 0, so a loop never ends or a division fails.
    - A CCU_WHILE counts past its end, or never changes its condition.
    - A check of the parameters is made on some ranks only.

incomplete-trace:
  summary: tasks are cut off or hidden, so the case cannot be judged in full
  text: >-
    Some tasks are known to be missing. A fault that they could remove, such as a wait with no post, is not reported. The
    case is inconclusive, unless the tasks that are there have an error that nothing could remove.
  example: |
    collective: allgather
    ranks: 1
    count: 1
    incomplete: the copy runs inside a kernel  # so the empty output is not reported
    streams:
      - rank: 0
        tasks: []
  causes:
    - The log was cut off or rotated, or the test crashed while printing.
    - The algorithm runs in an AIV or CCU kernel, which the log shows as one task.
    - An HCCL-VM graph has batch nodes, which show only their first transfer.
    - A C++ operator calls something that is not recorded, or a CCU loop is too long to unroll.

unknown-collective:
  summary: the required result is not known
  text: >-
    No collective is stated, and none could be inferred. The result is not judged, so the case is inconclusive at best.
    All other rules still run.

    A case that is right only for inferred parameters gets this note too, unless its test ended OK with no error.

    State it with `collective` in the trace, --collective or --params. For an operation of your own, use `custom`.
  example: |
    ranks: 2  # no collective, and the tasks fit none
    streams:
      - rank: 0
        tasks:
          - {op: write, peer: 1, src: [input, 0, 4], dst: [ccl, 0, 4]}
  causes:
    - The test's name does not name a collective, and its result has the shape of none.
    - The algorithm is too broken for its result to be recognised.
