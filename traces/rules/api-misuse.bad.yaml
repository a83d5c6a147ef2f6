# What `gen` writes when the recording of a C++ operator stops. The tasks are cut off, so they are left out.
version: 1
name: ApiMisuse.bad
expect: [api-misuse]
collective: sendrecv
ranks: 2
count: 8
dtype: fp32
pairs: [[0, 1]]
incidents:
  - code: api-misuse  # fault
    message: on rank 0, HcommChannelNotifyRecordOnThread uses notify 2, but the channel to rank 1 was acquired with 2 notifies
    ranks: [0]
    source: [kernel.cc:26 Handshake, kernel.cc:49 RunChunk]
streams: []
