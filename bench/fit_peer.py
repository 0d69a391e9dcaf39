#!/usr/bin/env python3
"""Peer benchmark: private logistic regression on a table in memory, written without Ballast.

    fit_peer.py numpy|jax|numba|torch --data FILE --schema FILE --label COLUMN --schedule JSON --replicas R

It runs DP-SGD with Poisson batches, momentum and the mean of the later half of the iterates, on the schedule that
Ballast chose. The clock is the CPU time of one thread, without reading, compiling or scoring. Unlike Ballast, no peer
draws its noise from a secure source. Prints one line of JSON, with the mean accuracy on the training rows.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from private_peer import numba_jit  # Limits the threads, which must happen before NumPy loads.

# isort: split
import numpy as np
import pandas as pd
import yaml
from numpy.random import Generator
from stability_peer import Floats

Fit = Callable[[int], Floats]  # from a seed to the coefficients

MOMENTUM = 0.9


class Schedule(NamedTuple):
    steps: int
    batch_size: float
    clip: float
    noise_multiplier: float
    step_size: float


def encode(data: Path, schema: Path, label: str) -> tuple[Floats, Floats]:
    """Numbers in [-1, 1], one-hot categories and a column of ones; and labels of -1 or 1."""
    table, columns = pd.read_csv(data), yaml.safe_load(schema.read_text())["columns"]
    y = np.where(table[label] == columns.pop(label)["categories"][-1], 1.0, -1.0)
    features = [np.ones(len(table))]
    for name, column in columns.items():
        if "categories" in column:
            features += [table[name] == category for category in column["categories"]]
        else:
            features.append(np.interp(table[name], (column["min"], column["max"]), (-1, 1)))
    return np.ascontiguousarray(np.column_stack(features), dtype=float), y


def numpy_backend(x: Floats, y: Floats, s: Schedule) -> Fit:
    def fit(seed: int) -> Floats:
        rng, limits = np.random.Generator(np.random.SFC64(seed)), s.clip / np.linalg.norm(x, axis=1)
        theta, velocity, output = np.zeros((3, x.shape[1]))
        for step in range(s.steps):
            rows = np.flatnonzero(rng.random(len(y)) < s.batch_size / len(y))
            inputs, labels = x[rows], y[rows]
            slopes = -labels * np.minimum(limits[rows], 1 / (1 + np.exp(labels * (inputs @ theta))))
            velocity = MOMENTUM * velocity + slopes @ inputs + rng.normal(0, s.noise_multiplier * s.clip, len(theta))
            theta = theta - s.step_size / s.batch_size * velocity
            output += theta * (step >= s.steps // 2)
        return output / (s.steps - s.steps // 2)

    return fit


def jax_backend(x: Floats, y: Floats, s: Schedule) -> Fit:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    room = int(s.batch_size + 8 * s.batch_size**0.5)  # Shapes are fixed, so batches are padded.

    @jax.jit
    def fit(seed: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
        limits = s.clip / jnp.linalg.norm(x, axis=1)

        def step(state: tuple[jax.Array, jax.Array], keys: jax.Array) -> tuple[Any, jax.Array]:
            theta, velocity = state
            rows = jax.random.geometric(keys[0], s.batch_size / len(y), (room,)).cumsum() - 1
            inputs, labels = x[rows], jnp.where(rows < len(y), y[rows], 0)
            slopes = -labels * jnp.minimum(limits[rows], jax.nn.sigmoid(-labels * (inputs @ theta)))
            noise = s.noise_multiplier * s.clip * jax.random.normal(keys[1], theta.shape)
            velocity = MOMENTUM * velocity + slopes @ inputs + noise
            theta -= s.step_size / s.batch_size * velocity
            return (theta, velocity), theta

        zero, keys = jnp.zeros(x.shape[1]), jax.random.split(jax.random.key(seed), (s.steps, 2))
        return jax.lax.scan(step, (zero, zero), keys)[1][s.steps // 2 :].mean(axis=0)

    arrays = jnp.asarray(x), jnp.asarray(y)
    return lambda seed: np.asarray(fit(seed, *arrays))


def numba_backend(x: Floats, y: Floats, s: Schedule) -> Fit:
    """Holds only the rows' non-zero entries, and skips from one sampled row to the next."""
    (n, d), (steps, batch_size, clip, multiplier, step_size) = x.shape, s
    rows, columns = np.nonzero(x)
    stored = np.searchsorted(rows, np.arange(n + 1)), columns.astype(np.uint32), x[rows, columns], y

    @numba_jit
    def fit(rng: Generator, starts: Any, indices: Any, values: Floats, labels: Floats) -> Floats:
        theta, velocity, output = np.zeros(d), np.zeros(d), np.zeros(d)
        gap = -1 / np.log1p(-batch_size / n)
        for step in range(steps):
            velocity *= MOMENTUM
            row = int(gap * rng.standard_exponential())
            while row < n:
                margin = square = 0.0
                for k in range(starts[row], starts[row + 1]):
                    margin += values[k] * theta[indices[k]]
                    square += values[k] * values[k]
                slope = -labels[row] * min(clip / np.sqrt(square), 1 / (1 + np.exp(labels[row] * margin)))
                for k in range(starts[row], starts[row + 1]):
                    velocity[indices[k]] += slope * values[k]
                row += 1 + int(gap * rng.standard_exponential())
            for j in range(d):
                velocity[j] += multiplier * clip * rng.standard_normal()
                theta[j] -= step_size / batch_size * velocity[j]
                output[j] += theta[j] * (step >= steps // 2)
        return output / (steps - steps // 2)

    return lambda seed: fit(np.random.Generator(np.random.SFC64(seed)), *stored)


def torch_backend(x: Floats, y: Floats, s: Schedule) -> Fit:
    """Per-example gradients by torch.func, in PyTorch's usual single precision."""
    import torch

    torch.set_num_threads(1)
    inputs, labels = torch.tensor(x, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)
    loss = torch.func.grad(lambda theta, row, label: torch.nn.functional.softplus(-label * (row @ theta)))
    per_example = torch.func.vmap(loss, (None, 0, 0))

    def fit(seed: int) -> Floats:
        torch.manual_seed(seed)
        theta, velocity, output = torch.zeros(3, x.shape[1])
        for step in range(s.steps):
            rows = (torch.rand(len(y)) < s.batch_size / len(y)).nonzero()[:, 0]
            gradients = per_example(theta, inputs[rows], labels[rows])
            total = (s.clip / gradients.norm(dim=1)).clamp(max=1) @ gradients
            velocity = MOMENTUM * velocity + total + s.noise_multiplier * s.clip * torch.randn_like(theta)
            theta = theta - s.step_size / s.batch_size * velocity
            output += theta * (step >= s.steps // 2)
        return output.double().numpy() / (s.steps - s.steps // 2)

    return fit


BACKENDS = {"numpy": numpy_backend, "jax": jax_backend, "numba": numba_backend, "torch": torch_backend}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("backend", choices=BACKENDS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--schema", type=Path, required=True)
    parser.add_argument("--label", required=True)
    parser.add_argument("--schedule", type=json.loads, required=True)
    parser.add_argument("--replicas", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    x, y = encode(args.data, args.schema, args.label)
    fit = BACKENDS[args.backend](x, y, Schedule(**args.schedule | {"steps": int(args.schedule["steps"])}))
    fit(0)
    started = time.process_time()
    models = [fit(args.seed * args.replicas + replica) for replica in range(args.replicas)]
    cpu_seconds = time.process_time() - started
    accuracies = np.array([(y * (x @ theta) > 0).mean() for theta in models])
    print(
        json.dumps(
            {
                "replicas_per_cpu_second": args.replicas / cpu_seconds,
                "mean": accuracies.mean(),
                "standard_error": accuracies.std(ddof=1) / np.sqrt(args.replicas),
            }
        )
    )


if __name__ == "__main__":
    main()
