"""Keeps ingest, fits, commits, feeds, reloads and HTTP going at once: stress.py BAYESD SECONDS"""
import itertools
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack
import zmq

from scratch_daemon import PATIENCE_S, Daemon, connect
from workloads import WORKLOADS

METHODS = ["mle", "map", "laplace", "svi", "mcmc"]
SPECS = {model: workload.spec for model, workload in WORKLOADS.items()}
SPECS |= {method: {"model": "gev", "method": method, "window": 100, "refit_every": 0.05}
          for method in METHODS}


def some_readings(rng):
    return [{"name": name, **WORKLOADS[spec["model"]].draw(rng)} for name, spec in SPECS.items()]


def ask(requests, op, **fields):
    requests.send(msgpack.packb({"op": op, **fields}))
    return msgpack.unpackb(requests.recv())


# Each activity yields after every turn.
def push(daemon, rng):
    with connect(zmq.PUSH, daemon.ingest) as ingest:
        while True:
            yield ingest.send(msgpack.packb(some_readings(rng)))


def observe(daemon, rng):
    with connect(zmq.REQ, daemon.control) as requests:
        for seq in itertools.count():
            reply = ask(requests, "observe", producer="stress", seq=seq, readings=some_readings(rng))
            assert reply["accepted"] == len(SPECS), reply
            yield


def query(daemon, rng):
    with connect(zmq.REQ, daemon.control) as requests:
        while True:
            op, fields = rng.choice([("refit", {}), ("plot", {}), ("history", {}), ("draws", {"count": 50})])
            yield ask(requests, op, name=rng.choice(list(SPECS)), **fields)


def churn(daemon, rng):
    """Pulls parameters away from under their fits."""
    with connect(zmq.REQ, daemon.control) as requests:
        while True:
            ask(requests, "define", name="guest", spec=SPECS[rng.choice(METHODS)], reset=True)
            ask(requests, "observe", readings={"name": "guest", "value": [rng.random() for _ in range(50)]})
            yield ask(requests, rng.choice(["reset", "delete"]), name="guest")


def subscribe(daemon, _):
    while True:
        with connect(zmq.SUB, daemon.feed) as feed:
            feed.subscribe("")
            for _ in range(50):
                while feed.poll(1):
                    feed.recv_multipart()
                    yield


def browse(daemon, rng):
    for path in itertools.cycle(["", "healthz", "metrics", "api/parameters", "api/stream", "api/readings"]):
        body = json.dumps(some_readings(rng)).encode() if path == "api/readings" else None
        request = urllib.request.Request(f"http://{daemon.http}/{path}", body,
                                         {"Content-Type": "application/json"})
        with urllib.request.urlopen(request, timeout=PATIENCE_S) as response:
            yield response.read(5000 if path == "api/stream" else None)


def reload_config(daemon, _):
    while True:
        daemon.process.send_signal(signal.SIGHUP)
        yield time.sleep(0.5)


def keep_going(activity, daemon, seed, end):
    for turn, _ in enumerate(activity(daemon, random.Random(seed))):
        if turn >= 6 and time.monotonic() > end:
            return
        time.sleep(0 if activity is subscribe else 0.003)


def give_up(daemon):
    """The activities would wait for a dead daemon, and threads cannot be cancelled."""
    print(daemon.failure("ended early"), flush=True)
    shutil.rmtree(daemon.folder)
    os._exit(1)


def main(program, seconds, config):
    config.write_text("[template room/*]\nmodel = level\n")
    # ThreadSanitizer cannot lay out its memory under the widest address randomisation.
    wrapper = ["setarch", "-R", "env", f"LD_PRELOAD={program.with_name('handover.so')}"]
    with Daemon("--workers", "2", "--config", config, program=program, wrapper=wrapper) as daemon:
        for name, spec in SPECS.items():
            daemon.ask("define", name=name, spec=spec)
        activities = [push, observe, query, query, churn, subscribe, browse, browse, reload_config]
        end = time.monotonic() + seconds
        with ThreadPoolExecutor(len(activities)) as pool:
            futures = [pool.submit(keep_going, activity, daemon, seed, end)
                       for seed, activity in enumerate(activities)]
            while not all(future.done() for future in futures):
                if daemon.process.poll() is not None:
                    give_up(daemon)
                time.sleep(0.1)
        for future in futures:
            future.result()
        stats = daemon.ask("stats")
        assert min(stats["accepted"], stats["refits"], stats["commits"]) > 0, stats
        daemon.stop()
        daemon.start()
        daemon.stop()
    print(f"No race in {stats['accepted']} readings, {stats['refits']} fits and {stats['commits']} commits.")


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile() as file:
        main(Path(sys.argv[1]), float(sys.argv[2]), Path(file.name))
