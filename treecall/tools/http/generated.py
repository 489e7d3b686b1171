"""Handles values that are made anew for each sending, such as an id or the time.

Equal calls must give equal requests, so a request holds a mark in the place of such a value, and lists its
marks. The source's transport replaces them as the request leaves.
"""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

from treecall.tools.http.endpoint import FORM, essence, is_json
from treecall.tools.http.messages import Request
from treecall.tools.http.parameter_styles import as_json, percent

_NAME = re.compile(r"\{\{(\$\w+)")
_UNQUOTED = " unquoted"


@dataclass(frozen=True, slots=True)
class Generated:
    text: str
    """The text has a `{{$name}}` for each value to generate."""
    is_unquoted: bool = False
    """In JSON the value stands outside quotes, as a number does."""


def with_generated(
    templates: Mapping[str, Any], arguments: Mapping[str, Any]
) -> tuple[Mapping[str, Any], tuple[str, ...]]:
    """Gives the arguments with marks in the places that were left out, and those marks."""
    if not templates:
        return arguments, ()
    given, marks = as_json(dict(arguments)), set()
    # What a caller wrote must never pass for a mark, and no text can contain its own digest.
    may_imitate = "$" in given or "file_" in given  # A file's bytes join the request before it is filled.
    tag = f" {hashlib.sha256(given.encode()).hexdigest()[:32]}" if may_imitate else ""

    def marked(template: Generated) -> str:
        def mark(match: re.Match[str]) -> str:
            marks.add(text := f"{match[0][:-2]}{tag}{_UNQUOTED * template.is_unquoted}}}}}")
            return text

        return re.sub(_NAME.pattern + r"\}\}", mark, template.text)

    def made(template: Any) -> Any:
        if isinstance(template, list):
            return [made(item) for item in template if item]
        return merged(template, {}) if isinstance(template, Mapping) else marked(template)

    def merged(template: Any, value: Any) -> Any:
        if isinstance(template, Mapping) and isinstance(value, Mapping):
            inner = {
                key: merged(one, value[key]) if key in value else made(one) for key, one in template.items()
            }
            return {**value, **inner}
        if isinstance(template, list) and isinstance(value, list):
            return [merged(template[min(at, len(template) - 1)], item) for at, item in enumerate(value)]
        return value

    return merged(templates, arguments), tuple(sorted(marks))


def filled(request: Request, generate: Callable[[str], str]) -> Request:
    """Gives the request with a new value for every occurrence of a mark, escaped as its place needs."""

    def fill(text: str, written: Callable[[str], str], escaped: Callable[[str], str]) -> str:
        names = {written(mark): _NAME.findall(mark)[0] for mark in request.generated}
        return re.sub("|".join(map(re.escape, names)), lambda found: escaped(generate(names[found[0]])), text)

    body, media_type = request.body, essence(request.headers.get("Content-Type", ""))
    if body and media_type == FORM:
        body = fill(body, percent, percent)
    elif body and is_json(media_type):
        body = fill(body, lambda mark: f'"{mark}"' if _UNQUOTED in mark else mark, lambda v: as_json(v)[1:-1])
    elif body:
        body = fill(body, str, escape if media_type.endswith(("xml", "html")) else str)
    headers = {
        name: fill(value, str, lambda v: " ".join(v.split())) for name, value in request.headers.items()
    }
    url = fill(request.url, percent, percent)
    return request.model_copy(update={"url": url, "headers": headers, "body": body, "generated": ()})
