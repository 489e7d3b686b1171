"""This module starts a service by its name, and beside it the harness that `treecall eval` asks."""

import importlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from benchmarks.real.service import Service
from tests.support.services import HOST

HERE = Path(__file__).parent
SERVICES = {file.parent.name: file.parent for file in sorted(HERE.glob("*/*/__init__.py"))}
"""Each service's name maps to the folder of its package."""


@dataclass(frozen=True)
class Stage:
    source: dict
    harness: str
    suite: Path


@contextmanager
def staged(name: str, folder: Path, port: int | None = None) -> Iterator[Stage]:
    """The service is seeded once in `folder`. It listens on `port`, and its harness on the next."""
    package = importlib.import_module(f"{__package__}.{SERVICES[name].parent.name}.{name}")
    # Each service has a fixed port, because a result is kept only while the config's URLs stay the same.
    port = port or package.PORT
    with package.serve((folder / name).absolute(), port) as service, _harness(service, port + 1):
        source = service.source | {"writes": "allow"}
        yield Stage(source, f"http://{HOST}:{port + 1}", SERVICES[name] / "tasks.yaml")


@contextmanager
def _harness(service: Service, port: int) -> Iterator[None]:
    class Routes(BaseHTTPRequestHandler):
        def do_POST(self):
            service.reset()
            self._reply({})

        def do_GET(self):
            self._reply(service.state())

        def _reply(self, value):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        def log_message(self, *_):
            pass

    with HTTPServer((HOST, port), Routes) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
