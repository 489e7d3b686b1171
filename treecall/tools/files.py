"""Puts files into requests. A request names a file by a mark, and gets its bytes only as it leaves."""

import asyncio
import base64
import hashlib
import json
import mimetypes
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, Self

from treecall.errors import InvalidCall
from treecall.tools.http.endpoint import CHARSET, FORM, essence, is_json
from treecall.tools.http.messages import Request
from treecall.tools.http.parameter_styles import percent
from treecall.tools.schema.file_fields import FileForm, file_form
from treecall.tools.schema.json_schema import Schema, with_branches
from treecall.tools.tool import Tool

FILE_ID = re.compile(r"file_[0-9a-f]{16}")
AS_TEXT = "text:"
"""This prefix marks text that could be taken for base64."""
DECODED = "decoded from base64"
"""In a reply, this replaces a decoded field's label `base64`. Sending the record again turns it back."""
AS_URL = "data:"
"""This prefix stands before the id of a file that is to go as a `data:` URL."""
ENCODED_NAME = re.compile(r"base64|b64_|_b64", re.IGNORECASE)
BINARY = "application/octet-stream"

_MARK = re.compile(rf"({FILE_ID.pattern})~(bytes|base64url|base64|text|url)")
# Encoders wrap at 60 columns or more. Short lines are a list of words, such as a .gitignore.
_BASE64 = re.compile(r"(?:[\w+/-]{40,}+\r?\n)*+[\w+/-]*+={0,2}(?:\r?\n)?", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]")
# Not `title`, nor `response_format`, which is about the reply.
_LABEL = re.compile(r"(?:content|data|body|value|file)?[_-]?(?:transfer[_-]?)?(?:encoding|type)", re.I)
_SHORTEST_UNPADDED = 10
_UNDECODED = "\ufffd".encode()
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}(?:; ?charset=[\w.:-]{1,40})?", re.ASCII)
_MOST_NAME_CHARS = 200


@dataclass(frozen=True, slots=True)
class File:
    id: str
    name: str
    media_type: str
    bytes: int
    is_text: bool

    def __str__(self) -> str:
        return f"{self.name} ({essence(self.media_type)}, {self.bytes:,} bytes)"

    @property
    def charset(self) -> str | None:
        """Gives the charset in which the file's text is read, or None for a binary file."""
        if not self.is_text:
            return None
        if named := CHARSET.search(self.media_type):
            return named[1].lower()
        return "utf-8"

    @property
    def charset_note(self) -> str:
        """Gives a warning that the charset may be wrong, except for Unicode, which hardly ever is."""
        if self.charset is None or self.charset.startswith("utf"):
            return ""
        return f"{self.name} was read as {self.charset}. If its letters look wrong, give its charset."


@dataclass(frozen=True, slots=True)
class Contents:
    file: File
    data: bytes

    @classmethod
    def of(cls, data: bytes, name: str, media_type: str, *, is_text: bool) -> Self:
        """Makes a file. The same file always gets the same id, so a resumed run makes the same requests."""
        declared = _MEDIA_TYPE.match(media_type.strip())
        kind = declared[0] if declared and declared[0] != BINARY else None
        # Only the last part of a path, and nothing that could end a header or hide in a link.
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1])).strip()[-_MOST_NAME_CHARS:]
        kind = kind or mimetypes.guess_type(name)[0] or ("text/plain" if is_text else BINARY)
        name = name if name.strip(".") else "file"
        name += "" if "." in name or kind == BINARY else mimetypes.guess_extension(essence(kind)) or ""
        digest = hashlib.sha256(json.dumps([name, kind]).encode())
        digest.update(data)
        return cls(File(f"file_{digest.hexdigest()[:16]}", name, kind, len(data), is_text), data)


class Files(Protocol):
    """Gives access to the files of one run."""

    @property
    def known(self) -> Mapping[str, File]: ...

    async def data(self, file: str, *, as_text: bool = False) -> bytes | None:
        """Gives a file's bytes, in UTF-8 with `as_text`, or None if the file has been deleted."""


