#!/usr/bin/env python3
"""Peer benchmark: private studies, written without Ballast.

    private_peer.py W4|W5 numpy|jax|numba --replicas R [--seed S] [--n N] [--d D]

W4 is one pass of clipped, noisy SGD over a gaussian-linear stream in constant memory. A replica reports its
population risk, and replays the stream for its training risk. W5 is an audit: a replica runs clipped, noisy GD under
the linear loss on both of two datasets that differ in one canary, and scores each by its output's first coordinate.
As in stability_peer.py, the clock is the CPU time of one thread, without compilation. Prints one line of JSON.
"""

import argparse
import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import stability_peer  # Limits the threads, which must happen before NumPy loads.

# isort: split
import numpy as np
from numpy.random import Generator
from stability_peer import Floats

Study = Callable[[int], Floats]  # from a seed to two numbers for each replica


class Workload(NamedTuple):
    n: int
    d: int
    batch: int  # 0 for all rows
    steps: int  # 0 for one pass
    clip: float
    multiplier: float
    step_size: float


WORKLOADS = {
    "W4": Workload(n=100_000, d=100, batch=100, steps=0, clip=20, multiplier=8.5, step_size=0.01),
    "W5": Workload(n=16, d=2, batch=0, steps=20, clip=1, multiplier=33.4, step_size=0.1),
}


def canary_datasets(w: Workload) -> Floats:
    x = np.zeros((2, w.n, w.d))
    x[:, 0, 0] = w.clip, -w.clip
    return x


def numpy_stream(w: Workload, replicas: int) -> Study:
    truth, steps = np.full(w.d, w.d**-0.5), w.n // w.batch

    def batch(rng: Generator) -> tuple[Floats, Floats]:
        x = rng.standard_normal((w.batch, w.d))
        return x, x @ truth + rng.standard_normal(w.batch)

    def replica(data: Generator, replay: Generator, noise: Generator) -> tuple[float, float]:
        theta, output = np.zeros(w.d), np.zeros(w.d)
        for _ in range(steps):
            x, y = batch(data)
            limit = w.clip / np.sqrt(np.vecdot(x, x))
            total = np.clip(2 * (x @ theta - y), -limit, limit) @ x + noise.normal(0, w.multiplier * w.clip, w.d)
            theta -= w.step_size / w.batch * total
            output += theta / steps
        train = sum(np.square(x @ output - y).sum() for x, y in (batch(replay) for _ in range(steps))) / w.n
        return 1 + np.square(output - truth).sum(), train

    return lambda seed: np.array([replica(*streams) for streams in stream_triples(seed, replicas)])


