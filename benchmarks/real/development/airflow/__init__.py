"""Airflow 3 as a service to benchmark against: how to start it, fill it and read its state.

Only the API server runs. With no scheduler, nothing changes unless a call changes it.
"""

import json
import os
import sqlite3
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import httpx

from benchmarks.real.development.airflow import contents
from benchmarks.real.development.airflow.contents import Dag
from benchmarks.real.service import Service, installed, pick, sqlite_service
from tests.support.services import HOST, running

PORT = 8471
PINS = Path(__file__).with_name("pins.txt")
HEALTH = "/api/v2/monitor/health"

_SECRET = "a fixed signing key for a throwaway server that listens on loopback only"


@contextmanager
def serve(home: Path, port: int) -> Iterator[Service]:
    """Install the service if needed, seed it once in `home`, and run it on this port."""
    programs, url = installed("airflow", PINS), f"http://{HOST}:{port}"
    argv, environment = command(programs, home, port)
    with sqlite_service(
        home,
        database=database(home),
        source=source(url),
        prepare=lambda: prepare(programs, home),
        start=lambda: running(argv, home, url + HEALTH, environment, seconds=600),
        seed=lambda: seed(url, home),
        state=state,
    ) as service:
        yield service


def _environment(home: Path) -> dict[str, str]:
    return {
        "AIRFLOW_HOME": str(home.resolve()),
        "AIRFLOW__API__SECRET_KEY": _SECRET,
        "AIRFLOW__API_AUTH__JWT_SECRET": _SECRET,
        "AIRFLOW__CORE__FERNET_KEY": "",  # No encryption, so that state() can read the values.
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "True",
        "AIRFLOW__CORE__TEST_CONNECTION": "Disabled",  # A test would contact the connection's host.
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{database(home).resolve()}",
        "PYTHONHASHSEED": "0",  # Some replies list the members of a set.
        "PYTHONPATH": "",  # This module must not shadow the real package.
    }


def command(programs: Path, home: Path, port: int) -> tuple[list[str], dict[str, str]]:
    """The arguments and the extra environment variables that serve `home` on this port."""
    argv = [str(programs / "airflow"), "api-server", "--host", "127.0.0.1", "--port", str(port)]
    return [*argv, "--workers", "1"], _environment(home)


def database(home: Path) -> Path:
    return home / "airflow.db"


def source(url: str) -> dict[str, Any]:
    """The source for treecall's config. It has no `auth`, as the server treats everyone as an admin."""
    return {"name": "airflow", "openapi": f"{url}/openapi.json", "base_url": url}


def prepare(programs: Path, home: Path) -> None:
    """Create the database and register the DAGs."""

    def airflow(*arguments: str) -> None:
        argv = [str(programs.absolute() / "airflow"), *arguments]
        done = subprocess.run(argv, env=os.environ | _environment(home), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"airflow {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")

    (home / "dags").mkdir(parents=True)
    for dag in contents.DAGS.values():
        (home / "dags" / f"{dag.id}.py").write_text(dag.code())
    airflow("db", "migrate")
    with closing(sqlite3.connect(database(home))) as db, db:
        # Left to the parser, the assets would be numbered in the order in which it finds the files.
        for name, (uri, _) in contents.ASSETS.items():
            times = {"created_at": contents.NOW, "updated_at": contents.NOW}
            _insert(db, "asset", name=name, uri=uri, group="asset", extra={}, **times)
            _insert(db, "asset_active", name=name, uri=uri)
    airflow("dags", "reserialize")
    with closing(sqlite3.connect(database(home))) as db, db:
        _pin(db)


def seed(url: str, home: Path) -> None:
    """Add the variables, connections and pools through the API, and the history of runs by SQL."""
    pools = [
        {"name": name, "slots": slots, "description": text} for name, (slots, text) in contents.POOLS.items()
    ]
    records = {"variables": contents.variables(), "connections": contents.connections(), "pools": pools}
    with httpx.Client(base_url=f"{url}/api/v2", timeout=120, trust_env=False) as client:
        for kind, entities in records.items():
            reply = client.patch(kind, json={"actions": [{"action": "create", "entities": entities}]})
            if errors := reply.raise_for_status().json()["create"]["errors"]:
                raise RuntimeError(f"could not create the {kind}: {errors}")
    with closing(sqlite3.connect(database(home), timeout=30)) as db, db:
        runs = sorted((at, dag.id) for dag in contents.DAGS.values() for at in dag.times())
        for at, name in runs:
            _add_run(db, home, contents.DAGS[name], at)
        filename, trace = contents.IMPORT_ERROR
        error = {"filename": filename, "bundle_name": "dags-folder", "stacktrace": trace}
        _insert(db, "import_error", timestamp=contents.NOW, **error)
        db.execute("DELETE FROM log")


