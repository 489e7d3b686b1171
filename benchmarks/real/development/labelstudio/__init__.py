"""Label Studio as a benchmark service: how to start it, fill it and read its state."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import httpx

from benchmarks.real.development.labelstudio import contents
from benchmarks.real.service import Service, installed, sqlite_service
from tests.support.services import HOST, running

Record = dict[str, Any]
Records = dict[str, Record]

PORT = 8473
PINS = Path(__file__).with_name("pins.txt")
HEALTH = "/health"

# For a throwaway server on loopback only. Label Studio's legacy tokens never expire.
TOKEN = "0123456789abcdef0123456789abcdef01234567"
PASSWORD = "benchmark-only"


@contextmanager
def serve(home: Path, port: int) -> Iterator[Service]:
    """Install the service if needed, seed it once in `home`, and run it on this port."""
    programs, url = installed("labelstudio", PINS), f"http://{HOST}:{port}"
    argv, environment = command(programs, home, port)
    with sqlite_service(
        home,
        database=database(home),
        source=source(url),
        prepare=lambda: prepare(home),
        start=lambda: running(argv, home, url + HEALTH, environment, seconds=600),
        seed=lambda: seed(url, home),
        state=state,
    ) as service:
        yield service


def command(programs: Path, home: Path, port: int) -> tuple[list[str], dict[str, str]]:
    """The arguments, and the environment variables to add, that serve `home` on 127.0.0.1:port."""
    argv = [
        str(programs / "label-studio"),
        "start",
        "--no-browser",
        "--enable-legacy-api-token",
        *("--internal-host", "127.0.0.1"),
        *("--port", str(port)),
        *("--username", f"{contents.USERS[0]}@example.com"),
        *("--password", PASSWORD),
        *("--user-token", TOKEN),
    ]
    home = home.resolve()
    return argv, {
        "LABEL_STUDIO_BASE_DATA_DIR": str(home),
        "LABEL_STUDIO_DATABASE_NAME": str(database(home)),
        "LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT": str(home / "files"),
        "XDG_CONFIG_HOME": str(home / "config"),
        "XDG_DATA_HOME": str(home / "data"),
        "XDG_CACHE_HOME": str(home / "cache"),
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        # The default. It drops deliveries to the seeded webhooks, which are on loopback, unsent.
        "SSRF_PROTECTION_ENABLED": "true",
    }


def prepare(home: Path) -> None:
    """Make the folders. The server creates its database and first user when it starts."""
    (home / "files").mkdir(parents=True, exist_ok=True)


def database(home: Path) -> Path:
    """The SQLite file."""
    return home / "label_studio.sqlite3"


def source(url: str) -> dict[str, Any]:
    """How a client reaches the API."""
    return {
        "name": "labelstudio",
        "openapi": f"{url}/docs/api/schema/json/",
        "base_url": url,
        "auth": {"api_key": {"name": "Authorization", "value": f"Token {TOKEN}"}},
    }


def seed(url: str, home: Path) -> None:
    """Fill a new, running server."""
    projects = contents.projects()
    headers = {"Authorization": f"Token {TOKEN}"}
    with httpx.Client(base_url=url, headers=headers, timeout=300, trust_env=False) as client:

        def send(method: str, path: str, body: Any = None) -> Any:
            response = client.request(method, path, json=body)
            if not response.is_success:
                raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:500]}")
            return response.json()

        send("PATCH", "/api/organizations/1", {"title": contents.ORGANIZATION})
        send("GET", "/api/session-policy/")  # The first read creates the record.
        for handle in contents.USERS[1:]:
            send("POST", "/api/users/", {"username": handle, "email": f"{handle}@example.com"})
        for number, project in enumerate(projects, 1):
            if send("POST", "/api/projects/", project.settings | {"model_version": ""})["id"] != number:
                raise RuntimeError("the server already had projects")
            send("POST", f"/api/projects/{number}/import", project.tasks)
            if version := project.settings.get("model_version"):
                # Accepted only once there are predictions of that version.
                send("PATCH", f"/api/projects/{number}/", {"model_version": version})
            for view in project.views:
                send("POST", "/api/dm/views/", {"project": number, "data": view})
            for title in project.snapshots:
                send("POST", f"/api/projects/{number}/exports/", {"title": title})
    with closing(sqlite3.connect(database(home), timeout=60)) as db, db:
        _add_webhooks(db)
        _pin(db, projects)


def _add_webhooks(db: sqlite3.Connection) -> None:
    """The API takes only public addresses, and no seeded webhook may point off the machine."""
    for number, (project, path, active, actions) in enumerate(contents.WEBHOOKS, 1):
        db.execute(
            "INSERT INTO webhook (id, project_id, url, is_active, send_for_all_actions, organization_id,"
            " send_payload, headers, created_at, updated_at) VALUES (?, ?, ?, ?, ?, 1, 1, '{}', '', '')",
            (number, project, f"http://127.0.0.1:9310/hooks/{path}", active, not actions),
        )
        db.executemany(
            "INSERT INTO webhook_action (webhook_id, action) VALUES (?, ?)",
            [(number, action) for action in actions],
        )


def _pin(db: sqlite3.Connection, projects: list[contents.Project]) -> None:
    """Set what the API leaves to the clock, to chance or to the caller's identity."""
    for number, project in enumerate(projects, 1):
        db.execute(
            "UPDATE project SET created_by_id = ?, token = ? WHERE id = ?",
            (project.creator, _digest(f"project {number}"), number),
        )
    db.execute("UPDATE organization SET token = ?", (_digest("invitation"),))
    db.execute("UPDATE htx_user SET active_organization_id = 1")
    for user in range(2, len(contents.USERS) + 1):
        db.execute("UPDATE authtoken_token SET key = ? WHERE user_id = ?", (_digest(f"user {user}"), user))
    for table, columns, start, minutes in [
        ("organization", "created_at updated_at", "2025-01-06", 0),
        ("htx_user", "date_joined", "2025-01-06", 1500),
        ("organizations_organizationmember", "created_at updated_at", "2025-01-06", 1500),
        ("project", "created_at updated_at", "2025-02-03", 1500),
        ("task", "created_at updated_at", "2025-03-03", 7),
        ("prediction", "created_at updated_at", "2025-03-17", 1),
        ("webhook", "created_at updated_at", "2025-03-24", 90),
        ("task_completion", "created_at updated_at", "2025-04-01", 41),
        ("data_export_export", "created_at finished_at", "2025-06-02", 3000),
    ]:
        moment = f"datetime('{start} 09:00:00', '+' || (id * {minutes}) || ' minutes')"
        db.execute(f"UPDATE {table} SET " + ", ".join(f"{name} = {moment}" for name in columns.split()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:40]


# Table: its collection, and the columns that are derived or that change by themselves.
# Every table that is in neither this nor _LEFT_OUT is a collection under its own name.
_TABLES = {
    "project": (
        "projects",
        "parsed_label_config label_config_hash data_types result_count search_vector token",
    ),
    "task": (
        "tasks",
        "is_labeled updated_by_id total_annotations cancelled_annotations"
        " total_predictions comment_count unresolved_comment_count precomputed_agreement file_upload_id",
    ),
    "task_completion": (
        "annotations",
        "result_count updated_by_id unique_id prediction",
    ),
    "tasks_annotationdraft": ("drafts", ""),
    "prediction": ("predictions", ""),
    "data_manager_view": ("views", ""),
    "webhook": ("webhooks", ""),
    "htx_user": ("users", ""),
    "organization": ("organizations", ""),
    "organizations_organizationmember": ("memberships", ""),
    "data_export_export": ("exports", "file md5 counters status"),
    "labels_manager_label": ("labels", ""),
    "labels_manager_labellink": ("label_links", ""),
    "ml_mlbackend": ("ml_backends", "state error_message"),
}
# Prefixes of the tables that hold logs, locks, caches and bookkeeping, or that are folded into others.
_LEFT_OUT = (
    "auth_permission",
    "core_",
    "data_import_fileupload",  # A by-product of one way to add tasks; the tasks show.
    "data_manager_filter",
    "django_",
    "fsm_",
    "projects_labelstreamhistory",
    "projects_projectimport",
    "projects_projectmember",
    "projects_projectreimport",
    "projects_projectsummary",
    "sqlite_",
    "tasks_tasklock",
    "webhook_action",
)
# Times that stand for something a user did; they are kept as true or false.
_SWITCHES = {"deleted_at": "deleted", "pinned_at": "pinned"}
# A user can set these times. All others come from the clock.
_WRITABLE_TIMES = {"date_joined", "draft_created_at", *_SWITCHES}
_JSON_COLUMNS = {
    "control_weights",
    "custom_hotkeys",
    "data",
    "headers",
    "meta",
    "ordering",
    "result",
    "selected_items",
    "value",
}


def state(db: sqlite3.Connection) -> dict[str, dict[str, dict[str, Any]]]:
    """Everything a user can change through the API, as {collection: {id: {field: value}}}."""
    found: dict[str, Records] = {}
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1").fetchall():
        if not table.startswith(_LEFT_OUT):
            name, derived = _TABLES.get(table, (table, ""))
            found[name] = _read(db, table, derived.split())

    for project in found["projects"].values():
        project["label_config"], project["labels"] = _split_config(project["label_config"])
        project["control_weights"] = _custom_weights(project["control_weights"])
    for name in ("annotations", "drafts", "predictions"):
        for record in found[name].values():
            record["result"] = _bare_result(record["result"])

    actions = _read(db, "webhook_action", []).values()
    for number, webhook in found["webhooks"].items():
        webhook["actions"] = sorted(row["action"] for row in actions if str(row["webhook_id"]) == number)

    groups = _read(db, "data_manager_filtergroup", [])
    filters = _read(db, "data_manager_filter", ["parent_id"])
    links = _read(db, "data_manager_filtergroup_filters", []).values()
    for view in found["views"].values():
        group = view.pop("filter_group_id")
        view["conjunction"] = groups.get(str(group), {}).get("conjunction")
        view["filters"] = [filters[str(row["filter_id"])] for row in links if row["filtergroup_id"] == group]
    return found


def _read(db: sqlite3.Connection, table: str, derived: list[str]) -> Records:
    columns = db.execute(f'PRAGMA table_info("{table}")').fetchall()
    key = next(column[1] for column in columns if column[5])
    kinds = {
        name: kind.lower()
        for _, name, kind, *_ in columns
        if name not in (key, *derived) and (kind.lower() != "datetime" or name in _WRITABLE_TIMES)
    }
    selected = ", ".join(f'"{name}"' for name in (key, *kinds))
    return {
        str(number): {
            _SWITCHES.get(name, name): _value(name, kind, value)
            for (name, kind), value in zip(kinds.items(), values, strict=True)
        }
        for number, *values in db.execute(f'SELECT {selected} FROM "{table}" ORDER BY 1')
    }


def _value(name: str, kind: str, value: Any) -> Any:
    if name in _SWITCHES:
        return value is not None
    if kind == "bool" and value is not None:
        return bool(value)
    if name in _JSON_COLUMNS and isinstance(value, str):
        return json.loads(value)
    return value


def _split_config(config: str | None) -> tuple[str | None, list[str]]:
    """A labeling interface as canonical XML without its labels, and the labels, sorted.

    So layout, and the place and colour of a new label, are left to whoever edits the interface.
    """
    try:
        root = ElementTree.fromstring(config or "")
    except ElementTree.ParseError:
        return config, []
    labels = []
    for parent in list(root.iter()):
        for child in list(parent):
            if child.tag in ("Choice", "Label"):
                labels.append(child.get("value", ""))
                parent.remove(child)
    return ElementTree.canonicalize(ElementTree.tostring(root, "unicode"), strip_text=True), sorted(labels)


def _custom_weights(weights: Any) -> Any:
    """The weights other than 1, which is what the server gives each new control and label."""
    if not isinstance(weights, dict):
        return {} if weights is None else weights
    kept = {name: _custom_weights(part) for name, part in weights.items() if name != "type" and part != 1}
    return {name: part for name, part in kept.items() if part != {}}


def _bare_result(result: Any) -> Any:
    """A result without the editor's bookkeeping, which a client may send or leave out."""
    if not isinstance(result, list):
        return result
    return [
        {name: part for name, part in item.items() if name not in ("id", "origin")}
        if isinstance(item, dict)
        else item
        for item in result
    ]
