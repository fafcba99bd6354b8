"""Seeded readings for each model, and tapes: frames that are packed before any clock starts."""
import functools
import random
import struct
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack

Reading = dict[str, Any]

PREFIX = "plant/"
NAMES = 1000
SCRATCH = tempfile.TemporaryDirectory(prefix="bayesd-bench-")


@dataclass(frozen=True, eq=False)
class Workload:
    spec: dict[str, Any]
    draw: Callable[[random.Random], Reading]  # all but the name


def gev_value(rng: random.Random) -> Reading:
    return {"value": 30 + 50 * (rng.expovariate(1) ** -0.1 - 1)}


def noisy_value(rng: random.Random) -> Reading:
    return {"value": rng.gauss(20, 0.7), "var": 0.1 + rng.random()}


def linear(features: int) -> Workload:
    def draw(rng: random.Random) -> Reading:
        x = [rng.gauss(0, 1) for _ in range(features)]
        return {"value": sum(x) + rng.gauss(0, 1), "var": 1.0, "x": x}
    return Workload({"model": "linear", "features": features}, draw)


WORKLOADS = {workload.spec["model"]: workload for workload in (
    Workload({"model": "normal"}, noisy_value),
    Workload({"model": "level", "drift": 0.01}, noisy_value),
    linear(3),
    Workload({"model": "polynomial", "degree": 2}, noisy_value),
    Workload({"model": "bernoulli"}, lambda rng: {"value": float(rng.random() < 0.3)}),
    Workload({"model": "poisson"}, lambda rng: {"value": float(sum(rng.random() < 0.1 for _ in range(30)))}),
    Workload({"model": "gev"}, gev_value),
    Workload({"model": "gumbel"}, gev_value),
    Workload({"model": "gpd", "threshold": 30}, gev_value),
    Workload({"model": "student_t"}, lambda rng: {"value": rng.gauss(0, 1) / rng.gammavariate(3, 1) ** 0.5}),
    Workload({"model": "weibull"}, lambda rng: {"value": rng.weibullvariate(8, 2)}),
    Workload({"model": "gamma"}, lambda rng: {"value": rng.gammavariate(3, 2)}),
    Workload({"model": "lognormal"}, lambda rng: {"value": rng.lognormvariate(1, 0.5)}),
)}
NORMAL = WORKLOADS["normal"]


def sensor(index: int) -> str:
    return f"{PREFIX}sensor{index:07d}"


@functools.cache
def readings(workload: Workload, names: int = NAMES, count: int = 20_000) -> list[Reading]:
    """The names take turns, in an order that is not theirs."""
    rng = random.Random(1)
    return [{"name": sensor(i * 7919 % names), **workload.draw(rng)} for i in range(count)]


def batches(rows: Sequence[Reading], size: int) -> list[Any]:
    """A batch of one is the bare reading."""
    return list(rows) if size == 1 else [rows[i:i + size] for i in range(0, len(rows), size)]


def as_columns(rows: Sequence[Reading], name: str) -> Reading:
    return {**{key: [row[key] for row in rows] for key in rows[0]}, "name": name}


class Tape:
    """A file of frames for the drivers, each frame with `batch` readings."""

    def __init__(self, frames: Iterable[bytes], batch: int) -> None:
        self.batch, self.frames, size = batch, 0, 0
        with tempfile.NamedTemporaryFile(dir=SCRATCH.name, delete=False) as file:
            for frame in frames:
                file.write(struct.pack("=I", len(frame)) + frame)
                self.frames, size = self.frames + 1, size + len(frame)
        self.path, self.bytes_a_reading = Path(file.name), size / (self.frames * batch)


@functools.cache
def row_tape(workload: Workload, batch: int, names: int = NAMES) -> Tape:
    return Tape(map(msgpack.packb, batches(readings(workload, names), batch)), batch)


@functools.cache
def column_tape() -> Tape:
    parts = enumerate(batches(readings(NORMAL), 1000))
    return Tape((msgpack.packb(as_columns(rows, sensor(i))) for i, rows in parts), 1000)


@functools.cache
def crowd_tape(names: int, prefix: str = PREFIX) -> Tape:
    """One reading for each of very many names, made quickly by renaming one frame."""
    rows = [{**row, "name": f"{prefix}probe{row['name'][-3:]}#####"} for row in readings(NORMAL)[:1000]]
    frame = msgpack.packb(rows)
    return Tape((frame.replace(b"#####", b"%05d" % i) for i in range(names // 1000)), 1000)
