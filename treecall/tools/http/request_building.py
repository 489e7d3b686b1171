"""Turns valid arguments into the exact request. None can change the host, climb the path or add a header."""

import hashlib
import re
import string
import unicodedata
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from functools import partial
from typing import Any
from urllib.parse import parse_qs, quote, unquote

from treecall.errors import InvalidCall
from treecall.tools.files import BINARY, File, file_of, with_marks
from treecall.tools.http.endpoint import FORM, Body, Encoding, Parameter, essence
from treecall.tools.http.generated import with_generated
from treecall.tools.http.messages import Request
from treecall.tools.http.parameter_styles import as_json, in_media_type, inline, pairs, percent
from treecall.tools.resources.paths import PLACEHOLDER
from treecall.tools.schema.nulls import with_visible_empty_lists
from treecall.tools.tool import Tool

MAX_URL = 32_768

_NO_FILES: Mapping[str, File] = {}
_DECODINGS = 4
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_URL_PUNCTUATION = "/:@!$&'()*+,;=%"
# `&`, `#` and `+` stay escaped even under `allowReserved`, or a value could end its own parameter.
_keep_reserved = partial(quote, safe=":/?@!$'()*,;=")
_keep_slashes = partial(quote, safe="/:@")
_cookie_octets = partial(quote, safe="!#$&'()*+/:<=>?@[]^`{|}")
# The `cookie` style sends a value as it is, so only what would end the cookie or the header is escaped.
_cookie_text = partial(quote, safe=string.punctuation.replace(";", ""))


def build_request(
    tool: Tool,
    arguments: Mapping[str, Any],
    credentials: tuple[str, ...],
    files: Mapping[str, File] = _NO_FILES,
) -> Request:
    arguments = with_visible_empty_lists(tool, with_marks(tool, dict(arguments), files))
    endpoint = tool.endpoint
    if endpoint.server is None:
        raise InvalidCall(f"The document of `{tool.source}` names no server; its `base_url` has to be set.")
    arguments, marks = with_generated(endpoint.generated, arguments)
    template, _, fixed_query = tool.path.partition("#")[0].partition("?")
    _refuse_imitations(endpoint.parameters, arguments, fixed_query)
    headers = {"Accept": endpoint.accept}
    placed: dict[str, str] = {}
    query: list[str] = []
    cookies: list[str] = []
    for parameter in endpoint.parameters:
        name, encoding, value = parameter.name, parameter.encoding, arguments.get(parameter.argument)
        if parameter.location == "path" and f"{{{name}}}" not in template:
            placed[name] = inline(name, value, encoding, percent)  # Its placeholder is in the query.
        elif parameter.location == "path":
            may_be_empty = not tool.is_write and template.endswith(f"/{{{name}}}")
            placed[name] = _path_value(parameter, value, may_be_empty)
        elif value is None:
            query.append(parameter.preset)
        elif parameter.location == "header":
            headers[name] = _header_value(parameter, value)
        elif parameter.location == "cookie":
            escape = _cookie_text if encoding.style == "cookie" else _cookie_octets
            cookies += map("=".join, pairs(name, value, encoding, escape))
        elif parameter.location == "query":
            query += _urlencoded(name, value, encoding)
        elif isinstance(value, dict) and essence(encoding.media_type or "") == FORM:
            query.append(_form(value, {}))
        else:
            query.append(percent(in_media_type(value, encoding.media_type or "")))
    if cookies:
        headers["Cookie"] = "; ".join(cookies)
    url = endpoint.server + _filled(template, placed)
    if query_string := "&".join(filter(None, [_filled(fixed_query, placed), *query])):
        url += f"?{query_string}"
    if len(url) > MAX_URL:
        raise InvalidCall(f"The arguments make a URL of over {MAX_URL:,} characters. Use shorter values.")
    body = None
    if endpoint.body and (content := _content(endpoint.body, endpoint.parameters, arguments, files)):
        headers["Content-Type"], body = content
    return Request(
        source=tool.source,
        method=tool.method,
        url=url,
        headers=headers,
        body=body,
        credentials=credentials,
        generated=marks,
    )


def is_at(tool: Tool, url: str) -> bool:
    """Says whether some arguments of the tool would lead to this URL's path."""
    pieces = PLACEHOLDER.split(tool.path.partition("#")[0].partition("?")[0])[::2]
    pattern = "[^/]*".join(re.escape(quote(piece, safe=_URL_PUNCTUATION)) for piece in pieces)
    return re.fullmatch(re.escape(tool.endpoint.server or "") + pattern, url.partition("?")[0]) is not None


def _refuse_imitations(parameters: tuple[Parameter, ...], arguments: Mapping[str, Any], query: str) -> None:
    """Refuses an exploded object whose keys, as parameters, would override another one, even a fixed one."""
    given = [one for one in parameters if arguments.get(one.argument) is not None]
    for parameter in given:
        value, encoding = arguments[parameter.argument], parameter.encoding
        is_spread = encoding.explode and encoding.style != "deepObject" and not encoding.media_type
        if parameter.location in ("query", "cookie") and is_spread and isinstance(value, dict):
            taken = {one.name for one in given if one.location == parameter.location and one is not parameter}
            if parameter.location == "query":
                taken.update(parse_qs(query, keep_blank_values=True))
            if clashes := sorted(taken & value.keys()):
                raise InvalidCall(f"`{parameter.argument}` cannot hold `{clashes[0]}`, which is already set.")


