"""Sends 200 noisy readings of a boiler that is really at 71.2 degrees."""
import os
import random

import msgpack
import zmq

with zmq.Context() as context, context.socket(zmq.PUSH) as ingest:
    ingest.connect(os.environ.get("BAYESD_INGEST", "tcp://127.0.0.1:7750"))
    for _ in range(200):
        ingest.send(msgpack.packb({"name": "boiler/temp", "value": random.gauss(71.2, 0.5), "sd": 0.5}))
