"""The 99th percentile from push to update at 50,000 readings a second, while the daemon does all else that it
can. The relay is timed with nothing else going on."""
import contextlib
import itertools
import random
import threading
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import msgpack
import zmq

from driving import Peer, daemon_for, latency, push_rate, yardstick
from figures import Figure, Row, Run
from scratch_daemon import PATIENCE_S, Daemon
from stream import singles
from workloads import crowd_tape, gev_value

RATE = 50_000
Chore = tuple[Callable[[], object], float]  # and the seconds between its turns


def fetch(daemon: Daemon, path: str) -> None:
    with urllib.request.urlopen(f"http://{daemon.http}{path}", timeout=PATIENCE_S) as response:
        while response.read(1 << 20):
            pass


def keep_refitting(daemon: Daemon, parameters: int) -> Chore:
    """Each parameter starts with 200 samples and gets one more every second, which also needs storing."""
    rng = random.Random(3)
    daemon.ask("define", name="river/*", spec={"model": "gev"})
    names = [f"river/{i}" for i in range(parameters)]
    daemon.observe([{"name": name, **gev_value(rng)} for name in names for _ in range(200)])
    daemon.ask("refit", name=names[-1])
    frames = itertools.cycle([msgpack.packb([{"name": name, **gev_value(rng)} for name in names[part::10]])
                              for _ in range(20) for part in range(10)])
    pusher = daemon.connect(zmq.PUSH, daemon.ingest)
    return lambda: pusher.send(next(frames)), 0.1


def open_dashboard(daemon: Daemon) -> list[Chore]:
    """The overview's list, and the stream of one parameter's page."""
    stream = daemon.enter_context(urllib.request.urlopen(f"http://{daemon.http}/api/stream?prefix=river/1",
                                                         timeout=PATIENCE_S))
    return [(lambda: stream.read1(1 << 20), 0.01), (lambda: fetch(daemon, "/api/parameters"), 1)]


@contextlib.contextmanager
def meanwhile(chores: list[Chore]) -> Iterator[None]:
    def repeat(action: Callable[[], object], pause_s: float) -> None:
        action()
        while not finished.wait(pause_s):
            action()

    finished = threading.Event()
    with ThreadPoolExecutor(len(chores)) as pool:
        futures = [pool.submit(repeat, *chore) for chore in chores]
        try:
            yield
        finally:
            finished.set()
        for future in futures:
            future.result()


def loaded_p99(run: Run, seconds: float) -> float:
    with daemon_for() as daemon:
        crowd = crowd_tape(run.size(100_000, 1000), "fleet/")
        push_rate(daemon, crowd, 0, frames=crowd.frames)
        chores = [keep_refitting(daemon, run.size(1000, 20)), (lambda: fetch(daemon, "/metrics"), 1),
                  *open_dashboard(daemon)]
        with meanwhile(chores):
            return latency(daemon, singles(), seconds, RATE)["p99_us"]


def quiet_p99(target: Daemon | Peer, seconds: float) -> float:
    """The best of three, since one stall of the machine would flatter whatever is compared with it."""
    return min(latency(target, singles(), seconds / 3, RATE)["p99_us"] for _ in range(3))


def under_load(run: Run) -> Iterator[Figure]:
    seconds = 6 * run.seconds
    with yardstick("relay") as relay:
        theirs = quiet_p99(relay, seconds)
    with daemon_for() as daemon:
        alone = quiet_p99(daemon, seconds)
    yield Figure(alone, "µs", theirs, "relay", label="alone")
    yield Figure(loaded_p99(run, seconds), "µs", theirs, "relay", at_most=2, label="under load")


ROWS = [Row("tail/p99-vs-relay", under_load)]
