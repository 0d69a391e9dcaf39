#!/usr/bin/env python3
"""The arithmetic limit of one core, taken as BLAS's best rate on a matrix product. Prints one line of JSON."""

import json
import time

import stability_peer  # Limits the threads, which must happen before NumPy loads.

# isort: split
import numpy as np

SIZE = 1024


def main() -> None:
    matrix, fastest = np.ones((SIZE, SIZE)), float("inf")
    for _ in range(20):
        started = time.process_time()
        matrix @ matrix
        fastest = min(fastest, time.process_time() - started)
    flops = 2 * SIZE**3 / fastest
    # Each of two runs spends 4d flops on a row: one dot product, and one scaled addition.
    limits = {name: flops / (8 * w.d * w.steps * (1 if w.sgd else w.n)) for name, w in stability_peer.WORKLOADS.items()}
    print(json.dumps({"gigaflops": flops / 1e9, "replicas": limits}))


if __name__ == "__main__":
    main()
