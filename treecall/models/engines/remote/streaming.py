"""Puts together a completion that arrives as server-sent events, as if it had come whole."""

from collections.abc import Callable
from typing import Any

from treecall.models.engines.remote.chat_wire import HANDED_BACK, REASONING, read_reasoning, read_text
from treecall.parsing import wire


class Assembly:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._read = 0
        self._message: dict[str, Any] = {"content": ""}
        self._thinking = ""
        self._calls: list[dict[str, Any]] = []
        self._written: list[Any] = []
        self._reply: dict[str, Any] = {}
        self._finish: str | None = None
        self._ended = False

    def take(self, body: bytearray) -> None:
        """Reads the new events in `body`, which is all that has arrived so far."""
        before, end = self._message["content"], body.rfind(b"\n", self._read) + 1
        for line in body[self._read : end].splitlines():
            if line.startswith(b"data:"):
                self._event(bytes(line[5:].strip()))
        self._read = max(self._read, end)
        if self._message["content"] != before and not self._calls:
            self._on_text(self._message["content"])

    def whole(self) -> bytes:
        """Gives the completion, or else the error that the stream held, or words that say it broke off."""
        if "error" in self._reply:
            return wire.dump(self._reply)
        if not (self._finish or self._ended):
            return b"a stream that broke off"
        message = {**self._message, "tool_calls": self._calls}
        if self._thinking:
            message["content"] = [{"type": "thinking", "thinking": self._thinking}, message["content"]]
        choice = {"message": message, "finish_reason": self._finish, "logprobs": {"content": self._written}}
        return wire.dump({**self._reply, "choices": [choice]})

    def _event(self, data: bytes) -> None:
        if data in (b"[DONE]", b""):
            self._ended |= bool(data)
            return
        try:
            chunk = wire.load(data)
            if chunk.get("object") == "error":
                chunk = {"error": chunk}
            self._reply |= {key: chunk[key] for key in ("usage", "error") if chunk.get(key)}
            for choice in (chunk.get("choices") or ())[:1]:
                self._finish = choice.get("finish_reason") or self._finish
                self._add(choice.get("delta") or {})
                if isinstance(logprobs := choice.get("logprobs"), dict):
                    self._written += logprobs.get("content") or ()
        except (ValueError, LookupError, TypeError, AttributeError):
            self._reply["error"] = "a stream that is garbled"

    def _add(self, delta: dict[str, Any]) -> None:
        message = self._message
        message["content"] += read_text(delta.get("content") or delta.get("refusal"))
        named = [name for name in REASONING if isinstance(delta.get(name), str)]
        for name in named:
            message[name] = message.get(name, "") + delta[name]
        if not named and (inline := read_reasoning(delta)):
            self._thinking += inline
        for name in (name for name in HANDED_BACK if name not in REASONING and delta.get(name)):
            is_list = isinstance(delta[name], list)
            message[name] = [*message.get(name, ()), *delta[name]] if is_list else delta[name]
        for part in delta.get("tool_calls") or ():
            self._add_to_call(part)

    def _add_to_call(self, part: dict[str, Any]) -> None:
        """Adds a piece to its tool call.

        Some servers give no index, or 0 for every call, and some repeat the id and the name in each piece.
        """
        function, index, given = part.get("function") or {}, part.get("index"), part.get("id")
        same = (call for call in reversed(self._calls) if index in (None, call["index"]))
        call = next((call for call in same if not given or call["id"] in (None, given)), None)
        if call is None:
            self._calls.append(call := {"index": index, "id": None, "name": "", "arguments": ""})
        call |= {name: part[name] for name in ("id", *HANDED_BACK) if part.get(name)}
        if (name := function.get("name") or "") != call["name"]:
            call["name"] += name
        arguments = function.get("arguments") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else wire.dump(arguments).decode()
