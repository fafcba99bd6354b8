"""A throwaway bayesd on free loopback ports, for the demo, the benchmark and the tests in Python."""
import contextlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgpack
import zmq

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PATIENCE_S = 120

Reply = dict[str, Any]
Words = Sequence[str | Path]
Socket = Any  # pyzmq's own types differ from release to release


@contextlib.contextmanager
def reserved_port() -> Iterator[int]:
    """A port that Linux hands to nobody else meanwhile, but that a server with SO_REUSEADDR can bind."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextlib.contextmanager
def running(command: Words, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """A program that is killed when the block ends, or when this process does."""
    with subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def connect(kind: int, endpoint: str) -> Socket:
    connection: Socket = zmq.Context.instance().socket(kind)
    connection.linger = 0
    connection.reconnect_ivl = 10
    connection.rcvtimeo = connection.sndtimeo = PATIENCE_S * 1000
    connection.connect(endpoint)
    return connection


class Daemon(contextlib.ExitStack):
    """Runs for the length of a `with` block, and leaves nothing behind."""

    def __init__(self, *flags: str | Path, program: Path = BUILD / "bayesd", wrapper: Words = ()) -> None:
        super().__init__()
        *ports, self.http_port = (self.enter_context(reserved_port()) for _ in range(4))
        self.ingest, self.feed, self.control = (f"tcp://127.0.0.1:{port}" for port in ports)
        self.http = f"127.0.0.1:{self.http_port}"
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="bayesd-")))
        self.state, self.log = self.folder / "state", self.folder / "log"
        self.command: Words = [*wrapper, program, "--ingest", self.ingest, "--feed", self.feed,
                               "--control", self.control, "--http", self.http, "--state", self.state, *flags]
        try:
            self.start()
        except BaseException:
            self.close()
            raise

    @property
    def environment(self) -> dict[str, str]:
        """This process's, with the variables by which clients find the daemon."""
        return {**os.environ, "BAYESD_INGEST": self.ingest, "BAYESD_FEED": self.feed,
                "BAYESD_CONTROL": self.control, "BAYESD_HTTP": self.http}

    def start(self) -> None:
        """Returns once the daemon answers."""
        with self.log.open("ab") as log:
            self.process = self.enter_context(running(self.command, stderr=log, start_new_session=True))
        self.requests = self.connect(zmq.REQ, self.control)
        self.ask("stats")

    def stop(self) -> None:
        self.process.terminate()
        if self.process.wait(PATIENCE_S) != 0:
            raise self.failure(f"ended with status {self.process.returncode}")

    def failure(self, what: str) -> RuntimeError:
        return RuntimeError(f"bayesd {what}:\n{self.log.read_text()}")

    def connect(self, kind: int, endpoint: str) -> Socket:
        return self.enter_context(connect(kind, endpoint))

    def ask(self, op: str, **fields: Any) -> Reply:
        """The reply to a request that must succeed."""
        self.requests.send(msgpack.packb({"op": op, **fields}))
        for _ in range(PATIENCE_S * 10):
            if self.requests.poll(100):
                reply: Reply = msgpack.unpackb(self.requests.recv())
                if not reply["ok"]:
                    raise RuntimeError(f"{op}: {reply['error']}")
                return reply
            if self.process.poll() is not None:
                raise self.failure(f"ended with status {self.process.returncode}")
        raise self.failure(f"does not answer {op}")

    def observe(self, readings: Any) -> None:
        """Readings, all of which must be accepted."""
        reply = self.ask("observe", readings=readings)
        if reply["rejected"]:
            raise RuntimeError(f"observe: {reply['errors'][0]['error']}")
