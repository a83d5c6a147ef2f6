# The parameters of the tests in st.log, which a log does not print. The first pattern that matches a name applies.
"AllGather.*": {collective: allgather, ranks: 3, count: 256, dtype: fp32, buffers: {ccl: 200MiB}}
"AllReduce.*": {collective: allreduce, ranks: 2, count: 1024, dtype: fp32, reduce: sum, buffers: {ccl: 200MiB}}