def _filled(template: str, values: Mapping[str, str]) -> str:
    pieces = PLACEHOLDER.split(template)
    return "".join(
        values[piece] if index % 2 else quote(piece, safe=_URL_PUNCTUATION)
        for index, piece in enumerate(pieces)
    )


def _path_value(parameter: Parameter, value: Any, may_be_empty: bool) -> str:
    """Writes a value for a path, and refuses one that would lead elsewhere.

    An empty last segment reads the collection, as for a root folder, but a write must never land there.
    """
    keeps_slashes = parameter.encoding.allow_reserved
    text = inline(parameter.name, value, parameter.encoding, _keep_slashes if keeps_slashes else percent)
    if may_be_empty and text in ("", ".", "/", "%2F"):
        return ""
    # Servers and proxies decode a path before they resolve it, some of them more than once.
    decoded = text
    for _ in range(_DECODINGS):
        decoded = unquote(decoded)
    decoded = unicodedata.normalize("NFKC", decoded)
    segments = [one.strip() for one in re.split(r"[/\\]", decoded.replace("://", ":/"))]
    if segments == ["."] or any(re.match(r"\.\.\s*(?:$|[;?#\x00])", one) for one in segments):
        raise InvalidCall(f"`{parameter.argument}` cannot be `.` or contain `..` as a path segment.")
    if not set(segments) - {"", "."} or "" in (segments if keeps_slashes else segments[1:-1]):
        raise InvalidCall(f"`{parameter.argument}` cannot be empty or contain an empty path segment.")
    return text


def _header_value(parameter: Parameter, value: Any) -> str:
    text = inline(parameter.name, value, parameter.encoding, str)
    if _CONTROL.search(text):
        raise InvalidCall(f"`{parameter.argument}` must be one line, with no control characters.")
    return text.strip()


def _urlencoded(name: str, value: Any, encoding: Encoding) -> Iterator[str]:
    return map("=".join, pairs(name, value, encoding, _keep_reserved if encoding.allow_reserved else percent))


def _content(
    body: Body, parameters: tuple[Parameter, ...], arguments: Mapping[str, Any], files: Mapping[str, File]
) -> tuple[str, str] | None:
    """Gives the body's content type and text, if there is one to send."""
    if body.argument is None:
        taken = {parameter.argument for parameter in parameters}
        value = {body.renamed.get(key, key): item for key, item in arguments.items() if key not in taken}
        if not value and not body.send_empty:
            return None
    elif body.argument in arguments:
        value = arguments[body.argument]
    else:
        return None
    if isinstance(value, dict) and essence(body.media_type) == FORM:
        return body.media_type, _form(value, body.encodings)
    if isinstance(value, dict) and essence(body.media_type).startswith("multipart/"):
        return _multipart(value, body, files)
    if (file := file_of(value, files)) and any(
        fnmatch(essence(file.media_type), one) for one in body.accepted
    ):
        return file.media_type, str(value)
    return body.media_type, in_media_type(value, body.media_type)


def _form(fields: Mapping[str, Any], encodings: Mapping[str, Encoding]) -> str:
    written: list[str] = []
    for name, value in fields.items():
        default = Encoding(media_type="application/json") if isinstance(value, dict) else Encoding()
        written += _urlencoded(name, value, encodings.get(name, default))
    return "&".join(written)


def _multipart(fields: Mapping[str, Any], body: Body, files: Mapping[str, File]) -> tuple[str, str]:
    parts = [
        part
        for name, value in fields.items()
        if value is not None
        for part in _parts(name, value, body.encodings.get(name), files)
    ]
    # A digest keeps equal calls equal, and no content can contain its own digest.
    boundary = hashlib.sha256(as_json(parts).encode()).hexdigest()[:32]
    text = "".join(f"--{boundary}\r\n{part}\r\n" for part in parts) + f"--{boundary}--\r\n"
    return f"{essence(body.media_type)}; boundary={boundary}", text


def _parts(name: str, value: Any, encoding: Encoding | None, files: Mapping[str, File]) -> Iterator[str]:
    if encoding and not encoding.is_file and not encoding.media_type:
        yield from (_part(key, text, None, None) for key, text in pairs(name, value, encoding, str))
        return
    encoding = encoding or Encoding()
    for item in value if isinstance(value, list) else [value]:
        if file := file_of(item, files):
            yield _part(name, item, file.media_type, file.name)
            continue
        media_type = encoding.media_type or ("application/json" if isinstance(item, dict | list) else None)
        text = item if isinstance(item, str) else in_media_type(item, media_type or "")
        yield _part(name, text, media_type, name if encoding.is_file else None)


def _part(name: str, text: str, media_type: str | None, file_name: str | None) -> str:
    head = f"Content-Disposition: form-data; name={_quoted(name)}"
    if file_name is not None:
        head += f"; filename={_quoted(file_name)}"
        media_type = media_type or BINARY
    if media_type:
        head += f"\r\nContent-Type: {media_type}"
    return f"{head}\r\n\r\n{text}"


def _quoted(name: str) -> str:
    return '"' + re.sub(r'["\\\r\n]', lambda match: percent(match[0]), name) + '"'
