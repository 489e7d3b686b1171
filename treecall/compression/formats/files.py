"""Takes the files out of a reply: a whole body, or base64 inside JSON."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import EmailMessage
from mimetypes import guess_type
from urllib.parse import unquote, urlsplit

from treecall.compression.formats.decoding import decode
from treecall.compression.formats.json_values import Path, Value, dump, parse
from treecall.compression.formats.paths import dotted, without
from treecall.tools import Reply
from treecall.tools.files import AS_TEXT, DECODED, Contents, File, is_base64

MOST_IN_A_REPLY = 200
_SMALLEST_BINARY = 64
"""A shorter value is a checksum or a token, which the model may have to pass on as it is."""
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)[^,]{0,100};base64,")
_ENCODED_KEY = re.compile(r"base64|b64_|_b64", re.IGNORECASE)
_NAME_KEY = re.compile(r"file_?name|name|path|title", re.IGNORECASE)
_TYPE_KEY = re.compile(r"(mime|content|media)_?type", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class Unpacked:
    reply: Reply
    """As a model or a program gets it."""
    whole: Contents | None = None
    """If the body is a file."""
    inside: Sequence[Contents] = ()


def file_with(data: bytes, name: str, media_type: str = "") -> Contents:
    return Contents.of(
        data, name, media_type, is_text=decode(data, media_type or guess_type(name)[0] or "") is not None
    )


def may_hold_files(reply: Reply, declared: Sequence[str]) -> bool:
    """Cheap, since most replies have none."""
    if not (reply.ok and reply.body):
        return False
    is_marked = declared or b"ase64" in reply.body or b"b64_" in reply.body or b"_b64" in reply.body
    is_text = "json" in reply.content_type or reply.content_type.startswith("text/")
    return bool(is_marked) or "content-disposition" in dict(reply.headers) or not is_text


def unpacked(reply: Reply, url: str, declared: Sequence[str], drop: Sequence[str]) -> Unpacked | None:
    """None if it has none. The paths in `declared` hold base64, and those in `drop` never become files."""
    headers = dict(reply.headers)
    disposition = EmailMessage()
    with suppress(ValueError):
        disposition["Content-Disposition"] = headers.pop("content-disposition", "")
    reply, text = replace(reply, headers=tuple(headers.items())), decode(reply.body, reply.content_type)
    if text is None or (disposition.is_attachment() and not drop):
        name = disposition.get_filename() or unquote(urlsplit(url).path.rstrip("/"))
        whole = file_with(reply.body, name, reply.content_type)
        described = replace(
            reply, body=dump(_description(whole.file)).encode(), content_type="application/json"
        )
        return Unpacked(described if text is None else reply, whole)
    with suppress(ValueError, RecursionError):
        [value], decoder = parse(text), _Decoder(declared)
        value = decoder.decoded(without(value, [dotted(path) for path in drop]), ())
        if decoder.has_decoded:
            body = dump(value).encode(errors="backslashreplace")
            return Unpacked(replace(reply, body=body, content_type="application/json"), inside=decoder.files)
    return None


def _description(file: File) -> Value:
    return {"file": file.id, "name": file.name, "media_type": file.media_type, "bytes": file.bytes}


def _as_text(data: bytes) -> str | None:
    """Only if it would be encoded to the same bytes again."""
    with suppress(UnicodeDecodeError):
        return None if _CONTROL.search(text := data.decode()) else text
    return None


class _Decoder:
    def __init__(self, declared: Sequence[str]) -> None:
        self.files: list[Contents] = []
        self.has_decoded = False
        self._declared = {tuple(path.split(".")) for path in declared}

    def decoded(self, value: Value, path: Path) -> Value:
        if isinstance(value, list):
            return [self.decoded(item, path) for item in value]
        if not isinstance(value, dict):
            return value
        texts = {key: item for key, item in value.items() if isinstance(item, str)}
        labels = [key for key, text in texts.items() if text == "base64"]
        record = {key: self.decoded(item, (*path, key)) for key, item in value.items()}
        for key, text in texts.items():
            is_labelled = bool(labels) and key in ("content", "data", "body", "value") and key not in labels
            is_declared = not self._declared.isdisjoint([(*path, key), (*path, "*")])
            is_encoded = is_labelled or is_declared or _ENCODED_KEY.search(key) or text.startswith("data:")
            if is_encoded and (content := self._content(key, texts)) is not None:
                record |= {key: content} | dict.fromkeys(labels if is_labelled else (), DECODED)
                self.has_decoded = True
        return record

    def _content(self, key: str, texts: dict[str, str]) -> Value:
        url = _DATA_URL.match(texts[key])
        encoded = texts[key][url.end() if url else 0 :].rstrip("\r\n=")
        encoded += "=" * (-len(encoded.replace("\n", "").replace("\r", "")) % 4)
        if not encoded or not is_base64(encoded) or encoded.endswith("==="):
            return None
        data = base64.urlsafe_b64decode(encoded)
        if not url and (text := _as_text(data)) is not None:
            return (
                AS_TEXT + text
                if is_base64(text + "=" * (-len(text) % 4)) or text.startswith((AS_TEXT, "data:"))
                else text
            )
        if len(data) < _SMALLEST_BINARY or len(self.files) >= MOST_IN_A_REPLY:
            return None
        name = next((text for name, text in texts.items() if _NAME_KEY.fullmatch(name)), key)
        media_type = next((text for name, text in texts.items() if _TYPE_KEY.fullmatch(name)), "")
        self.files.append(found := file_with(data, name, url[1] if url else media_type))
        return _description(found.file)
