"""Takes the files out of a reply: a whole body, or base64 inside JSON."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

from treecall.errors import RequestError
from treecall.parsing.sheets import is_table, is_workbook
from treecall.tools import Reply
from treecall.tools.files import (
    AS_TEXT,
    AS_URL,
    DECODED,
    ENCODED_NAME,
    Contents,
    File,
    as_text,
    content_field,
    is_ambiguous,
    is_base64,
)
from treecall.tools.formats.decoding import charset_of, decode, is_charset
from treecall.tools.formats.json_values import Path, Value, dump, parse
from treecall.tools.formats.paths import dotted, without
from treecall.tools.http.endpoint import CHARSET, essence

MOST_IN_A_REPLY = 200
_SMALLEST_BINARY = 64
"""A shorter value is a checksum or a token, which the model may have to pass on as it is."""
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)[^,]{0,100};base64,")
_MARKS = (b"ase64", b"b64_", b"_b64", b'"blob":')
_NAME_KEY = re.compile(r"file_?name|name|path|title", re.IGNORECASE)
_TYPE_KEY = re.compile(r"(mime|content|media)_?type", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Unpacked:
    reply: Reply
    """This is the reply as a model or a program gets it."""
    whole: Contents | None = None
    """This is the body, if the body is a file."""
    inside: Sequence[Contents] = ()
    attached: Sequence[Contents] = ()
    """These are the files of `inside` that came as files of their own, as an MCP tool's do."""


def file_with(data: bytes, name: str, media_type: str = "", charset: str = "") -> Contents:
    """Makes a file whose type names its text's charset, unless that is UTF-8. Raises `RequestError`."""
    if charset and not (CHARSET.fullmatch(f"charset={charset}") and is_charset(charset)):
        raise RequestError(
            f"There is no charset {charset[:40]!r}; give one such as windows-1252.", param="charset"
        )
    # By the type that it will be read as: a PDF that came as `application/octet-stream` may look like text.
    kind = Contents.of(b"", name, media_type, is_text=False).file.media_type
    if (kind.startswith("text/") or is_table(name, kind)) and not is_workbook(data):
        is_declared = CHARSET.search(kind) or essence(kind).endswith(("html", "xml"))
        if not charset and not is_declared:
            charset = charset_of(data) or ""
    elif decode(data, kind) is None:
        charset = ""
    if charset:
        media_type = kind = f"{essence(kind)}; charset={charset}"
    return Contents.of(data, name, media_type, is_text=decode(data, kind) is not None)


def may_hold_files(reply: Reply, declared: Sequence[str]) -> bool:
    """Says cheaply whether a reply may hold files, since most have none."""
    if not (reply.ok and reply.body):
        return False
    is_marked = declared or any(mark in reply.body for mark in _MARKS)
    is_text = "json" in reply.content_type or reply.content_type.startswith("text/")
    return bool(is_marked) or "content-disposition" in dict(reply.headers) or not is_text


def unpacked(reply: Reply, url: str, declared: Sequence[str], drop: Sequence[str]) -> Unpacked | None:
    """Takes the files out of a reply, or returns None if it has none.

    The paths in `declared` hold base64, and those in `drop` never become files.
    """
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
        return Unpacked(reply if text is not None and whole.file.is_text else described, whole)
    with suppress(ValueError, RecursionError):
        [value], decoder = parse(text), _Decoder(declared)
        value = decoder.decoded(without(value, [dotted(path) for path in drop]), ())
        if decoder.has_decoded:
            body = dump(value).encode(errors="backslashreplace")
            reply = replace(reply, body=body, content_type="application/json")
            return Unpacked(reply, inside=decoder.files, attached=decoder.attached)
    return None


def _description(file: File) -> dict[str, Value]:
    return {"file": file.id, "name": file.name, "media_type": file.media_type, "bytes": file.bytes}


def _bytes_of(encoded: str) -> bytes | None:
    encoded = encoded.replace("\n", "").replace("\r", "").rstrip("=")
    encoded += "=" * (-len(encoded) % 4)
    return base64.urlsafe_b64decode(encoded) if encoded and is_base64(encoded) else None


class _Decoder:
    def __init__(self, declared: Sequence[str]) -> None:
        self.files: list[Contents] = []
        self.attached: list[Contents] = []
        self.has_decoded = False
        self._declared = {tuple(path.split(".")) for path in declared}

    def decoded(self, value: Value, path: Path) -> Value:
        if isinstance(value, list):
            return [self.decoded(item, path) for item in value]
        if not isinstance(value, dict):
            return value
        texts = {key: item for key, item in value.items() if isinstance(item, str)}
        is_blob = value.keys() == texts.keys() == {"name", "mimeType", "blob"}
        if is_blob and len(self.files) < MOST_IN_A_REPLY and (data := _bytes_of(texts["blob"])):
            self.files.append(found := file_with(data, texts["name"], texts["mimeType"]))
            self.attached.append(found)
            self.has_decoded = True
            return _description(found.file)
        labels = [key for key, text in texts.items() if text == "base64"]
        record = {key: self.decoded(item, (*path, key)) for key, item in value.items()}
        for key, text in texts.items():
            is_labelled = bool(labels) and key == content_field(texts) and key not in labels
            is_declared = not self._declared.isdisjoint([(*path, key), (*path, "*")])
            is_encoded = is_labelled or is_declared or ENCODED_NAME.search(key) or text.startswith("data:")
            if is_encoded and (content := self._content(key, texts, is_labelled or is_declared)) is not None:
                record |= {key: content} | dict.fromkeys(labels if is_labelled else (), DECODED)
                self.has_decoded = True
        return record

    def _content(self, key: str, texts: dict[str, str], is_known: bool) -> Value:
        """Decodes a base64 field into text or a file's description, or returns None to leave it as it is.

        If only the field's name says base64, its text is marked with `AS_TEXT`, since nothing else would have
        it encoded again when it is sent back.
        """
        url = _DATA_URL.match(texts[key])
        if (data := _bytes_of(texts[key][url.end() if url else 0 :])) is None:
            return None
        if not url and (text := as_text(data)) is not None:
            return text if is_known and not is_ambiguous(text) else AS_TEXT + text
        if len(data) < _SMALLEST_BINARY or len(self.files) >= MOST_IN_A_REPLY:
            return None
        name = next((text for name, text in texts.items() if _NAME_KEY.fullmatch(name)), key)
        media_type = next((text for name, text in texts.items() if _TYPE_KEY.fullmatch(name)), "")
        self.files.append(found := file_with(data, name, url[1] if url else media_type))
        return _description(found.file) | ({"as_url": AS_URL + found.file.id} if url else {})
