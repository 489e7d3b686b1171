"""A completion that arrives as server-sent events, put together as if it had come whole."""

from collections.abc import Callable
from typing import Any

import orjson

from treecall.models.engines.remote.chat_wire import dump


class Assembly:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._read = 0
        self._message: dict[str, Any] = {"content": "", "reasoning": ""}
        self._calls: dict[object, dict[str, Any]] = {}
        self._reply: dict[str, Any] = {}
        self._finish: str | None = None
        self._ended = False

    def take(self, body: bytearray) -> None:
        """`body` is all that has arrived so far."""
        before, end = self._message["content"], body.rfind(b"\n", self._read) + 1
        for line in body[self._read : end].splitlines():
            if line.startswith(b"data:"):
                self._event(bytes(line[5:].strip()))
        self._read = max(self._read, end)
        if self._message["content"] != before and not self._calls:
            self._on_text(self._message["content"])

    def whole(self) -> bytes:
        """The completion; or else the error that the stream held, or the words for one."""
        if "error" in self._reply:
            return dump(self._reply)
        if not (self._finish or self._ended):
            return b"a stream that broke off"
        message = {**self._message, "tool_calls": list(self._calls.values())}
        return dump({**self._reply, "choices": [{"message": message, "finish_reason": self._finish}]})

    def _event(self, data: bytes) -> None:
        if data in (b"[DONE]", b""):
            self._ended |= bool(data)
            return
        try:
            chunk = orjson.loads(data)
            self._reply |= {key: chunk[key] for key in ("usage", "error") if chunk.get(key)}
            for choice in (chunk.get("choices") or ())[:1]:
                self._finish = choice.get("finish_reason") or self._finish
                self._add(choice.get("delta") or {})
        except (ValueError, LookupError, TypeError, AttributeError):
            self._reply["error"] = "a stream that is garbled"

    def _add(self, delta: dict[str, Any]) -> None:
        self._message["content"] += delta.get("content") or delta.get("refusal") or ""
        self._message["reasoning"] += delta.get("reasoning") or delta.get("reasoning_content") or ""
        for part in delta.get("tool_calls") or ():
            call = self._calls.setdefault(part.get("index", part.get("id")), {"name": "", "arguments": ""})
            call["id"] = call.get("id") or part.get("id")
            for field in ("name", "arguments"):
                call[field] += (part.get("function") or {}).get(field) or ""
