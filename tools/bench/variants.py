"""Inputs that nothing was tuned to. Each must reach half of its plain form's rate, byte for byte."""
import functools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgpack

from driving import EACH, daemon_for, push_rate
from figures import Figure, Row, Run
from stream import singles, thousands
from workloads import (NAMES, NORMAL, Reading, Tape, as_columns, batches, column_tape, readings, row_tape,
                       sensor)

Rewrite = Callable[[Reading, random.Random], Reading]


def megabytes_a_second(run: Run, tape: Tape, topics: Sequence[str] = (), **clients: int) -> float:
    with daemon_for() as daemon:
        return push_rate(daemon, tape, run.seconds, topics, **clients) * tape.bytes_a_reading / 1e6


@functools.cache
def plain_rate(run: Run, form: Callable[[], Tape]) -> float:
    return megabytes_a_second(run, form(), EACH if form is singles else ())


def variant(name: str, form: Callable[[], Tape], tape: Callable[[], Tape], topics: Sequence[str] = (),
            **clients: int) -> Row:
    packed = functools.cache(tape)

    def measure(run: Run) -> Iterator[Figure]:
        ours = megabytes_a_second(run, packed(), topics, **clients)
        yield Figure(ours, "MB/s", plain_rate(run, form), form.__name__.replace("_tape", "s"), at_least=0.5)
    return Row(f"variants/{name}", measure)


def rewritten(name: str, rewrite: Rewrite = lambda row, _: row, batch: int = 1000, **packing: Any) -> Row:
    def tape() -> Tape:
        rng = random.Random(2)
        rows = [rewrite(row, rng) for row in readings(NORMAL, count=max(batch, 20_000))]
        return Tape((msgpack.packb(part, **packing) for part in batches(rows, batch)), batch)
    return variant(name, thousands, tape)


def columns(name: str, rewrite: Callable[[Reading], Reading], **packing: Any) -> Row:
    def tape() -> Tape:
        parts = enumerate(batches(readings(NORMAL), 1000))
        maps = (rewrite(as_columns(rows, sensor(i))) for i, rows in parts)
        return Tape((msgpack.packb(frame, **packing) for frame in maps), 1000)
    return variant(f"columns-{name}", column_tape, tape)


def popular(rng: random.Random) -> str:
    """Zipf's law over 100,000 names."""
    return sensor(int(100_000 ** rng.random()))


def topics_of(names: int) -> list[str]:
    return [f"each/{sensor(i)}/" for i in range(names)]


ROWS = [
    rewritten("keys-reversed", lambda row, _: dict(reversed(row.items()))),
    rewritten("keys-shuffled", lambda row, rng: dict(rng.sample(list(row.items()), len(row)))),
    rewritten("integers", lambda row, _: {**row, "value": round(row["value"] * 100), "var": 4900}),
    rewritten("float32", use_single_float=True),
    rewritten("sd-and-time", lambda row, _: {"name": row["name"], "value": row["value"], "sd": 0.7,
                                             "time": 1.7e9}),
    rewritten("names-of-3", lambda row, _: {**row, "name": row["name"][-3:]}),
    rewritten("names-of-200", lambda row, _: {**row, "name": row["name"].rjust(200, "x")}),
    rewritten("skewed", lambda row, rng: {**row, "name": popular(rng)}),
    rewritten("batches-of-10", batch=10),
    rewritten("batches-of-100000", batch=100_000),
    variant("100-producers", thousands, thousands, producers=100),
    columns("keys-reversed", lambda frame: dict(reversed(frame.items()))),
    columns("float32", lambda frame: frame, use_single_float=True),
    columns("integers", lambda frame: {**frame, "value": [round(value * 100) for value in frame["value"]]}),
    variant("single-100-producers", singles, singles, EACH, producers=100),
    variant("100-subscribers", singles, singles, topics_of(NAMES), subscribers=100),
    variant("10000-subscriptions", singles, lambda: row_tape(NORMAL, 1, 10_000), topics_of(10_000)),
]
