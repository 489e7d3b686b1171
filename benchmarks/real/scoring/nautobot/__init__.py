"""Nautobot, a network inventory, as a service for scoring only. Do not develop or tune against it.

It needs PostgreSQL and Redis to be installed, and starts its own of each on Unix sockets. The first start
takes several minutes, for the database's migrations. Later ones work on a copy of the database in `home`.
"""

import ipaddress
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.real.scoring.nautobot.contents import TOKEN
from benchmarks.real.service import Service, State, installed
from tests.support.services import HOST, running

PORT = 8477

_HERE = Path(__file__).parent
_OWNER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.


@contextmanager
def serve(home: Path, port: int) -> Iterator[Service]:
    """Install Nautobot if needed, seed it once in `home`, and serve it on this port."""
    programs, home, url = installed("nautobot", _HERE / "pins.txt"), home.absolute(), f"http://{HOST}:{port}"
    if not (home / "seeded").exists():
        _seed(programs, home)
    source = {
        "name": "nautobot",
        "openapi": f"{url}/api/swagger.json",
        "base_url": f"{url}/api",
        "auth": {"api_key": {"name": "Authorization", "value": f"Token {TOKEN}"}},
    }
    command = [programs / "nautobot-server", "runserver", "--noreload", "--skip-checks", f"{HOST}:{port}"]
    with _folder() as root, _postgresql(root, home / "seeded"), _redis(root):
        _reset(root)
        with running(command, home, f"{url}/health/", _environment(root), seconds=600):
            yield Service(source, partial(_reset, root), partial(_state, root, home))


def _environment(root: Path) -> dict[str, str]:
    return {
        "NAUTOBOT_CONFIG": str(_HERE / "settings.py"),
        "NAUTOBOT_ROOT": str(root),
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": "",  # This package must not shadow the real one.
    }


def _seed(programs: Path, home: Path) -> None:
    """Leave PostgreSQL's files in `home/seeded`, with the data in a database that is named `seeded` too."""
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    with _folder() as root:
        with _postgresql(root), _redis(root):
            _sql(root, "postgres", "CREATE DATABASE nautobot")
            _run(programs / "python", _HERE / "seed.py", cwd=home, env=os.environ | _environment(root))
            _sql(root, "nautobot", "VACUUM ANALYZE")
            _sql(root, "postgres", "ALTER DATABASE nautobot RENAME TO seeded")
        shutil.move(root / "postgresql/data", home / "partial")
    (home / "partial").rename(home / "seeded")


def _reset(root: Path) -> None:
    copy = "DROP DATABASE IF EXISTS nautobot WITH (FORCE); CREATE DATABASE nautobot TEMPLATE seeded"
    _sql(root, "postgres", copy)
    _run(_program("redis-cli"), "-s", root / "redis.sock", "flushall")


def _state(root: Path, home: Path) -> State:
    """Read every table. A seeded record goes by its handle, both as an id and where a field refers to it."""
    handles = json.loads((home / "handles.json").read_text())
    state: State = {}
    for line in _sql(root, "nautobot", (home / "state.sql").read_text()).split("\n")[:-1]:
        collection, key, fields = json.loads(line)
        # Saving a record adds the custom fields that it lacks, as nulls.
        custom = fields.pop("_custom_field_data", None) or {}
        fields |= {f"custom.{name}": value for name, value in custom.items() if value not in (None, "")}
        record = {name: _field(name, value, handles) for name, value in fields.items()}
        state.setdefault(collection, {})[handles.get(key, key)] = record
    return state


def _field(name: str, value: Any, handles: dict[str, str]) -> Any:
    """Return a column's value in the form that the tasks use, with null for an empty text."""
    if name in ("host", "network") and isinstance(value, str) and value.startswith("\\x"):
        return str(ipaddress.ip_address(bytes.fromhex(value[2:])))
    if isinstance(value, str):
        return handles.get(value, value) or None
    if isinstance(value, list):
        return sorted((_field(name, member, handles) for member in value), key=str)
    return value


@contextmanager
def _folder() -> Iterator[Path]:
    """Make a folder that PostgreSQL's user can enter, and whose path is short enough for a socket."""
    with TemporaryDirectory(prefix="nautobot-") as folder:
        if _OWNER:
            shutil.chown(folder, _OWNER)
        yield Path(folder)


@contextmanager
def _postgresql(root: Path, files: Path | None = None) -> Iterator[None]:
    """Run PostgreSQL on a copy of these files, or on new ones."""
    folder = root / "postgresql"
    folder.mkdir()
    if files:
        shutil.copytree(files, folder / "data")
    if _OWNER:
        for path in (folder, *folder.rglob("*")):
            shutil.chown(path, _OWNER)
    control = partial(_run, _program("pg_ctl"), "-D", "data", cwd=folder, user=_OWNER)
    if not files:
        control("initdb", "-o", "--auth=trust --username=nautobot --encoding=UTF8 --locale=C.UTF-8 --no-sync")
    control("start", "-l", "log", "-o", f"-h '' -p 5432 -k '{folder}' -F -c jit=off -c max_wal_size=64MB")
    try:
        yield
    finally:
        control("stop", "-m", "fast")


@contextmanager
def _redis(root: Path) -> Iterator[None]:
    socket = root / "redis.sock"
    command = [_program("redis-server"), "--port", "0", "--unixsocket", socket, "--save", ""]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
        try:
            while not socket.exists():
                if process.poll() is not None:
                    raise RuntimeError(f"redis-server ended with {process.returncode} as it started")
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def _sql(root: Path, database: str, text: str) -> str:
    address = ("-h", root / "postgresql", "-p", "5432", "-U", "nautobot", "-d", database)
    return _run(_program("psql"), *address, "-XAtq", "-v", "ON_ERROR_STOP=1", input=text)


def _program(name: str) -> str:
    places = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    if program := shutil.which(name, path=os.pathsep.join(places)):
        return program
    raise RuntimeError(f"{name} is missing; on Debian, install the packages postgresql and redis-server")


def _run(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
