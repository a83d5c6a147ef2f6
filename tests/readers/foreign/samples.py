"""One correct file of each format, with the parameters that it does not state."""

from tests.readers.foreign.vm_files import allgather, ccu_kernel, graph_text, log_text, through_ms
from tests.readers.foreign.xml_files import ring_allreduce

SAMPLES = {
    "log": (log_text(allgather()), {}),
    "graph": (graph_text(allgather()), {"collective": "allgather", "ranks": 2, "count": 4, "dtype": "fp32"}),
    "kernel": (ccu_kernel(through_ms).dot, {"collective": "allreduce", "ranks": 2, "count": 4, "dtype": "fp32"}),
    "xml": (ring_allreduce(chunks=2), {}),
}
