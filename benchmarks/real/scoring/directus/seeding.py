"""This module fills a new Directus with the contents, and replaces what it took from chance or the clock."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

import httpx

from benchmarks.real.scoring.directus import contents
from benchmarks.real.scoring.directus.contents import Record, fixed_id

_MILLISECONDS = int(datetime.combine(contents.TODAY, time(9), UTC).timestamp() * 1000)
_BATCH = 200


def pin_administrator(database: Path) -> None:
    """Give fixed ids to the records that Directus makes when it creates its tables."""
    user, role = fixed_id("user", "admin"), fixed_id("role", "Administrator")
    policy = fixed_id("policy", "Administrator")
    with closing(sqlite3.connect(database)) as db, db:
        db.create_function("fixed_id", 2, fixed_id)
        db.execute(
            "UPDATE directus_users SET id = ?, role = ?, first_name = 'admin', last_name = NULL", (user, role)
        )
        db.execute("UPDATE directus_roles SET id = ?", (role,))
        db.execute("UPDATE directus_policies SET id = ? WHERE admin_access", (policy,))
        db.execute("UPDATE directus_access SET role = ?, policy = ? WHERE role IS NOT NULL", (role, policy))
        db.execute("UPDATE directus_access SET id = fixed_id('access', policy)")
        db.execute("UPDATE directus_settings SET project_id = fixed_id('project', id)")
        _forget_history(db)


def seed(client: httpx.Client, database: Path) -> None:
    """Add the data model and all the records through the API."""
    client.patch("/settings", json=contents.SETTINGS).raise_for_status()
    _add_model(client)
    _add_people(client)
    _add_files(client)
    for collection, records in contents.ITEMS.items():
        for start in range(0, len(records), _BATCH):
            _post(client, f"/items/{collection}", records[start : start + _BATCH])
    for name, (status, collection) in contents.FLOWS.items():
        flow = {"id": fixed_id("flow", name), "name": name, "status": status, "trigger": "manual"}
        _post(client, "/flows", flow | {"options": {"collections": [collection]}})
    for collection, item, _, text in contents.COMMENTS:
        comment = {"collection": collection, "item": str(item), "comment": text}
        _post(client, "/comments", {"id": fixed_id("comment", text), **comment})
    with closing(sqlite3.connect(database, 60)) as db, db:
        for _, _, author, text in contents.COMMENTS:
            db.execute(
                "UPDATE directus_comments SET user_created = ? WHERE comment = ?",
                (fixed_id("user", author), text),
            )
        for change in (
            "directus_comments SET date_created = :now, date_updated = :now",
            "directus_files SET created_on = :now, uploaded_on = :now, modified_on = :now",
            "directus_flows SET date_created = :now",
        ):
            db.execute(f"UPDATE {change}", {"now": _MILLISECONDS})
        _forget_history(db)


def _forget_history(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM directus_revisions")
    db.execute("DELETE FROM directus_activity")


def _post(client: httpx.Client, path: str, body: Any) -> None:
    reply = client.post(path, json=body)
    if reply.is_error:
        raise RuntimeError(f"POST {path} failed with {reply.status_code}: {reply.text}")


def _field(name: str, kind: str | tuple[str, ...]) -> Record:
    """Describe a field as the Data Studio would."""
    if isinstance(kind, tuple):
        choices = [{"text": value.title(), "value": value} for value in kind]
        meta = {"interface": "select-dropdown", "options": {"choices": choices}}
        schema = {"default_value": kind[0], "is_nullable": False}
        return {"field": name, "type": "string", "meta": meta, "schema": schema}
    meta = {}
    if kind == "-> directus_files":
        kind, meta = "uuid", {"interface": "file-image", "special": ["file"]}
    elif kind.startswith("->"):
        kind = "uuid" if kind == "-> directus_users" else "integer"
        meta = {"interface": "select-dropdown-m2o", "special": ["m2o"]}
    elif kind == "json":
        meta = {"interface": "tags", "special": ["cast-json"]}
    return {"field": name, "type": kind, "meta": meta, "schema": {}}


def _add_model(client: httpx.Client) -> None:
    key = {"field": "id", "type": "integer", "meta": {"hidden": True, "readonly": True}}
    key["schema"] = {"is_primary_key": True, "has_auto_increment": True}
    for collection, (note, fields) in contents.MODEL.items():
        body = {"collection": collection, "schema": {}, "meta": {"note": note or None, "hidden": not note}}
        _post(client, "/collections", body | {"fields": [key, *map(_field, fields, fields.values())]})
        for name, kind in fields.items():
            if isinstance(kind, str) and kind.startswith("->"):
                _add_relation(client, collection, name, kind.removeprefix("-> "))


def _add_relation(client: httpx.Client, collection: str, field: str, target: str) -> None:
    meta, on_delete = {}, "SET NULL"
    if listed := contents.LISTS.get((collection, field)):
        kind = "m2m" if "junction_field" in listed else "o2m"
        shown = {"interface": f"list-{kind}", "special": [kind]}
        _post(client, f"/fields/{target}", {"field": listed["one_field"], "type": "alias", "meta": shown})
        meta, on_delete = listed | {"one_deselect_action": "delete"}, "CASCADE"
    elif collection == "campaigns_products":
        meta, on_delete = {"junction_field": "campaigns_id"}, "CASCADE"
    relation = {"collection": collection, "field": field, "related_collection": target}
    _post(client, "/relations", relation | {"meta": meta, "schema": {"on_delete": on_delete}})


def _add_people(client: httpx.Client) -> None:
    for name, (description, writable) in contents.ROLES.items():
        role, policy = fixed_id("role", name), fixed_id("policy", name)
        rights = [(collection, "read") for collection in contents.MODEL]
        rights += [(collection, action) for collection in writable for action in ("create", "update")]
        permissions = [{"collection": one, "action": action, "fields": ["*"]} for one, action in rights]
        _post(client, "/roles", {"id": role, "name": name, "description": description})
        _post(client, "/policies", {"id": policy, "name": name, "app_access": True})
        _post(client, "/permissions", [one | {"policy": policy} for one in permissions])
        _post(client, "/access", {"id": fixed_id("access", policy), "role": role, "policy": policy})
    _post(client, "/users", contents.USERS)


def _add_files(client: httpx.Client) -> None:
    _post(client, "/folders", [{"id": fixed_id("folder", name), "name": name} for name in contents.FOLDERS])
    for name, title, folder in contents.FILES:
        text, kind = f"{title}\n", "text/plain"
        if name.endswith(".svg"):
            text = f'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">{title}</text></svg>'
            kind = "image/svg+xml"
        fields = {"id": fixed_id("file", name), "title": title, "folder": fixed_id("folder", folder)}
        client.post("/files", data=fields, files={"file": (name, text.encode(), kind)}).raise_for_status()
