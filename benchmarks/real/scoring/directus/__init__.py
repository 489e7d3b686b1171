"""Directus is a held-out service for scoring. This module installs it, starts it and reads its state.

Do not read this package, or the service's API, while developing treecall.
"""

import bisect
import json
import os
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx

from benchmarks.real.scoring.directus import contents, seeding
from benchmarks.real.service import Service, State, installed_from_conda, sqlite_service
from tests.support.services import HOST, running

PORT = 8479
PINS = Path(__file__).with_name("pins.txt")
PACKAGES = Path(__file__).with_name("package.json")
TOKEN = "a-fixed-token-for-a-throwaway-server"

_HEADERS = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def serve(home: Path, port: int) -> Iterator[Service]:
    """Install the service if needed, seed it once in `home`, and run it on this port."""
    program, url = _installed(), f"http://{HOST}:{port}"
    database, environment = home / "directus.db", _environment(home, port)
    source = {
        "name": "directus",
        "openapi": f"{url}/server/specs/oas",
        "base_url": url,
        "auth": {"bearer": TOKEN},
    }
    with (
        httpx.Client(base_url=url, headers=_HEADERS, timeout=300, trust_env=False) as client,
        sqlite_service(
            home,
            database=database,
            source=source,
            prepare=lambda: _prepare(program, home, database, environment),
            start=lambda: running([*program, "start"], home, f"{url}/server/ping", environment, seconds=300),
            seed=lambda: _seed(client, home, database),
            state=_state,
        ) as service,
    ):

        def reset() -> None:
            service.reset()
            shutil.rmtree(home / "uploads")
            shutil.copytree(home / "seeded-uploads", home / "uploads")
            # The server keeps the data model, the permissions and the flows in memory.
            client.post("/utils/cache/clear", params={"system": "true"}).raise_for_status()
            client.request("DELETE", "/flows", json=[]).raise_for_status()  # This only reloads them.

        reset()
        yield replace(service, reset=reset)


def _installed() -> list[Path]:
    """Install Node.js and Directus if needed, and return the command that runs Directus."""
    programs = installed_from_conda("directus", PINS)
    prefix = programs.parent
    folder = prefix / "app"
    stamp = folder / ".pins"
    if not stamp.exists() or stamp.read_bytes() != PACKAGES.read_bytes():
        folder.mkdir(exist_ok=True)
        shutil.copy(PACKAGES, folder)
        # Install scripts would download binaries. The two modules that need one are compiled instead.
        environment = os.environ | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "CPPFLAGS": f"-idirafter {prefix / 'include'} -O1 -g0",  # Less optimising shortens the wait.
            "LDFLAGS": f"-L{prefix / 'lib'}",
            "npm_config_build_from_source": "true",
            "npm_config_nodedir": str(prefix),
            "npm_config_update_notifier": "false",
        }
        for arguments in (
            ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
            ["rebuild", "isolated-vm", "sqlite3"],
        ):
            subprocess.run([programs / "npm", *arguments], cwd=folder, env=environment, check=True)
        shutil.copy(PACKAGES, stamp)
    # The `directus` command is this script after a check for updates, which no setting turns off.
    return [programs / "node", folder / "node_modules/@directus/api/dist/cli/run.js"]


def _environment(home: Path, port: int) -> dict[str, str]:
    url = f"http://{HOST}:{port}"
    return {
        "HOST": HOST,
        "PORT": str(port),
        "PUBLIC_URL": url,
        "SECRET": "a fixed signing key for a throwaway server that listens on loopback only",
        "DB_CLIENT": "sqlite3",
        "DB_FILENAME": str(home / "directus.db"),
        "ADMIN_EMAIL": contents.ADMIN_EMAIL,
        "ADMIN_PASSWORD": TOKEN,
        "ADMIN_TOKEN": TOKEN,
        "TZ": "UTC",
        "LOG_LEVEL": "warn",
        "PRESSURE_LIMITER_ENABLED": "false",  # A busy machine would otherwise cause 503s.
        # Nothing may leave the machine. What cannot be turned off is pointed at the server itself.
        "TELEMETRY": "false",
        "TELEMETRY_URL": url,
        "COMPLIANCE_URL": url,
        "MARKETPLACE_REGISTRY": url,
        "AI_ENABLED": "false",
        "IMPORT_IP_DENY_LIST": "0.0.0.0/0,::/0",
        "EMAIL_SENDMAIL_PATH": shutil.which("true") or "true",
        "EMAIL_VERIFY_SETUP": "false",
    }


def _prepare(program: list[Path], home: Path, database: Path, environment: dict[str, str]) -> None:
    """Create the system's tables and the administrator."""
    for folder in ("uploads", "extensions"):
        (home / folder).mkdir()
    (home / "package.json").write_text("{}")  # Directus looks here for extensions.
    done = subprocess.run(
        [*program, "bootstrap"], cwd=home, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"directus bootstrap failed:\n{done.stdout}{done.stderr}")
    seeding.pin_administrator(database)


def _seed(client: httpx.Client, home: Path, database: Path) -> None:
    seeding.seed(client, database)
    shutil.copytree(home / "uploads", home / "seeded-uploads")


_LOGS = {"directus_activity", "directus_migrations", "directus_revisions", "directus_sessions"}
_DERIVED = {
    "directus_comments": {"date_updated", "user_updated"},
    "directus_files": {"modified_by", "modified_on"},
    "directus_users": {"last_access"},
}


def _state(db: sqlite3.Connection) -> State:
    """Return every table but the logs, and under `tables` the definition of each."""
    db.row_factory = sqlite3.Row
    db.execute("BEGIN")
    found: State = {"tables": {}}
    definitions = "SELECT name, type, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'"
    for name, kind, sql in db.execute(definitions).fetchall():
        found["tables"][name] = {"sql": sql}
        if kind == "table" and name not in _LOGS:
            found[name] = _records(db, name)
    for article in found.get("articles", {}).values():
        article["tags"] = _tags(article.get("tags"))
    # A campaign's products count as one field, since rewriting the list may renumber its links.
    for campaign in found.get("campaigns", {}).values():
        campaign["products"] = []
    links = found.get("campaigns_products", {})
    for key, link in list(links.items()):
        campaign = found.get("campaigns", {}).get(str(link.get("campaigns_id")))
        if campaign and isinstance(link.get("products_id"), int):
            bisect.insort(campaign["products"], links.pop(key)["products_id"])
    return found


def _records(db: sqlite3.Connection, table: str) -> dict[str, dict[str, Any]]:
    primary = db.execute("SELECT name FROM pragma_table_info(?) WHERE pk", (table,)).fetchone()
    derived, quoted = _DERIVED.get(table, ()), table.replace('"', '""')
    records = {}
    for position, row in enumerate(db.execute(f'SELECT * FROM "{quoted}"')):
        records[str(row[primary[0]] if primary else position)] = {
            name: value.hex() if isinstance(value, bytes) else value
            for name, value in dict(row).items()
            if name not in derived
        }
    return records


def _tags(stored: Any) -> Any:
    """Return a list of tags in order, and anything else as it is stored."""
    with suppress(TypeError, ValueError):
        if isinstance(tags := json.loads(stored), list):
            return sorted(tags)
    return stored
