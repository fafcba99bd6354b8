"""`bayesctl push` of a large CSV file, acknowledged, against pandas merely reading it."""
import functools
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pandas

from driving import daemon_for, memory_mib, seconds_of
from figures import Figure, Row, Run
from scratch_daemon import BUILD, Daemon, running
from workloads import NORMAL, SCRATCH, readings, sensor

BLOCK = 10_000


@functools.cache
def log_file(rows: int) -> Path:
    """A reading a second, made quickly by repeating one block under other times."""
    block = "".join(f"17####{i:04d},{row['value']:.4f},{row['var']:.4f}\n"
                    for i, row in enumerate(readings(NORMAL)[:BLOCK]))
    path = Path(SCRATCH.name) / f"log-{rows}.csv"
    with path.open("w") as file:
        file.write("time,value,var\n")
        file.writelines(block.replace("####", f"{i:04d}") for i in range(rows // BLOCK))
    return path


def push_file(daemon: Daemon, path: Path, rows: int, *options: str) -> tuple[float, float]:
    """Rows a second, and bayesctl's peak memory in MiB."""
    start, peak_mib = time.perf_counter(), 0.0
    with running([BUILD / "bayesctl", "push", path, *options], env=daemon.environment,
                 stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak_mib = max(peak_mib, memory_mib(process.pid))
            time.sleep(0.001)
    seconds = time.perf_counter() - start
    if process.returncode != 0 or daemon.ask("stats")["accepted"] != rows:
        raise daemon.failure(f"did not take all of {path}")
    return rows / seconds, peak_mib


def push_log(rows: int) -> tuple[float, float]:
    with daemon_for() as daemon:
        return push_file(daemon, log_file(rows), rows, "--name", sensor(0), "--time", "time",
                         "--value", "value", "--var", "var")


def against_pandas(run: Run) -> Iterator[Figure]:
    rows = run.size(10_000_000, 10 * BLOCK)
    ours, peak_mib = push_log(rows)
    theirs = rows / seconds_of(lambda: pandas.read_csv(log_file(rows)))
    yield Figure(ours, "rows/s", theirs, "pandas", at_least=1)
    yield Figure(peak_mib, "MiB", push_log(rows // 10)[1], "a tenth of the rows", at_most=1.25, label="peak")


ROWS = [Row("files/csv-vs-pandas", against_pandas)]
