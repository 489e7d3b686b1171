"""Describes where each of a tool's arguments goes in an HTTP request. The importers fill this in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Location = Literal["path", "query", "header", "cookie", "querystring"]


@dataclass(frozen=True, slots=True)
class Encoding:
    """An encoding says how a value is written, in OpenAPI 3's terms."""

    style: str = "form"
    explode: bool = True
    allow_reserved: bool = False
    media_type: str | None = None
    """If this is set, the value is written whole in this type, whatever the style."""
    is_file: bool = False


@dataclass(frozen=True, slots=True)
class Parameter:
    argument: str
    name: str
    location: Location
    encoding: Encoding = Encoding()
    preset: str = ""
    """This part of the query, which is already escaped, is sent when the argument is left out."""


@dataclass(frozen=True, slots=True)
class Body:
    media_type: str
    argument: str | None = None
    """This argument holds the whole body. If it is None, each argument that is no parameter is a field."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """This maps an argument's name to its field's name on the wire, where a clash made them differ."""
    encodings: Mapping[str, Encoding] = field(default_factory=dict)
    """These say how the fields of a form are written."""
    send_empty: bool = False
    """If this is set, an empty object is sent when no field is given."""
    accepted: tuple[str, ...] = ()
    """These are the document's media types, such as `image/*`.

    A file is sent as its own type, if that fits.
    """


@dataclass(frozen=True, slots=True)
class Endpoint:
    server: str | None = None
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    accept: str = "application/json, */*;q=0.8"
    generated: Mapping[str, Any] = field(default_factory=dict)
    """These fill the arguments that are left out. Each is a `Generated`, or an object or list with some."""
    reply_headers: tuple[str, ...] = ()
    """These are the reply headers that the document declares, in lower case."""
    base64_outputs: tuple[str, ...] = ()
    """These dotted paths lead to the fields of a reply that hold base64. `*` stands for any key."""


FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
HTTP_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
"""The name of a header or a method has to match this."""


def essence(media_type: str) -> str:
    """Gives a media type without its parameters."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    return essence(media_type).endswith(("/json", "+json"))
