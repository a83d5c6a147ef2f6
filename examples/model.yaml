# A small network for `hcclcheck plan`. With a batch size, sizes are those of one sample.
batch_size: 32
call:
  name: net
  memory: [1KiB, 1KiB, 1KiB, 1KiB]  # what net itself stores before, between and after its three calls
  calls:
    - &block
      name: block
      checkpoint: 4KiB              # the size of its arguments
      memory: [8KiB, 8KiB, 0]
      calls:
        - {name: conv, checkpoint: 4KiB, memory: [64KiB], parameters: 9216}
        - {name: norm, checkpoint: 4KiB, memory: [32KiB], parameters: 64, batchnorm: 32}
    - *block
    - {name: head, checkpoint: 4KiB, memory: [16KiB], parameters: 1280}
