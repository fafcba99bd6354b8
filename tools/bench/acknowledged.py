"""Batches that wait for their answer: over ZeroMQ against Redis, and over HTTP against Python's server."""
import contextlib
import functools
import http.client
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import msgpack
import zmq

from driving import PEERS, await_listener, daemon_for
from figures import Figure, Row, Run
from scratch_daemon import Daemon, connect, reserved_port, running
from workloads import NORMAL, Workload, batches, readings

PRODUCERS = 16

# Sends a body as the producer's request `seq`, and returns how many readings were accepted.
Exchange = Callable[[int, bytes], int]
Session = Callable[[str], contextlib.AbstractContextManager[Exchange]]


def acknowledged_rate(session: Session, bodies: Sequence[bytes], seconds: float) -> float:
    """Each producer has one request in flight."""
    def produce(number: int) -> int:
        accepted = seq = 0
        with session(f"producer{number}") as exchange:
            while seq == 0 or time.perf_counter() - start < seconds:
                seq += 1
                accepted += exchange(seq, bodies[(seq + number) % len(bodies)])
        return accepted

    with ThreadPoolExecutor(PRODUCERS) as pool:
        start = time.perf_counter()
        return sum(pool.map(produce, range(PRODUCERS))) / (time.perf_counter() - start)


@contextlib.contextmanager
def observe_session(endpoint: str, producer: str) -> Iterator[Exchange]:
    def exchange(seq: int, body: bytes) -> int:
        # The body takes the place of the last value, a nil of one byte.
        head = msgpack.packb({"op": "observe", "producer": producer, "seq": seq, "readings": None})
        requests.send(head[:-1] + body)
        return int(msgpack.unpackb(requests.recv())["accepted"])

    with connect(zmq.REQ, endpoint) as requests:
        yield exchange


@contextlib.contextmanager
def http_session(port: int, _producer: str) -> Iterator[Exchange]:
    def exchange(_seq: int, body: bytes) -> int:
        connection.request("POST", "/api/readings", body, {"Content-Type": "application/json"})
        return int(json.load(connection.getresponse())["accepted"])

    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        yield exchange


@contextlib.contextmanager
def redis_session(port: int, producer: str) -> Iterator[Exchange]:
    def exchange(seq: int, body: bytes) -> int:
        words = [b"EVAL", script, b"0", producer.encode(), b"%d" % seq, body]
        connection.sendall(b"*6\r\n" + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words))
        return int(replies.readline().removeprefix(b":"))

    script = (PEERS / "update.lua").read_bytes()
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as replies:
        yield exchange


@functools.cache
def bodies(workload: Workload, batch: int, names: int, as_json: bool = False) -> list[bytes]:
    parts = batches(readings(workload, names), batch)
    return [json.dumps(part).encode() if as_json else msgpack.packb(part) for part in parts]


def observe_rate(daemon: Daemon, packed: Sequence[bytes], seconds: float) -> float:
    return acknowledged_rate(functools.partial(observe_session, daemon.control), packed, seconds)


def http_rate(port: int, texts: Sequence[bytes], seconds: float) -> float:
    return acknowledged_rate(functools.partial(http_session, port), texts, seconds)


def against_redis(run: Run) -> Iterator[Figure]:
    packed = bodies(NORMAL, 1000, 1000)
    with daemon_for() as daemon:
        ours = observe_rate(daemon, packed, 2 * run.seconds)
    with reserved_port() as port, tempfile.TemporaryDirectory() as folder:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", folder, "--save", "",
                   "--appendonly", "yes", "--appendfsync", "always"]
        with running(command, stdout=subprocess.DEVNULL):
            await_listener(port)
            theirs = acknowledged_rate(functools.partial(redis_session, port), packed, 2 * run.seconds)
    yield Figure(ours, "readings/s", theirs, "Redis", at_least=2)


def against_python(run: Run) -> Iterator[Figure]:
    texts = bodies(NORMAL, 1000, 1000, as_json=True)
    with daemon_for() as daemon:
        ours = http_rate(daemon.http_port, texts, 2 * run.seconds)
    with reserved_port() as port, running([sys.executable, PEERS / "plain_http.py", str(port)]):
        await_listener(port)
        theirs = http_rate(port, texts, 2 * run.seconds)
    yield Figure(ours, "readings/s", theirs, "Python", at_least=5)


ROWS = [
    Row("acknowledged/observe-vs-redis", against_redis),
    Row("acknowledged/http-vs-python", against_python),
]
