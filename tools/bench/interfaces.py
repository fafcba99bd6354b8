"""Every model through every interface, a little at a time and a lot, with nobody listening."""
import functools
import socket
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from acknowledged import bodies, http_rate, observe_rate
from driving import await_listener, daemon_for, drive, push_rate, seconds_of, wait_until
from figures import Figure, Row, Run
from scratch_daemon import BUILD, Daemon, reserved_port, running
from tables import push_file
from workloads import SCRATCH, WORKLOADS, Reading, Workload, readings, row_tape

NAMES = 100
SHARE_OF_SECONDS = 0.3  # there are many cells
Interface = Callable[[Daemon, Workload, int, float], float]


def push(daemon: Daemon, workload: Workload, batch: int, seconds: float) -> float:
    return push_rate(daemon, row_tape(workload, batch, NAMES), seconds)


def observe(daemon: Daemon, workload: Workload, batch: int, seconds: float) -> float:
    return observe_rate(daemon, bodies(workload, batch, NAMES), seconds)


def http(daemon: Daemon, workload: Workload, batch: int, seconds: float) -> float:
    return http_rate(daemon.http_port, bodies(workload, batch, NAMES, as_json=True), seconds)


def client(daemon: Daemon, workload: Workload, flush_every: int, seconds: float) -> float:
    report = drive("client", daemon.control, row_tape(workload, 1, NAMES).path, flush_every, seconds)
    return report["readings"] / report["seconds"]


def cells(row: Reading) -> Reading:
    features = {f"x{i}": value for i, value in enumerate(row.get("x", []))}
    return {key: value for key, value in row.items() if key != "x"} | features


@functools.cache
def csv_file(workload: Workload, count: int) -> Path:
    rows = [cells(row) for row in readings(workload, NAMES)[:min(count, 10_000)]]
    texts = ([f"{cell:.6g}" if isinstance(cell, float) else cell for cell in row.values()] for row in rows)
    block = "".join(",".join(line) + "\n" for line in texts)
    path = Path(SCRATCH.name) / f"{workload.spec['model']}-{count}.csv"
    path.write_text(",".join(rows[0]) + "\n" + block * (count // len(rows)))
    return path


def csv(daemon: Daemon, workload: Workload, count: int, _seconds: float) -> float:
    """bayesctl's start is included."""
    titles = cells(readings(workload, NAMES)[0])
    features = ",".join(title for title in titles if title.startswith("x"))
    options = ["--name-column", "name", "--value", "value"]
    options += ["--var", "var"] * ("var" in titles) + ["--x", features] * bool(features)
    return push_file(daemon, csv_file(workload, count), count, *options)[0]


def mqtt_packet(kind: int, topic: bytes, rest: bytes) -> bytes:
    """MQTT 3.1.1, for a packet under 128 bytes."""
    return bytes([kind, 2 + len(topic) + len(rest), 0, len(topic)]) + topic + rest


def mqtt(daemon: Daemon, workload: Workload, count: int, _seconds: float) -> float:
    """A burst of bare numbers at QoS 0, through Mosquitto, until the daemon has them all."""
    def send_burst() -> None:
        publisher.sendall(burst)
        wait_until(lambda: bool(daemon.ask("stats")["accepted"] == count))

    burst = b"".join(mqtt_packet(0x30, row["name"].encode(), b"%.6g" % row["value"])
                     for row in readings(workload, NAMES)[:count])
    port, config = daemon.enter_context(reserved_port()), daemon.folder / "mosquitto.conf"
    config.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\n"
                      "set_tcp_nodelay true\nlog_dest none\nuser root\n")
    daemon.enter_context(running(["/usr/sbin/mosquitto", "-c", config], stderr=subprocess.DEVNULL))
    await_listener(port)
    command = [str(BUILD / "bayesctl"), "mqtt", "#", "--host", "127.0.0.1", "--port", str(port)]
    bridge = daemon.enter_context(running(command, env=daemon.environment, stderr=subprocess.PIPE))
    if not bridge.stderr or b"subscribed" not in bridge.stderr.readline():
        raise RuntimeError("the bridge did not subscribe")
    with socket.create_connection(("127.0.0.1", port)) as publisher:
        publisher.sendall(mqtt_packet(0x10, b"MQTT", b"\x04\x02\x00\x00\x00\x00"))
        publisher.recv(4)
        return count / seconds_of(send_burst)


def cell_pair(interface: Interface, workload: Workload, sizes: dict[str, int]) -> Row:
    def measure(run: Run) -> Iterator[Figure]:
        for label, size in sizes.items():
            with daemon_for(workload) as daemon:
                rate = interface(daemon, workload, run.size(size, min(size, 1000)),
                                 SHARE_OF_SECONDS * run.seconds)
            yield Figure(rate, "readings/s", label=label)
    return Row(f"interfaces/{interface.__name__}/{workload.spec['model']}", measure, repeats=1)


BATCHES = {"single": 1, "rows of 1,000": 1000}
SIZES: dict[Interface, dict[str, int]] = {
    push: BATCHES,
    observe: BATCHES,
    http: BATCHES,
    client: {"flush each": 1, "flush once": 0},
    csv: {"1,000 rows": 1000, "500,000 rows": 500_000},
    mqtt: {"burst of 100": 100, "burst of 20,000": 20_000},
}

# An MQTT message has no place for features.
ROWS = [cell_pair(interface, workload, sizes) for interface, sizes in SIZES.items()
        for workload in WORKLOADS.values() if interface is not mqtt or "features" not in workload.spec]
