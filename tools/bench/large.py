"""Many parameters, and much time."""
import functools
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgpack

from driving import BULK, daemon_for, memory_mib, push_rate, seconds_of
from figures import Figure, Row, Run
from scratch_daemon import Daemon
from workloads import WORKLOADS, Tape, batches, crowd_tape, readings

SOAK_ROUNDS = 20


@dataclass(frozen=True)
class Cost:
    create_s: float
    update_s: float  # one reading for each parameter
    peak_mib: float
    restart_s: float
    idle_percent: float


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def idle_percent(daemon: Daemon, seconds: float) -> float:
    time.sleep(seconds / 4)
    before = cpu_seconds(daemon.process.pid)
    time.sleep(seconds)
    return 100 * (cpu_seconds(daemon.process.pid) - before) / seconds


@functools.cache
def cost(run: Run, parameters: int) -> Cost:
    tape = crowd_tape(parameters)
    with daemon_for() as daemon:
        create_s = parameters / push_rate(daemon, tape, 0, frames=tape.frames)
        update_s = parameters / push_rate(daemon, tape, 0, frames=3 * tape.frames)
        daemon.ask("flush")
        idle = idle_percent(daemon, 10 * run.seconds)
        peak_mib = memory_mib(daemon.process.pid)
        daemon.stop()
        restart_s = seconds_of(daemon.start)
        if daemon.ask("stats")["parameters"] < parameters:
            raise daemon.failure("lost parameters")
        return Cost(create_s, update_s, max(peak_mib, memory_mib(daemon.process.pid)), restart_s, idle)


def million(run: Run) -> Iterator[Figure]:
    one = cost(run, run.size(1_000_000, 1000))
    yield Figure(one.peak_mib, "MiB", at_most=400, label="peak")
    yield Figure(one.restart_s, "s", at_most=3, label="restart")
    yield Figure(one.idle_percent, "% of a core", at_most=1, label="idle")


def ten_million(run: Run) -> Iterator[Figure]:
    """Each figure is for a million parameters."""
    one, ten = (cost(run, tens * run.size(1_000_000, 1000)) for tens in (1, 10))
    for label, unit, ours, theirs in (("create", "s", ten.create_s, one.create_s),
                                      ("update", "s", ten.update_s, one.update_s),
                                      ("restart", "s", ten.restart_s, one.restart_s),
                                      ("peak", "MiB", ten.peak_mib, one.peak_mib)):
        yield Figure(ours / 10, f"{unit}/million", theirs, "one million", at_most=1.5, label=label)


def mixed_tape(daemon: Daemon) -> Tape:
    """Ten parameters of every model."""
    for model, workload in WORKLOADS.items():
        daemon.ask("define", name=f"{model}/*", spec=workload.spec)
    parts = ([{**row, "name": f"{model}/{row['name']}"} for row in readings(workload, 10, 2000)]
             for model, workload in WORKLOADS.items())
    rows = list(itertools.chain.from_iterable(zip(*parts)))
    return Tape(map(msgpack.packb, batches(rows, 100)), 100)


def soak(run: Run) -> Iterator[Figure]:
    """Every model, acknowledged batches, and parameters that come and go. The highest figure of the last
    quarter of the time stands against that of the second."""
    memory, store, seconds = [], [], run.minutes * 60 / SOAK_ROUNDS
    with daemon_for() as daemon:
        tape = mixed_tape(daemon)
        for turn in range(SOAK_ROUNDS):
            push_rate(daemon, tape, seconds, BULK)
            guests = [f"guest/{turn}/{i}" for i in range(run.size(100, 2))]
            daemon.observe([{"name": name, "value": 1} for name in guests])
            for name in guests:
                daemon.ask("delete", name=name)
            memory.append(memory_mib(daemon.process.pid, "VmRSS"))
            store.append(sum(path.stat().st_size for path in daemon.state.iterdir()) / 2**20)
    quarter = SOAK_ROUNDS // 4
    for label, sizes in (("memory", memory), ("store", store)):
        yield Figure(max(sizes[-quarter:]), "MiB", max(sizes[quarter:2 * quarter]), "earlier", at_most=1.1,
                     label=label)


ROWS = [
    Row("million/costs", million, repeats=1),
    Row("ten-million/costs", ten_million, repeats=1, on_request=True),
    Row("soak/growth", soak, repeats=1, on_request=True),
]
