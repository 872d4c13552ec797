"""The HTTP side of the stand-in: tokens, rate limits, latency and faults."""

import contextlib
import copy
import json
import os
import sys
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from tests.support.standin import graph
from tests.support.standin.rest import Rest
from tests.support.standin.world import WEB, World

LIMITS = {"anonymous": 60, "core": 5000, "graphql": 5000}


@dataclass
class Request:
    method: str
    path: str
    token: str | None
    body: object
    status: int = 0
    """0 until it is answered, and for one that is dropped."""


class StandIn(ThreadingHTTPServer):
    def __init__(self, scenario, latency, fault, token, limits, live):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.world = World(copy.deepcopy(scenario))
        self.scenario, self.writes = self.world.scenario, self.world.writes
        self.latency, self.fault, self.token, self.live = latency, fault, token, live
        self.limits = {**LIMITS, **(limits or {})}
        self.requests, self.crashes, self.env, self.tamper = [], [], {}, None
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.reset_limits()

    def reset_limits(self):
        """Start a new hour."""
        self._used, self._reset = dict.fromkeys(LIMITS, 0), int(time.time()) + 3600

    def answer(self, request):
        is_graphql = request.path.endswith("/graphql")
        if request.token and self.token not in (None, request.token):
            return 401, {}, {"message": "Bad credentials"}
        if is_graphql and not request.token:
            return 401, {}, {"message": "This endpoint requires you to be authenticated."}
        if self.live:
            self.world.look()
        kind = "graphql" if is_graphql else "core" if request.token else "anonymous"
        self._used[kind] += 1
        left = self.limits[kind] - self._used[kind]
        rate = {"Limit": self.limits[kind], "Remaining": max(left, 0), "Reset": self._reset}
        spent = {"message": "API rate limit exceeded for 127.0.0.1."}
        if is_graphql and left < 0:
            status, headers, body = 200, {}, {"errors": [{"type": "RATE_LIMIT", **spent}]}
        elif is_graphql:
            status, headers, body = 200, {}, graph.execute(self.world, **request.body)
        elif left < 0:
            status, headers, body = 403, {}, spent
        else:
            base = self.url + "/api/v3" * request.path.startswith("/api/v3")
            status, headers, body = Rest(self.world, base, request).answer()
        if self.tamper:
            self.tamper(body)
        return status, {**{f"X-RateLimit-{name}": value for name, value in rate.items()}, **headers}, body

    def handle_error(self, request, client_address):
        if not isinstance(error := sys.exception(), ConnectionError):  # that is a client that gave up
            self.crashes.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if ".git/" in self.path:
            return self._send(404, {}, "Repository not found.", None)
        token = self.headers.get("Authorization", "").rpartition(" ")[2] or None
        request = Request(self.command, self.path, token, json.loads(data) if data else None)
        with server.lock:
            index = len(server.requests)
            server.requests.append(request)
        if server.latency:
            time.sleep(server.latency)
        fault = server.fault and server.fault(index, request.method, request.path)
        if fault == "hang":
            self.rfile.read(1)  # until the client hangs up
        if fault in (None, "drop-after", "truncate", "trickle"):
            with server.lock:
                reply = server.answer(request)
        else:
            reply = fault
        self.close_connection = isinstance(fault, str)
        if fault in ("hang", "drop", "drop-after"):
            return None
        request.status = reply[0]
        return self._send(*reply, fault)

    do_POST = do_PATCH = do_DELETE = do_GET

    def _send(self, status, headers, body, fault):
        is_json = isinstance(body, dict | list)
        text = json.dumps(body) if is_json else body or ""
        data = text if isinstance(text, bytes) else text.encode()
        usual = {"Content-Type": "application/json" if is_json else "text/html", "Content-Length": len(data)}
        self.send_response(status)
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if fault != "trickle":
            self.wfile.write(data[: len(data) // 2] if fault == "truncate" else data)
            return
        for byte in data:
            self.wfile.write(bytes([byte]))
            if self.server.closing.wait(0.02):
                return

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(scenario, *, latency=0.0, fault=None, token=None, limits=None, clone_url=None, live=True):
    """Serve a copy of `scenario` until the block ends.

    `fault(index, method, path)` runs before each request. It returns None, `(status, headers, body)`,
    "drop", "drop-after" (the request is applied, and its reply lost), "hang", "truncate" or "trickle".
    Any token is good unless `token` names the only one. `limits` overrides `LIMITS`.
    Within the block git is told to fetch the tracker's repository from `clone_url`, and never from
    github.com; `.env` has those settings, with GITHUB_API_URL, for a process that has its own environment.
    Without `live`, edits to the scenario go unnoticed, which makes a large one quick.
    """
    with StandIn(scenario, latency, fault, token, limits, live) as server:
        rewrites = {f"{server.url}/": f"{WEB}/"}
        if clone_url:
            rewrites[str(clone_url)] = f"{WEB}/{scenario['repo']}.git"
        git = {"GIT_CONFIG_COUNT": str(len(rewrites))}
        for at, (target, address) in enumerate(rewrites.items()):
            git |= {f"GIT_CONFIG_KEY_{at}": f"url.{target}.insteadOf", f"GIT_CONFIG_VALUE_{at}": address}
        server.env = {**git, "GITHUB_API_URL": server.url}
        thread = threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True)
        thread.start()
        try:
            with mock.patch.dict(os.environ, git):
                yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()
            if server.crashes:
                raise RuntimeError("The stand-in itself failed.") from server.crashes[0]