def is_base64(text: str) -> bool:
    """Says whether a text is padded base64, as a model or a client that has encoded a value would give it."""
    return bool(_BASE64.fullmatch(text)) and (len(text) - text.count("\n") - text.count("\r")) % 4 == 0


def as_text(data: bytes) -> str | None:
    """Decodes bytes as UTF-8, or gives None unless they are plain text that encodes to the same bytes."""
    with suppress(UnicodeDecodeError):
        return None if _CONTROL.search(text := data.decode()) else text
    return None


def is_ambiguous(text: str) -> bool:
    """Says whether a text needs `AS_TEXT` before it, to be encoded as it is."""
    return _is_encoded(text, "base64url") or text.startswith(AS_TEXT)


def content_field(record: Mapping[str, Any]) -> str | None:
    """Names the field of a record that a label such as `encoding` speaks of."""
    return next(
        (name for name in ("content", "data", "body", "value") if type(record.get(name)) is str), None
    )


def labelled_field(shapes: Mapping[str, Any]) -> str | None:
    """Gives the field of a record's shape that another field, such as `encoding`, may say is in base64."""
    if (content := content_field(shapes)) is None:
        return None
    for name, shape in shapes.items():
        if isinstance(shape, str) and '"base64"' in shape:
            return content
        if shape == "str" and _LABEL.fullmatch(name) and name.lower().endswith("encoding"):
            return content
    return None


def by_ids(value: Any, known: Mapping[str, File]) -> Any:
    """Replaces each description of a known file with its id, since a program may pass the whole one on."""
    if isinstance(value, list):
        return [by_ids(item, known) for item in value]
    if not isinstance(value, Mapping):
        return value
    if value.keys() - {"as_url"} == {"file", "name", "media_type", "bytes"} and str(value["file"]) in known:
        return value.get("as_url", value["file"])
    return {key: by_ids(item, known) for key, item in value.items()}


def with_marks(tool: Tool, arguments: dict[str, Any], known: Mapping[str, File]) -> dict[str, Any]:
    """Gives valid arguments with a mark for each file in the body, and text encoded where base64 is due."""
    in_address = {parameter.argument for parameter in tool.endpoint.parameters}
    if given := [name for name in in_address if str(arguments.get(name)).removeprefix(AS_URL) in known]:
        raise InvalidCall(f"`{given[0]}` cannot take a file, which goes in a request's body.")
    marker = _Marker(tool, known)
    arguments = arguments | {
        name: marker.parameter(name, arguments[name]) for name in in_address & {*arguments}
    }
    if tool.endpoint.body is None:
        return arguments
    fields = {name: value for name, value in arguments.items() if name not in in_address}
    return arguments | dict(marker.marked(fields, [tool.schema], -1 if tool.endpoint.body.argument else 0))


def files_in(request: Request) -> list[str]:
    return list(dict.fromkeys(file for file, _ in _MARK.findall(request.body or "")))


def file_of(value: object, known: Mapping[str, File]) -> File | None:
    """Gives the file whose bytes will stand in place of this value, if it is such a mark."""
    mark = _MARK.fullmatch(value) if isinstance(value, str) else None
    return known.get(mark[1]) if mark and mark[2] == "bytes" else None


async def filled(request: Request, files: Files) -> Request:
    """Puts each file's contents in place of its mark, or raises `InvalidCall`.

    The result is only for sending, since its body has bytes as surrogate escapes.
    """
    is_form = essence(request.headers.get("Content-Type", "")) == FORM
    contents: dict[str, str] = {}
    for file, form in dict.fromkeys(_MARK.findall(request.body or "")):
        if file in files.known:
            if (data := await files.data(file, as_text=form == "text")) is None:
                raise InvalidCall(f"the file {file} has been deleted.")
            if form == "text" and _UNDECODED in data and _UNDECODED not in (await files.data(file) or b""):
                raise InvalidCall(f"the charset of {file} is unknown, so its text would arrive damaged.")
            head = f"data:{essence(files.known[file].media_type)};base64," if form == "url" else ""
            contents[f"{file}~{form}"] = head + await asyncio.to_thread(_in_body, data, form, is_form)
    if not contents:
        return request
    body = _MARK.sub(lambda mark: contents.get(mark[0], mark[0]), request.body or "")
    return request.model_copy(update={"body": body})


