"""Starts bayesd or a yardstick, and plays tapes into it through the C drivers."""
import contextlib
import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scratch_daemon import BUILD, PATIENCE_S, Daemon, Words, reserved_port, running
from workloads import NORMAL, PREFIX, Tape, Workload

PEERS = Path(__file__).parent / "peers"
EACH, BULK = [f"each/{PREFIX}"], ["bulk/"]


@dataclass(frozen=True)
class Peer:
    ingest: str
    feed: str


@contextlib.contextmanager
def yardstick(name: str) -> Iterator[Peer]:
    with reserved_port() as ingest, reserved_port() as feed:
        peer = Peer(f"tcp://127.0.0.1:{ingest}", f"tcp://127.0.0.1:{feed}")
        commands: dict[str, Words] = {
            "plain C": [BUILD / "bench/bench_plain", peer.ingest, peer.feed],
            "relay": [BUILD / "bench/bench_plain", peer.ingest, peer.feed, "relay"],
            "Python": [sys.executable, PEERS / "plain.py", peer.ingest, peer.feed]}
        with running(commands[name]):
            yield peer


@contextlib.contextmanager
def daemon_for(workload: Workload = NORMAL) -> Iterator[Daemon]:
    """A rate means nothing if readings were turned away, so that fails the run."""
    with Daemon() as daemon:
        if workload is not NORMAL:
            daemon.ask("define", name=f"{PREFIX}*", spec=workload.spec)
        yield daemon
        if daemon.ask("stats")["rejected"]:
            raise daemon.failure("rejected readings")


def drive(driver: str, *arguments: object, text: str = "") -> dict[str, float]:
    command = [str(word) for word in (BUILD / f"bench/bench_{driver}", *arguments)]
    output = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    report: dict[str, float] = json.loads(output)
    return report


def push_rate(target: Daemon | Peer, tape: Tape, seconds: float, topics: Sequence[str] = (), *,
              frames: int = 1, producers: int = 1, subscribers: int = 1) -> float:
    """Readings a second, from the first frame sent to the last update read."""
    report = drive("load", target.ingest, target.feed, tape.path, tape.batch, seconds, frames, producers,
                   subscribers, text="\n".join(topics))
    return report["readings"] / report["seconds"]


def latency(target: Daemon | Peer, tape: Tape, seconds: float, per_second: int) -> dict[str, float]:
    """p50_us and p99_us. The driver sends 5,000 bursts a second."""
    return drive("latency", target.ingest, target.feed, tape.path, EACH[0], int(seconds * per_second),
                 per_second // 5000)


def wait_until(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError("gave up waiting")
        time.sleep(0.002)


def await_listener(port: int) -> None:
    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0
    wait_until(listens)


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def memory_mib(pid: int, field: str = "VmHWM") -> float:
    """The peak resident size, or another line of the process's status; 0 once it has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024
