"""This package runs Gitea as a service to benchmark against.

Gitea keeps git repositories on disk and caches records in memory. A reset therefore stops the server,
restores its whole data folder and starts it again.
"""

import hashlib
import os
import pwd
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from string import Template

import httpx

from benchmarks.real.development.gitea import seeding, state
from benchmarks.real.development.gitea.contents import ME
from benchmarks.real.service import Service, State, installed_from_conda, read
from tests.support.services import HOST, running

PORT = 8475
PINS = Path(__file__).with_name("pins.txt")

# This token is for a throwaway server that listens on loopback only.
TOKEN = "0123456789abcdef0123456789abcdef01234567"


@contextmanager
def serve(home: Path, port: int) -> Iterator[Service]:
    """Install the service if needed, seed it once in `home`, and run it on this port."""
    with closing(_Server(installed_from_conda("gitea", PINS), home, port)) as server:
        if not server.seeded.exists():
            server.seed()
        server.reset()
        source = {
            "name": "gitea",
            "openapi": f"{server.url}/swagger.v1.json",
            "base_url": server.url,
            "auth": {"api_key": {"name": "Authorization", "value": f"token {TOKEN}"}},
        }
        yield Service(source, server.reset, server.state)


class _Server:
    """A server runs on the folder `data` in its home, and keeps the original of that folder in `seeded`."""

    def __init__(self, programs: Path, home: Path, port: int) -> None:
        self.url, self.seeded = f"http://{HOST}:{port}", home / "seeded"
        self._programs, self._home, self._port = programs, home, port
        self._data, self._database = home / "data", home / "data/gitea.db"
        self._process = ExitStack()
        self._environment = {
            "HOME": str(home),
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "TZ": "UTC",
        }
        self._command = [programs / "gitea", "--config", home / "app.ini"]
        self._user = pwd.getpwuid(os.geteuid())
        if self._user.pw_uid == 0:  # Gitea refuses to run as root.
            self._user = pwd.getpwnam("nobody")
            ids = f"--reuid={self._user.pw_uid}", f"--regid={self._user.pw_gid}"
            self._command = ["setpriv", *ids, "--clear-groups", *self._command]

    def seed(self) -> None:
        """Create and fill the data in an empty home, and keep it as the original."""
        shutil.rmtree(self._home, ignore_errors=True)
        self._data.mkdir(parents=True)
        # Background work is then done within each call, so the records always get the same ids.
        self._configure(queue="immediate")
        self._run("migrate")
        account = f"--username={ME}", f"--email={ME}@example.com", f"--password={seeding.PASSWORD}"
        self._run("admin", "user", "create", "--admin", *account, "--must-change-password=false")
        with closing(sqlite3.connect(self._database)) as db, db:
            _add_token(db)
        self._start()
        headers = {"Authorization": f"token {TOKEN}"}
        with httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=120, trust_env=False
        ) as client:
            seeding.Seeder(client).seed()
        self.close()
        with closing(sqlite3.connect(self._database)) as db, db:
            seeding.pin_times(db)
        self._data.rename(self.seeded)

    def reset(self) -> None:
        """Start the server afresh on a copy of the original data."""
        self.close()
        if self._data.exists():
            shutil.rmtree(self._data)
        shutil.copytree(self.seeded, self._data)
        # With an immediate queue, a call that creates an issue with assignees would hang.
        self._configure(queue="channel")
        self._start()

    def state(self) -> State:
        """Read the database and the git repositories."""
        references = state.references(self._programs / "git", self._data / "repositories")
        return read(self._database, state.records) | {"references": references}

    def close(self) -> None:
        """Stop the server if it is running."""
        self._process.close()

    def _configure(self, queue: str) -> None:
        """Write the settings, and hand the home folder to the user who runs the server."""
        settings = Template(Path(__file__).with_name("app.ini").read_text())
        values = {"user": self._user.pw_name, "home": self._home, "host": HOST, "port": self._port}
        (self._home / "app.ini").write_text(settings.substitute(values, queue=queue))
        if self._user.pw_uid != os.geteuid():
            for path in (self._home, self._home / "app.ini", self._data, *self._data.rglob("*")):
                os.chown(path, self._user.pw_uid, self._user.pw_gid)

    def _run(self, *words: str) -> None:
        environment = os.environ | self._environment
        done = subprocess.run([*self._command, *words], cwd=self._home, env=environment, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"gitea {words[0]} failed:\n{(done.stdout + done.stderr).decode()}")

    def _start(self) -> None:
        command, health = [*self._command, "web"], f"{self.url}/api/healthz"
        self._process.enter_context(running(command, self._home, health, self._environment))


def _add_token(db: sqlite3.Connection) -> None:
    """Store the fixed token as Gitea would. Its own commands make only random ones."""
    salt = "benchmark"
    digest = hashlib.pbkdf2_hmac("sha256", TOKEN.encode(), salt.encode(), 10_000, 50).hex()
    db.execute(
        "INSERT INTO access_token (uid, name, token_hash, token_salt, token_last_eight, scope, created_unix,"
        " updated_unix) VALUES (1, 'benchmark', ?, ?, ?, 'all', 1, 1)",
        (digest, salt, TOKEN[-8:]),
    )
