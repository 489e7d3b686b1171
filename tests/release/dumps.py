"""Run stores as SQL text."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg

from tests.release.releases import SHOP
from tests.support.services import ROOT


def dump_sqlite(data_dir, file, shop_url):
    with closing(sqlite3.connect(data_dir / "runs.sqlite")) as database:
        file.write_text("".join(f"{line}\n" for line in database.iterdump()).replace(shop_url, SHOP))


def restore_sqlite(file, data_dir, shop_url):
    data_dir.mkdir(parents=True)
    with closing(sqlite3.connect(data_dir / "runs.sqlite")) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.executescript(file.read_text().replace(SHOP, shop_url))


def dump_postgresql(url, file, shop_url):
    places = [ROOT / ".venv-postgresql/bin", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    program = shutil.which("pg_dump", path=os.pathsep.join([*map(str, places), os.environ["PATH"]]))
    text = subprocess.check_output([program, "--inserts", "--no-owner", url], text=True)
    # Backslash commands are psql's, and the settings differ between versions of PostgreSQL.
    lines = [line for line in text.splitlines() if line and not line.startswith(("--", "\\", "SET "))]
    head = "-- The procrastinate_* objects are Procrastinate's schema (MIT licence), which a store includes."
    text = "\n".join([head, "SET check_function_bodies = false;", *lines, ""])
    file.write_text(text.replace(shop_url, SHOP))


def restore_postgresql(file, url, shop_url):
    with psycopg.connect(url) as database:
        database.execute(file.read_text().replace(SHOP, shop_url))


def new_database(server, name):
    with psycopg.connect(f"{server.url}/postgres", autocommit=True) as admin:
        admin.execute(f'CREATE DATABASE "{name}"')
    return f"{server.url}/{name}"
