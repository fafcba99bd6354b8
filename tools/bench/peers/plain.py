"""The daemon that a Python programmer would write: plain.py INGEST FEED"""
import sys
import time
from typing import Any

import msgpack
import zmq


def serve(ingest: Any, feed: Any) -> None:
    table: dict[str, list[Any]] = {}
    pack = msgpack.Packer().pack
    while True:
        reading = msgpack.unpackb(ingest.recv())
        name, var = reading["name"], reading["var"]
        state = table.get(name) or table.setdefault(name, [0.0, 0.0, 0, f"each/{name}/".encode()])
        state[0] += 1 / var
        state[1] += reading["value"] / var
        state[2] += 1
        feed.send(state[3], zmq.SNDMORE)
        feed.send(pack({"name": name, "n": state[2], "time": time.time(),
                        "mean": state[1] / state[0], "var": 1 / state[0]}))


if __name__ == "__main__":
    context: Any = zmq.Context()
    pull, pub = context.socket(zmq.PULL), context.socket(zmq.PUB)
    pub.setsockopt(zmq.XPUB_NODROP, 1)
    pull.bind(sys.argv[1])
    pub.bind(sys.argv[2])
    serve(pull, pub)
