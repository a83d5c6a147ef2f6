# What the HCCL contests ask for. The values are those of their published statements and entries.
topology: [2x8, 4x1, 8+4, 4x3]
# Only the scatter contest has 4x3.
filter: "Scatter.*:*_2x8/*:*_4x1/*:*_8+4/*"
size: [4, 512KiB, 512MiB, 400MiB+4]
dtype: fp32
reduce: sum
root: [0, 1, 7]
out-of-place: true
deterministic: true
limits: contest
