# Speeds for `hcclcheck cost --network`. These are made up: put in your own. What is left out keeps its default.
in_server: {latency: 1.5us, bandwidth: 28GB/s, notify: 1us}
between_servers: {latency: 8us, bandwidth: 200Gbit/s, notify: 4us}
