"""Stores events as JSON with the version of their format, and upgrades older formats as they are read."""

import json
from collections.abc import Callable
from typing import Any

from treecall.errors import StoreError
from treecall.runtime.log.events import EVENT, Event


def _mark_writes(event: dict[str, Any]) -> None:
    if event["type"] == "call_finished":
        result = event["result"]
        result["is_write"] = bool(result.get("effect")) or result.get("fault") in ("denied", "refused")


def _unchanged(event: dict[str, Any]) -> None:
    """Changes nothing: the next version only adds events and fields that older code must not skip."""


_UPGRADES: tuple[Callable[[dict[str, Any]], None], ...] = (_mark_writes, _unchanged)
"""Each function upgrades an event by one version. Version 1 has no `version` field."""

VERSION = len(_UPGRADES) + 1
_OPENING = f'{{"version":{VERSION},'


def encoded(event: Event) -> str:
    return _OPENING + EVENT.dump_json(event)[1:].decode()


def decoded(text: str) -> Event:
    if text.startswith(_OPENING):
        return EVENT.validate_json(text)
    fields = json.loads(text)
    if (version := fields.get("version", 1)) > VERSION:
        raise StoreError(f"this run was written by a newer treecall, in format {version}; upgrade to read it")
    for upgrade in _UPGRADES[version - 1 :]:
        upgrade(fields)
    return EVENT.validate_json(json.dumps(fields))
