"""Follows the boiler's estimate until it rests on 200 readings."""
import os

import msgpack
import zmq

with zmq.Context() as context, context.socket(zmq.SUB) as feed:
    feed.connect(os.environ.get("BAYESD_FEED", "tcp://127.0.0.1:7751"))
    feed.subscribe("latest/boiler/temp/")
    while True:
        summary = msgpack.unpackb(feed.recv_multipart()[1])
        print(f"{summary['mean']:.2f} ± {summary['var'] ** 0.5:.2f} after {summary['n']} readings")
        if summary["n"] >= 200:
            break
