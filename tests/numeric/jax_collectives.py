"""Run as a script: reads one row for each device from a file, and writes what JAX's collectives make of them."""

import sys

import jax
import numpy as np
from jax import lax
from jax.sharding import Mesh, PartitionSpec

COLLECTIVES = {
    "allreduce sum": lambda own: lax.psum(own, "ranks"),
    "allreduce max": lambda own: lax.pmax(own, "ranks"),
    "allreduce min": lambda own: lax.pmin(own, "ranks"),
    "allgather sum": lambda own: lax.all_gather(own, "ranks", tiled=True),
    "reducescatter sum": lambda own: lax.psum_scatter(own, "ranks", tiled=True),
    "alltoall sum": lambda own: lax.all_to_all(own, "ranks", 0, 0, tiled=True),
    "sendrecv sum": lambda own: lax.ppermute(own, "ranks", [(at, (at + 1) % len(rows)) for at in range(len(rows))]),
}

rows = np.load(sys.argv[1])
assert jax.device_count() == len(rows)
mesh, split = Mesh(jax.devices(), ["ranks"]), PartitionSpec("ranks")
results = {
    name: jax.shard_map(collective, mesh=mesh, in_specs=split, out_specs=split)(rows.ravel()).reshape(len(rows), -1)
    for name, collective in COLLECTIVES.items()
}
np.savez(sys.argv[2], **results)
