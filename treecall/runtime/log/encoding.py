"""Events as stored: JSON, with the version of its format. An older format is upgraded as it is read."""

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
    """The next version only adds events and fields, which an older treecall must not pass over."""


_UPGRADES: tuple[Callable[[dict[str, Any]], None], ...] = (_mark_writes, _unchanged)
"""The first takes an event from version 1, which has no `version`, to 2. Add one for each new version."""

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
