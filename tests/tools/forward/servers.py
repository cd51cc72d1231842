"""A loopback HTTP server that behaves, or misbehaves, as a test says."""

import contextlib
import json
import socket
import ssl
import struct
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes
    client_port: int
    time: float

    def rows(self):
        return [json.loads(line) for line in self.body.decode().split("\n")[:-1]]


def answer(status, body="", headers=None):
    def behave(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **(headers or {})}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body.encode())

    return behave


def accept(handler):
    handler.server.accepted.append(handler.received)
    answer(202 if handler.received.body.startswith(b'{"routing_key"') else 200, "ok")(handler)


def hang_up(handler):
    handler.close_connection = True


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.connection.close()
    hang_up(handler)


def stall(handler):
    """Until the client gives up."""
    handler.rfile.read(1)
    hang_up(handler)


def break_off_a_success(handler):
    answer(200, "Co", {"Content-Length": 100})(handler)
    hang_up(handler)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # the client was killed, or gave up
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if length > self.server.most_bytes_read:
            return answer(413, headers={"Connection": "close"})(self)
        body = self.rfile.read(length)
        if len(body) < length:
            return hang_up(self)
        self.received = Request(self.path, self.headers, body, self.client_address[1], time.monotonic())
        self.server.requests.append(self.received)
        return (self.server.script.pop(0) if self.server.script else self.server.usual)(self)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """It goes through `script`, a behaviour for each request, and then does as `usual`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.script, self.usual = [], accept
        self.requests, self.accepted = [], []
        self.most_bytes_read = 1 << 30
        self._thread = None

    def use_tls(self, certificate, key):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")
        return self

    def start(self):
        """Until then, it holds its port and refuses connections."""
        self.server_activate()
        self._thread = threading.Thread(target=self.serve_forever, args=(0.01,))
        self._thread.start()
        return self

    def stop(self):
        if self._thread is not None:
            self.shutdown()
        self.server_close()

    def rows(self):
        return [row for request in list(self.accepted) for row in request.rows()]
