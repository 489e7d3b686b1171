"""Turns an MCP tool's result into a reply."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from mcp import types

from treecall.tools.http.messages import Reply

TEXT = "text/plain; charset=utf-8"
_JSON = "application/json"


def as_reply(result: types.CallToolResult, write: bool) -> Reply:
    # A tool can fail after it has changed something, which is what a 500 means. A read is not worth a retry.
    status = 200 if not result.is_error else 500 if write else 422
    blobs = [None if result.is_error else _blob(block) for block in result.content]
    texts = [_text(block) for block, blob in zip(result.content, blobs, strict=True) if not blob]
    if result.structured_content is not None or any(blobs):
        value = _joined({} if result.structured_content is None else result.structured_content, texts)
        value = _with_field(value, "files", list(filter(None, blobs))) if any(blobs) else value
        return Reply(status, json.dumps(value, ensure_ascii=False).encode(errors="replace"), _JSON)
    is_all_text = all(isinstance(block, types.TextContent) for block in result.content)
    if len(texts) > 1 and is_all_text and not result.is_error:
        return Reply(status, _as_list(texts).encode(errors="replace"), _JSON)
    text = "\n".join(texts)
    media_type = _JSON if isinstance(_parsed(text), dict | list) else TEXT
    return Reply(status, text.encode(errors="replace"), media_type)


def _as_list(texts: list[str]) -> str:
    """Writes JSON for a list that came as one block for each item, with its numbers as they were."""
    is_data = [isinstance(_parsed(text), dict | list) for text in texts]
    if not any(is_data):
        return json.dumps(texts, ensure_ascii=False)
    items = [text for text, one in zip(texts, is_data, strict=True) if one]
    prose = "\n".join(text for text, one in zip(texts, is_data, strict=True) if not one).strip()
    result = items[0] if len(items) == 1 else f"[{','.join(items)}]"
    if not prose:
        return result
    return f'{{"result": {result}, "text": {json.dumps(prose, ensure_ascii=False)}}}'


def _joined(structured: Any, texts: list[str]) -> Any:
    """Adds to a structured result any text that says something else, in a field beside the declared ones."""
    # The SDKs wrap a value that is no object as `result`, and write a list as one block for each item.
    is_wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
    value = structured["result"] if is_wrapped else structured
    if isinstance(value, list) and len(value) == len(texts) and all(map(_repeats, texts, value)):
        return structured
    others = [
        text for text in texts if text.strip() and not (_repeats(text, structured) or _repeats(text, value))
    ]
    return _with_field(structured, "text", "\n".join(others)) if others else structured


def _with_field(structured: Any, name: str, value: Any) -> dict[str, Any]:
    fields = structured if isinstance(structured, dict) else {"result": structured}
    while name in fields:
        name = f"_{name}"
    return fields | {name: value}


def _blob(block: types.ContentBlock) -> dict[str, str] | None:
    """Writes a binary block in the shape from which a run makes a file. Any other block gives None."""
    if isinstance(block, types.ImageContent | types.AudioContent):
        return {"name": block.type, "mimeType": block.mime_type, "blob": block.data}
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.BlobResourceContents):
        name = unquote(str(block.resource.uri).partition("?")[0].rpartition("/")[2])
        return {"name": name, "mimeType": block.resource.mime_type or "", "blob": block.resource.blob}
    return None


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
