"""Keeps the model's state after each set of fixed instructions on disk, so that it is read only once.

Only what is the same in every run is kept: no task, tool or result.
"""

import hashlib
import logging
import os
import secrets
from collections.abc import Mapping, Sequence
from contextlib import aclosing, nullcontext, suppress
from pathlib import Path
from typing import Any

from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.remote.connection import RequestRefused
from treecall.progress import showing_progress

logger = logging.getLogger(__name__)

MOST_FILES = 32
MOST_BYTES = 2 * 2**30
"""Beyond these limits, the files that were used longest ago are deleted.

Files go out of use, since a template may hold the date.
"""
_QUICKLY_READ = 512
"""No progress is shown for a prefix of up to this many tokens."""

Weights = Mapping[str, Any]
"""These options of a request say whether the adapter applies. A state holds only for the same ones."""


class Prefixes:
    def __init__(self, server: Server, settings: Mapping[str, Any]) -> None:
        self.bytes_per_token = 0.0
        """This is the size of the model's state, or 0 until a prefix has been loaded or saved."""
        self._server = server
        self._settings = settings
        files = [Path(path).stat() for path in (settings["model.path"], *settings["lora_adapters"])]
        self._stamps = [(one.st_size, one.st_mtime_ns) for one in files]
        self._unsaved: set[Path] = set()
        self._last_weights: dict[int, Weights] = {}

    def can_keep(self, tokens: Sequence[int], weights: Weights) -> bool:
        """Says whether a prefix can be kept on disk: not once saving it has failed, as on a full disk."""
        return self._file_for(tokens, weights) not in self._unsaved

    async def switch(self, slot: int, weights: Weights) -> None:
        """Empties a slot whose last prompt had other weights, and has it take these.

        A stored state does not say which weights made it. llama.cpp takes them for those of the slot's last
        prompt, and would drop the state as soon as the next one came.
        """
        if self._last_weights.get(slot, {}) != weights:
            self._last_weights[slot] = weights
            await self._server.ask("/completion", {"prompt": [0], "n_predict": 0, "id_slot": slot, **weights})
            await self._server.ask(f"/slots/{slot}?action=erase", {})

    async def load(self, tokens: Sequence[int], slot: int, weights: Weights) -> bool:
        """Puts the state after `tokens` into the slot, and says whether there was one to load."""
        file = self._file_for(tokens, weights)
        await self.switch(slot, weights)
        try:
            loaded = await self._server.ask(f"/slots/{slot}?action=restore", {"filename": file.name})
        except RequestRefused:  # There is no such file yet, or it is another llama.cpp's.
            return False
        self.bytes_per_token = loaded["n_read"] / len(tokens)
        with suppress(OSError):
            os.utime(file)
        return True

    async def read(self, tokens: Sequence[int], slot: int, weights: Weights) -> int:
        """Has the model read `tokens` in the slot, saves its state, and returns how many were not cached."""
        request = {"prompt": tokens, "n_predict": 0, "id_slot": slot, "stream": True, "return_progress": True}
        is_long, cached = len(tokens) > _QUICKLY_READ, 0
        with showing_progress("Reading new instructions", len(tokens)) if is_long else nullcontext() as show:
            async with aclosing(self._server.stream("/completion", {**request, **weights})) as events:
                async for event in events:
                    if event.get("stop"):
                        cached = event["timings"]["cache_n"]
                    elif show and "prompt_progress" in event:
                        show(event["prompt_progress"]["processed"])
        file = self._file_for(tokens, weights)
        partial = file.with_name(f"{secrets.token_hex(8)}.partial")
        try:
            saved = await self._server.ask(f"/slots/{slot}?action=save", {"filename": partial.name})
            if saved["n_saved"] == len(tokens):  # Or else a waiting task has taken the slot in between.
                self.bytes_per_token = saved["n_written"] / len(tokens)
                partial.replace(file)
                _delete_oldest(file.parent)
        except (RequestRefused, OSError) as error:
            self._unsaved.add(file)
            logger.warning("The instructions cannot be kept on disk, and will be read again: %s", error)
        finally:
            with suppress(OSError):
                partial.unlink()
        return len(tokens) - cached

    def _file_for(self, tokens: Sequence[int], weights: Weights) -> Path:
        identity = self._settings, self._stamps, weights, list(tokens)
        name = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
        return Path(self._settings["slot_save_path"]) / name


def _delete_oldest(folder: Path) -> None:
    with suppress(FileNotFoundError):  # Another process is doing the same.
        files = [(file.stat(), file) for file in folder.iterdir()]
        size = 0
        for newer, (status, file) in enumerate(sorted(files, key=lambda one: -one[0].st_mtime_ns)):
            size += status.st_size
            if newer >= MOST_FILES or (newer and size > MOST_BYTES):
                file.unlink()