def _uuid(*key: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_OID, "/".join(key)).hex


def _stored(value: Any) -> Any:
    """A value as SQLAlchemy keeps it in SQLite."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "microseconds")
    return json.dumps(value) if isinstance(value, dict) else value


def _insert(db: sqlite3.Connection, table: str, **row: Any) -> int | None:
    columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
    values = [_stored(value) for value in row.values()]
    return db.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values).lastrowid


def _pin(db: sqlite3.Connection) -> None:
    """Replace what the parser took from the clock, from chance or from the path of the home folder."""
    db.create_function("fixed_id", 1, _uuid)
    path = "'/opt/airflow/dags/' || dag_id || '.py'"
    versioned = "id = fixed_id(dag_id), created_at = :now, last_updated = :now"
    changes = {
        "asset": "created_at = :now, updated_at = :now",
        "dag": f"fileloc = {path}, last_parsed_time = :now, last_parse_duration = 0.05, next_dagrun = NULL,"
        " next_dagrun_data_interval_start = NULL, next_dagrun_data_interval_end = NULL,"
        " next_dagrun_create_after = NULL",
        "dag_code": f"{versioned}, dag_version_id = fixed_id(dag_id), fileloc = {path}",
        "dag_schedule_asset_reference": "created_at = :now, updated_at = :now",
        "dag_version": versioned,
        "serialized_dag": f"{versioned}, dag_version_id = fixed_id(dag_id)",
        "task_outlet_asset_reference": "created_at = :now, updated_at = :now",
    }
    for table, change in changes.items():
        db.execute(f"UPDATE {table} SET {change}", {"now": _stored(contents.NOW)})


def _add_run(db: sqlite3.Connection, home: Path, dag: Dag, at: datetime) -> None:
    """Record a finished run, with its task instances and what they left behind."""
    scheduled = dag.schedule not in contents.ASSETS
    kind = "scheduled" if scheduled else "asset_triggered"
    run_id = f"{kind}__{at.isoformat()}+00:00"
    run = {"dag_id": dag.id, "run_id": run_id}
    failed = dag.failure(at)
    start = end = at + timedelta(seconds=2)
    for position, task in enumerate(dag.tasks):
        ran = not failed or position <= dag.tasks.index(failed)
        seconds = 20 + pick(400, dag.id, run_id, task) if ran else 0
        begin, end = end, end + timedelta(seconds=seconds)
        _insert(
            db,
            "task_instance",
            **run,
            id=_uuid(dag.id, run_id, task),
            task_id=task,
            task_display_name=task,
            state="failed" if task == failed else "success" if ran else "upstream_failed",
            start_date=begin,
            end_date=end,
            updated_at=end,
            duration=seconds,
            try_number=int(ran),
            max_tries=0,
            hostname="",  # Given a host, the server would ask it for any log that is not on disk.
            unixname="airflow",
            pool=dag.pool,
            pool_slots=1,
            queue="default",
            priority_weight=len(dag.tasks) - position,
            operator="BashOperator",
            executor_config=b"\x80\x04}\x94.",  # An empty dict, pickled.
            dag_version_id=_uuid(dag.id),
        )
    logical = at if scheduled else None
    number = _insert(
        db,
        "dag_run",
        **run,
        state="failed" if failed else "success",
        run_type=kind,
        triggered_by="TIMETABLE" if scheduled else "ASSET",
        conf={},
        logical_date=logical,
        data_interval_start=logical,
        data_interval_end=logical,
        run_after=at,
        queued_at=at,
        created_at=at,
        start_date=start,
        end_date=end,
        updated_at=end,
        log_template_id=db.execute("SELECT max(id) FROM log_template").fetchone()[0],
        created_dag_version_id=_uuid(dag.id),
    )
    if note := contents.NOTES.get((dag.id, at.day)):
        _insert(db, "dag_run_note", dag_run_id=number, content=note, created_at=end, updated_at=end)
    if failed:
        error = contents.ERRORS.get(failed, "AirflowException: the command returned exit code 1")
        lines = [(start, "info", f"Starting {failed}"), (end, "error", error)]
        folder = home / "logs" / f"dag_id={dag.id}" / f"run_id={run_id}" / f"task_id={failed}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "attempt=1.log").write_text(
            "".join(
                json.dumps({"timestamp": f"{time.isoformat()}Z", "level": level, "event": text}) + "\n"
                for time, level, text in lines
            )
        )
    elif dag.outlet:
        rows, task = 1000 + pick(90_000, "rows", dag.id, run_id), dag.tasks[-1]
        xcom = {"task_id": task, "key": "row_count", "value": str(rows)}
        _insert(db, "xcom", **run, **xcom, dag_run_id=number, timestamp=end)
        _insert(
            db,
            "asset_event",
            asset_id=list(contents.ASSETS).index(dag.outlet) + 1,
            extra={"rows": rows},
            source_dag_id=dag.id,
            source_run_id=run_id,
            source_task_id=task,
            timestamp=end,
        )


# Collection -> a query whose first column is the record's id and whose other columns are its fields.
_COLLECTIONS = {
    "dags": "SELECT dag_id, is_paused, dag_id IN (SELECT dag_id FROM dag_favorite) AS is_favorite FROM dag",
    "dag_runs": """SELECT dag_id || '/' || run_id, dag_id, run_id, state, run_type, logical_date, conf,
        partition_key, content AS note FROM dag_run LEFT JOIN dag_run_note ON dag_run_id = id""",
    "task_notes": """SELECT dag_id || '/' || run_id || '/' || task_id, content AS note
        FROM task_instance_note JOIN task_instance ON ti_id = id WHERE content != ''""",
    "xcoms": "SELECT dag_id || '/' || run_id || '/' || task_id || '/' || key, value FROM xcom",
    "task_store": """SELECT dag_id || '/' || run_id || '/' || task_id || '/' || key, value
        FROM task_state_store""",
    "approvals": "SELECT ti_id, chosen_options, params_input FROM hitl_detail",
    "backfills": """SELECT id, dag_id, from_date, to_date, is_paused, completed_at IS NOT NULL AS is_completed
        FROM backfill""",
    "variables": "SELECT key, key, val AS value, description, team_name FROM variable",
    "connections": """SELECT conn_id, conn_id AS connection_id, conn_type, description, host, port, schema,
        login, password, extra, team_name FROM connection""",
    "connection_tests": "SELECT id, connection_id FROM connection_test_request",
    "pools": "SELECT pool, pool AS name, slots, description, include_deferred, team_name FROM slot_pool",
    "assets": "SELECT name, uri, extra FROM asset",
    "asset_events": """SELECT e.id, name AS asset, e.extra, partition_key, source_dag_id
        FROM asset_event e JOIN asset a ON a.id = asset_id""",
    "queued_asset_events": """SELECT name || '/' || target_dag_id, name AS asset, target_dag_id AS dag_id
        FROM asset_dag_run_queue JOIN asset ON id = asset_id""",
    "asset_store": "SELECT name || '/' || key, value FROM asset_state_store JOIN asset ON id = asset_id",
    "import_errors": "SELECT filename, bundle_name FROM import_error",
    "parse_requests": "SELECT relative_fileloc, bundle_name FROM dag_priority_parsing_request",
}


def _field(name: str, value: Any) -> Any:
    """A column as JSON, with one form for the several ways of saying "nothing"."""
    if name.startswith("is_") or name == "include_deferred":
        return bool(value)
    if name in ("conf", "extra"):
        try:
            return json.loads(value or "{}") or {}
        except ValueError:
            return value
    return None if value == "" and name != "value" else value


def state(db: sqlite3.Connection) -> dict[str, dict[str, dict[str, Any]]]:
    """Everything that a call can change, as collection -> record id -> fields.

    A task instance is the field `task.<task id>` of its run, holding its state, so that starting or deleting
    a run is one change.
    """
    found: dict[str, dict[str, dict[str, Any]]] = {}
    for collection, query in _COLLECTIONS.items():
        cursor = db.execute(query)
        names = [column[0] for column in cursor.description[1:]]
        found[collection] = {
            str(key): {name: _field(name, value) for name, value in zip(names, values, strict=True)}
            for key, *values in cursor
        }
    for dag, run, task, status in db.execute("SELECT dag_id, run_id, task_id, state FROM task_instance"):
        found["dag_runs"][f"{dag}/{run}"][f"task.{task}"] = status or "none"
    return found
