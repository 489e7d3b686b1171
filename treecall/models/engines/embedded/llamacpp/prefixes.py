"""Keeps the model's state after the instructions on disk, so that a new process need not read them again.

Only what is the same in every run is kept: no task, tool or result.
"""

import hashlib
import logging
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.remote.connection import Refused

logger = logging.getLogger(__name__)

MOST_FILES = 8
"""A template may hold the date, so they go out of use."""


async def load_or_read(tokens: Sequence[int], server: Server, settings: Mapping[str, Any]) -> int:
    """Leaves the state after `tokens` in the first slot, and returns how many had to be read."""
    file = _file_for(tokens, settings)
    with suppress(Refused):  # There is no such file yet, or it is another llama.cpp's.
        await server.ask("/slots/0?action=restore", {"filename": file.name})
        return 0
    await server.ask("/completion", {"prompt": tokens, "n_predict": 0, "id_slot": 0})
    partial = file.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        await server.ask("/slots/0?action=save", {"filename": partial.name})
        _keep(partial, file)
    except (Refused, OSError) as error:
        logger.warning("The instructions will be read again at the next start: %s", error)
    return len(tokens)


def _file_for(tokens: Sequence[int], settings: Mapping[str, Any]) -> Path:
    weights = [Path(path).stat() for path in (settings["model.path"], *settings["lora_adapters"])]
    identity = settings, [(one.st_size, one.st_mtime_ns) for one in weights], list(tokens)
    return Path(settings["slot_save_path"]) / hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


def _keep(partial: Path, file: Path) -> None:
    partial.replace(file)
    for old in sorted(file.parent.iterdir(), key=lambda one: one.stat().st_mtime)[:-MOST_FILES]:
        old.unlink(missing_ok=True)
