"""The same update behind the standard library's HTTP server, storing nothing: plain_http.py PORT"""
import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TABLE: dict[str, list[float]] = {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        readings = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        now = time.time()
        for reading in readings:
            state = TABLE.get(reading["name"]) or TABLE.setdefault(reading["name"], [0.0, 0.0, 0, 0.0])
            state[0] += 1 / reading["var"]
            state[1] += reading["value"] / reading["var"]
            state[2] += 1
            state[3] = now
        body = json.dumps({"ok": True, "accepted": len(readings)}).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
