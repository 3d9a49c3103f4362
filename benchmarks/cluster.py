"""An exact census on one and on two Dask workers of one thread each, and on threads.

    python benchmarks/cluster.py MODEL

The scheduler and the client share the machine with the workers.
"""

import sys
import time

from distributed import Client, LocalCluster

import basinet


def seconds(network, **options):
    basinet.census(basinet.load("mammalian"), **options)
    started = time.perf_counter()
    basinet.census(network, exact=True, **options)
    return time.perf_counter() - started


if __name__ == "__main__":
    network = basinet.load(sys.argv[1], bitwise=True)
    local = {"host": "127.0.0.1", "dashboard_address": None}
    for count in (1, 2):
        with (
            LocalCluster(n_workers=count, threads_per_worker=1, **local) as cluster,
            Client(cluster) as client,
        ):
            on_workers = seconds(network, client=client)
        print(f"{count}: workers {on_workers:.1f} s, threads {seconds(network, jobs=count):.1f} s")