def jax_stream(w: Workload, replicas: int) -> Study:
    import jax
    import jax.numpy as jnp

    truth, steps = np.full(w.d, w.d**-0.5), w.n // w.batch

    def batch(key: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        draws = jax.random.normal(key, (w.batch + 1, w.d + 1))
        x = draws[1:, 1:]
        return x, x @ truth + draws[1:, 0], draws[0, 1:]

    def step(theta: jax.Array, key: jax.Array) -> tuple[jax.Array, jax.Array]:
        x, y, noise = batch(key)
        limit = w.clip / jnp.linalg.norm(x, axis=1)
        total = jnp.clip(2 * (x @ theta - y), -limit, limit) @ x + w.multiplier * w.clip * noise
        theta -= w.step_size / w.batch * total
        return theta, theta

    def replica(key: jax.Array) -> jax.Array:
        keys = jax.random.split(key, steps)
        output = jax.lax.scan(step, jnp.zeros(w.d), keys)[1].mean(axis=0)

        def risk(key: jax.Array) -> jax.Array:
            x, y, _ = batch(key)
            return jnp.square(x @ output - y).mean()

        return jnp.stack([1 + jnp.square(output - truth).sum(), jax.lax.map(risk, keys).mean()])

    return compiled_by_jax(replica, replicas, None)


def numba_stream(w: Workload, replicas: int) -> Study:
    n, d, batch, _, clip, multiplier, step_size = w
    steps, entry = n // batch, d**-0.5

    @numba_jit
    def draw(rng: Generator, x: Floats) -> float:
        for j in range(d):
            x[j] = rng.standard_normal()
        return entry * x.sum() + rng.standard_normal()

    @numba_jit
    def replica(data: Generator, replay: Generator, noise: Generator) -> tuple[float, float]:
        theta, output, total, x = np.zeros(d), np.zeros(d), np.empty(d), np.empty(d)
        for _ in range(steps):
            total[:] = 0
            for _ in range(batch):
                residual, square = -draw(data, x), 0.0
                for j in range(d):
                    residual += x[j] * theta[j]
                    square += x[j] * x[j]
                limit = clip / np.sqrt(square)
                slope = max(-limit, min(limit, 2 * residual))
                for j in range(d):
                    total[j] += slope * x[j]
            for j in range(d):
                theta[j] -= step_size / batch * (total[j] + multiplier * clip * noise.standard_normal())
                output[j] += theta[j] / steps
        train = 0.0
        for _ in range(n):
            residual = -draw(replay, x)
            for j in range(d):
                residual += x[j] * output[j]
            train += residual * residual / n
        return 1 + np.square(output - entry).sum(), train

    replica(*stream_triples(0, 1)[0])
    return lambda seed: np.array([replica(*streams) for streams in stream_triples(seed, replicas)])


def numpy_audit(w: Workload, replicas: int) -> Study:
    x, block = canary_datasets(w), 1000

    def runs(rng: Generator) -> Floats:
        """A block of runs steps together. The linear loss's slopes are the same for all of them."""
        theta = np.zeros((block, 2, w.d))
        for _ in range(w.steps):
            slopes = -np.minimum(1, w.clip / np.maximum(np.linalg.norm(x, axis=2), 1e-100))
            total = (slopes[..., None] * x).sum(axis=1) + rng.normal(0, w.multiplier * w.clip, theta.shape)
            theta -= w.step_size / w.n * total
        return theta[:, :, 0]

    return lambda seed: np.concatenate([runs(rng) for rng in stability_peer.replica_streams(seed, replicas // block)])


def jax_audit(w: Workload, replicas: int) -> Study:
    import jax
    import jax.numpy as jnp

    def run(x: jax.Array, key: jax.Array) -> jax.Array:
        def step(theta: jax.Array, noise: jax.Array) -> tuple[jax.Array, None]:
            gradients = jax.vmap(jax.grad(lambda theta, row: -row @ theta), (None, 0))(theta, x)
            shares = jnp.minimum(1, w.clip / jnp.linalg.norm(gradients, axis=1))
            return theta - w.step_size / w.n * (shares @ gradients + w.multiplier * w.clip * noise), None

        return jax.lax.scan(step, jnp.zeros(w.d), jax.random.normal(key, (w.steps, w.d)))[0][0]

    return compiled_by_jax(lambda key: jax.vmap(run)(canary_datasets(w), jax.random.split(key)), replicas, 1000)


def numba_audit(w: Workload, replicas: int) -> Study:
    n, d, _, steps, clip, multiplier, step_size = w

    @numba_jit
    def runs(rng: Generator, x: Floats, count: int) -> Floats:
        scores, theta, total = np.empty((count, 2)), np.empty(d), np.empty(d)
        for run in range(2 * count):
            rows = x[run % 2]
            theta[:] = 0
            for _ in range(steps):
                total[:] = 0
                for i in range(n):
                    square = 0.0
                    for j in range(d):
                        square += rows[i, j] * rows[i, j]
                    share = clip / np.sqrt(square) if square > clip * clip else 1.0
                    for j in range(d):
                        total[j] -= share * rows[i, j]
                for j in range(d):
                    theta[j] -= step_size / n * (total[j] + multiplier * clip * rng.standard_normal())
            scores[run // 2, run % 2] = theta[0]
        return scores

    runs(np.random.default_rng(0), canary_datasets(w), 1)
    return lambda seed: runs(stability_peer.replica_streams(seed, 1)[0], canary_datasets(w), replicas)


def numba_jit(function: Callable[..., Any]) -> Any:
    import numba

    return numba.njit(fastmath=True, error_model="numpy")(function)


def compiled_by_jax(replica: Callable[[Any], Any], replicas: int, block: int | None) -> Study:
    import jax

    jax.config.update("jax_enable_x64", True)

    def all_replicas(seed: jax.Array) -> jax.Array:
        return jax.lax.map(replica, jax.random.split(jax.random.key(seed), replicas), batch_size=block)

    compiled = jax.jit(all_replicas).lower(0).compile()
    return lambda seed: np.asarray(compiled(seed))


def stream_triples(seed: int, replicas: int) -> list[tuple[Generator, ...]]:
    """For each replica: its data, the same again, and its noise."""
    return [
        tuple(np.random.Generator(np.random.SFC64([seed, replica, purpose])) for purpose in (0, 0, 1))
        for replica in range(replicas)
    ]


BACKENDS = {
    "W4": {"numpy": numpy_stream, "jax": jax_stream, "numba": numba_stream},
    "W5": {"numpy": numpy_audit, "jax": jax_audit, "numba": numba_audit},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("backend", choices=BACKENDS["W4"])
    parser.add_argument("--replicas", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--n", type=int)
    parser.add_argument("--d", type=int)
    args = parser.parse_args()
    w = WORKLOADS[args.workload]
    study = BACKENDS[args.workload][args.backend](w._replace(n=args.n or w.n, d=args.d or w.d), args.replicas)
    started = time.process_time()
    results = study(args.seed)
    cpu_seconds = time.process_time() - started
    # An audit's statistic is how many standard deviations its two sides lie apart.
    values = results[:, 0] if w.batch else (results[:, 0] - results[:, 1]) / results[:, 1].std()
    print(
        json.dumps(
            {
                "replicas_per_cpu_second": len(values) / cpu_seconds,
                "mean": values.mean(),
                "standard_error": values.std(ddof=1) / np.sqrt(len(values)),
            }
        )
    )


if __name__ == "__main__":
    main()
