"""A tool's result as a reply."""

import json
from contextlib import suppress
from typing import Any

from mcp import types

from treecall.tools.http.messages import Reply

TEXT = "text/plain; charset=utf-8"
_JSON = "application/json"


def as_reply(result: types.CallToolResult, write: bool) -> Reply:
    # A tool can fail after it has changed something, which is what a 500 means. A read is not worth a retry.
    status = 200 if not result.is_error else 500 if write else 422
    texts = [_text(block) for block in result.content]
    if result.structured_content is not None:
        text = json.dumps(_joined(result.structured_content, texts), ensure_ascii=False)
        return Reply(status, text.encode(errors="replace"), _JSON)
    text = "\n".join(texts)
    media_type = _JSON if isinstance(_parsed(text), dict | list) else TEXT
    return Reply(status, text.encode(errors="replace"), media_type)


def _joined(structured: Any, texts: list[str]) -> Any:
    """Text that says something else is one more field, so that the declared ones stay where they are."""
    # The SDKs wrap a value that is no object as `result`, and write a list as one block for each item.
    is_wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
    value = structured["result"] if is_wrapped else structured
    if isinstance(value, list) and len(value) == len(texts) and all(map(_repeats, texts, value)):
        return structured
    others = [
        text for text in texts if text.strip() and not (_repeats(text, structured) or _repeats(text, value))
    ]
    if not others:
        return structured
    fields, name = structured if isinstance(structured, dict) else {"result": structured}, "text"
    while name in fields:
        name = f"_{name}"
    return fields | {name: "\n".join(others)}


def _repeats(text: str, value: Any) -> bool:
    return bool(text == value or _parsed(text) == value)


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ImageContent | types.AudioContent):
        return f"[{block.mime_type}, {len(block.data.rstrip('=')) * 3 // 4:,} bytes]"
    if isinstance(block, types.ResourceLink):
        return f"[{block.name}: {block.uri}]"
    if isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    return f"[{block.resource.mime_type or 'binary data'}: {block.resource.uri}]"
