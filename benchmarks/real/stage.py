"""Installs, seeds and starts a service, with the harness beside it that `treecall eval --harness` asks."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import ModuleType

from benchmarks.real import airflow, labelstudio
from tests.support.services import HOST, ROOT, running

HERE = Path(__file__).parent
# The ports are fixed because a result is kept only while the config's URLs stay the same.
SUITES = {"development": (airflow, 8471), "scoring": (labelstudio, 8473)}


@dataclass(frozen=True)
class Stage:
    source: dict
    harness: str
    suite: Path


@contextmanager
def staged(suite: str, folder: Path, port: int | None = None):
    """The service is seeded once in `folder`. It listens on `port`, and its harness on the next."""
    service, usual_port = SUITES[suite]
    port, name = port or usual_port, service.__name__.rpartition(".")[2]
    programs, home, url = installed(name), (folder / name).absolute(), f"http://{HOST}:{port}"
    seeded = home / "seeded.sqlite"
    if not seeded.exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        service.prepare(programs, home)
    command, environment = service.command(programs, home, port)
    with running(command, home, url + service.HEALTH, environment, seconds=600):
        if not seeded.exists():
            service.seed(url, home)
            _copy(service.database(home), partial := seeded.with_suffix(".partial"))
            partial.replace(seeded)
        _copy(seeded, service.database(home))
        with _harness(service, home, seeded, port + 1):
            source = service.source(url) | {"writes": "allow"}
            yield Stage(source, f"http://{HOST}:{port + 1}", HERE / f"{suite}.yaml")


def installed(name: str) -> Path:
    folder, pins = ROOT / f".venv-{name}", HERE / f"{name}.txt"
    stamp, uv = folder / ".pins", Path(sys.executable).with_name("uv")
    if not stamp.exists() or stamp.read_bytes() != pins.read_bytes():
        subprocess.run([uv, "venv", "-q", "--allow-existing", "--python", sys.executable, folder], check=True)
        subprocess.run([uv, "pip", "sync", "-q", "--python", folder / "bin/python", pins], check=True)
        shutil.copy(pins, stamp)
    return folder / "bin"


def _copy(origin: Path, target: Path) -> None:
    """SQLite's own backup is safe while the server has the file open."""
    with closing(sqlite3.connect(origin, 60)) as reading, closing(sqlite3.connect(target, 60)) as writing:
        reading.backup(writing)


@contextmanager
def _harness(service: ModuleType, home: Path, seeded: Path, port: int):
    class Routes(BaseHTTPRequestHandler):
        def do_POST(self):
            _copy(seeded, service.database(home))
            self._reply({})

        def do_GET(self):
            with closing(sqlite3.connect(service.database(home), 60)) as database:
                self._reply(service.state(database))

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
