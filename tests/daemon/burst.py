"""Pushes a burst at once, reads `each/` with default options, and prints how many updates came in order."""
import os
import sys

import msgpack
import zmq

count = int(sys.argv[1])
context = zmq.Context()
push, sub = context.socket(zmq.PUSH), context.socket(zmq.SUB)
push.connect(os.environ["BAYESD_INGEST"])
sub.connect(os.environ["BAYESD_FEED"])
sub.subscribe("each/burst/")
while not sub.poll(50):
    push.send(msgpack.packb({"name": "burst/probe", "value": 0}))

for start in range(0, count, 10_000):
    push.send(msgpack.packb({"name": "burst", "value": list(range(start, start + 10_000)), "var": 1}))

sub.rcvtimeo = 30_000
received = 0
try:
    while received < count:
        topic, body = sub.recv(), sub.recv()
        if topic == b"each/burst/":
            if msgpack.unpackb(body)["n"] != received + 1:
                break
            received += 1
finally:
    print(received)
