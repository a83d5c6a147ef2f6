# A small network for `hcclcheck plan`. With a batch size, sizes are those of one sample.
batch_size: 32
call:
  name: net
  memory: [1KiB, 1KiB, 1KiB]        # what net itself stores: at its start, after each block, and after head
  calls:
    - name: block
      repeat: 2                     # two equal calls, one after the other
      checkpoint: 4KiB              # the size of its arguments
      memory: [8KiB, 8KiB, 0]
      calls:
        - {name: conv, checkpoint: 4KiB, memory: [64KiB], parameters: 9216}
        - {name: norm, checkpoint: 4KiB, memory: [32KiB], parameters: 64, batchnorm: 32}
    - {name: head, checkpoint: 4KiB, memory: [16KiB], parameters: 1280}
