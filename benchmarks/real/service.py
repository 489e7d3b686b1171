"""This module holds what the services' packages share.

A service is a package under `development` or `scoring`. It has a `tasks.yaml`, its usual `PORT`, and a
context manager `serve(home, port)`. That installs the service if needed, seeds it once in `home`, starts
it on 127.0.0.1 and yields a `Service` in its seeded state.
"""

import hashlib
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.services import ROOT

State = dict[str, dict[str, dict[str, Any]]]
"""A service's state maps a collection's name and a record's id to the record's fields."""


@dataclass(frozen=True)
class Service:
    """A service that is running, with the means to restore and to read its data."""

    source: dict
    """This is the service's entry for `sources` in treecall's config."""
    reset: Callable[[], None]
    """Calling this brings back the seeded data."""
    state: Callable[[], State]
    """Calling this returns every field that a user can change."""


def installed(name: str, pins: Path) -> Path:
    """Install the pinned Python packages in `.venv-<name>` if needed, and return its folder of programs."""
    folder, uv = ROOT / f".venv-{name}", Path(sys.executable).with_name("uv")
    return _pinned(
        folder,
        pins,
        [uv, "venv", "-q", "--allow-existing", "--python", sys.executable, folder],
        [uv, "pip", "sync", "-q", "--python", folder / "bin/python", pins],
    )


def installed_from_conda(name: str, pins: Path) -> Path:
    """Do as `installed` does, with pins such as `gitea=1.25.5` that name packages of conda-forge."""
    folder = ROOT / f".venv-{name}"
    create = ["micromamba", "create", "-q", "-y", "-p", folder, "--override-channels", "-c", "conda-forge"]
    return _pinned(folder, pins, [*create, "--file", pins])


def _pinned(folder: Path, pins: Path, *commands: list[str | Path]) -> Path:
    stamp = folder / ".pins"
    if not stamp.exists() or stamp.read_bytes() != pins.read_bytes():
        for command in commands:
            if not shutil.which(command[0]):
                raise RuntimeError(f"{command[0]} is missing; install it to set up {folder.name}")
            subprocess.run(command, check=True)
        shutil.copy(pins, stamp)
    return folder / "bin"


@contextmanager
def sqlite_service(
    home: Path,
    *,
    database: Path,
    source: dict,
    prepare: Callable[[], None],
    start: Callable[[], AbstractContextManager],
    seed: Callable[[], None],
    state: Callable[[sqlite3.Connection], State],
) -> Iterator[Service]:
    """Serve a service that keeps all its data in one SQLite file and caches none of it.

    The first time, `prepare` runs in an empty `home` before the server starts, and `seed` runs once it is up.
    A copy of the database is then kept in `home`, and each reset restores it under the running server.
    """
    seeded = home / "seeded.sqlite"
    if not seeded.exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        prepare()
    with start():
        if not seeded.exists():
            seed()
            copy_database(database, partial := seeded.with_suffix(".partial"))
            partial.replace(seeded)
        service = Service(source, lambda: copy_database(seeded, database), lambda: read(database, state))
        service.reset()
        yield service


def copy_database(origin: Path, target: Path) -> None:
    """Copy a database by SQLite's own backup, which is safe while a server has either file open."""
    with closing(sqlite3.connect(origin, 60)) as reading, closing(sqlite3.connect(target, 60)) as writing:
        reading.backup(writing)


def read(database: Path, state: Callable[[sqlite3.Connection], State]) -> State:
    """Return what `state` finds in the database."""
    with closing(sqlite3.connect(database, 60)) as connection:
        return state(connection)


def pick(limit: int, *key: object) -> int:
    """Return a number below `limit` that looks random and depends only on `key`."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8], "big") % limit