def _in_body(data: bytes, form: str, is_form: bool) -> str:
    if form == "text":
        return json.dumps(data.decode(), ensure_ascii=False)[1:-1]
    data = data if form == "bytes" else _encoded(data, form).encode()
    return percent(data) if is_form else data.decode("ascii", "surrogateescape")


def _encoded(data: bytes, form: str) -> str:
    return (base64.urlsafe_b64encode if form == "base64url" else base64.b64encode)(data).decode()


def _is_encoded(text: str, form: FileForm) -> bool:
    if is_base64(text) or (text.startswith("data:") and ";base64," in text[:200]):
        return True
    if not is_base64(padded := text + "=" * (-len(text) % 4)):
        return False
    # base64url is usually written without its padding, and base64 at times. A word hardly decodes to text.
    is_long = len(text) >= _SHORTEST_UNPADDED
    return form == "base64url" or (is_long and as_text(base64.urlsafe_b64decode(padded)) is not None)


class _Marker:
    def __init__(self, tool: Tool, known: Mapping[str, File]) -> None:
        self._definitions = tool.definitions or tool.schema.get("$defs", {})
        self._known = known
        self._fields = tool.schema.get("properties", {})
        self._is_json = tool.endpoint.body is not None and is_json(tool.endpoint.body.media_type)

    def parameter(self, name: str, value: Any) -> Any:
        """Encodes a parameter only if it is marked as text, since a cursor or a token must go as it came."""
        if not (isinstance(value, str) and value.startswith(AS_TEXT)):
            return value
        options = with_branches([self._fields.get(name, {})], self._definitions)
        form = next(filter(None, map(file_form, options)), None)
        return _encoded(value.removeprefix(AS_TEXT).encode(), form) if form and form != "bytes" else value

    def marked(self, value: Any, schemas: list[Schema], depth: int, said: FileForm | None = None) -> Any:
        if not isinstance(value, dict | list | str):
            return value
        options = with_branches(schemas, self._definitions)
        if isinstance(value, list):
            items = [option["items"] for option in options if "items" in option]
            return [self.marked(item, items, depth) for item in value]
        if isinstance(value, str):
            form = next(filter(None, map(file_form, options)), None)
            return self._text(value, form if form == "base64url" else said or form, depth)
        others = [one for option in options if isinstance(one := option.get("additionalProperties"), dict)]
        # Many APIs have a field such as `encoding` beside the content.
        labels = [name for name, item in value.items() if item in ("base64", DECODED)]
        is_labelled = any(value[name] == DECODED or _LABEL.fullmatch(name) for name in labels)
        content = content_field(value) if is_labelled else None
        marked = {}
        for name, item in value.items():
            own = [option["properties"][name] for option in options if name in option.get("properties", ())]
            is_file = isinstance(item, str) and item in self._known
            # A name alone is no reason to change text that does not ask for it.
            asks = is_file or (isinstance(item, str) and item.startswith(AS_TEXT))
            is_content = name == content or (labels and is_file) or (asks and ENCODED_NAME.search(name))
            marked[name] = self.marked(item, own or others, depth + 1, "base64" if is_content else None)
        return marked

    def _text(self, text: str, form: FileForm | None, depth: int) -> str:
        if file := self._known.get(text.removeprefix(AS_URL)):
            is_url = text != file.id and self._is_json and form is None
            return f"{file.id}~{'url' if is_url else self._form_for(file, form, depth)}"
        if form and FILE_ID.fullmatch(text):
            raise InvalidCall(f"There is no file {text}. The files are: {', '.join(self._known) or 'none'}.")
        if form in ("base64", "base64url"):
            return text if _is_encoded(text, form) else _encoded(text.removeprefix(AS_TEXT).encode(), form)
        return "base64" if text == DECODED else text

    def _form_for(self, file: File, form: FileForm | None, depth: int) -> str:
        if form in ("base64", "base64url"):
            return form
        if self._is_json:
            return "text" if file.is_text and form is None else "base64"
        if depth > 1:
            raise InvalidCall("A file cannot go that deep inside a form. Give it as an argument of its own.")
        return "bytes"
