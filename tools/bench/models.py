"""The closed-form models in rows of 1,000 with nobody listening."""
import functools
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from driving import daemon_for, push_rate
from figures import Figure, Row, Run
from workloads import NORMAL, WORKLOADS, Workload, linear, readings, row_tape


@functools.cache
def rate(run: Run, workload: Workload) -> float:
    with daemon_for(workload) as daemon:
        return push_rate(daemon, row_tape(workload, 1000), run.seconds)


def numpy_rate(run: Run, workload: Workload) -> float:
    """Recursive least squares, a reading at a time, on readings that are decoded already."""
    size = workload.spec["features"] + 1
    rows = [(np.array([1, *row["x"]]), row["value"], row["var"]) for row in readings(workload)[:1000]]
    mean: Any = np.zeros(size)
    cov: Any = 1e6 * np.eye(size)
    count, start = 0, time.perf_counter()
    while time.perf_counter() - start < run.seconds:
        for x, value, var in rows:
            spread = cov @ x
            gain = spread / (var + x @ spread)
            mean += gain * (value - x @ mean)
            cov -= gain[:, None] * spread
        count += len(rows)
    return count / (time.perf_counter() - start)


def against_normal(name: str, workload: Workload) -> Row:
    def measure(run: Run) -> Iterator[Figure]:
        yield Figure(rate(run, workload), "readings/s", rate(run, NORMAL), "normal", at_least=0.5)
    return Row(f"models/{name}", measure)


def against_numpy(features: int, target: float) -> Row:
    workload = linear(features)

    def measure(run: Run) -> Iterator[Figure]:
        yield Figure(rate(run, workload), "readings/s", numpy_rate(run, workload), "NumPy", at_least=target)
    return Row(f"models/linear-{features}", measure)


LEARNING_LEVEL = Workload({"model": "level"}, lambda rng: {"value": rng.gauss(20, 0.7)})

ROWS = [
    *(against_normal(model, WORKLOADS[model]) for model in ("level", "bernoulli", "poisson")),
    against_normal("level-learning", LEARNING_LEVEL),
    against_numpy(3, 50),
    against_numpy(16, 15),
]
