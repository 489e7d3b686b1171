"""Where each of a tool's arguments goes in an HTTP request. Importers write this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Location = Literal["path", "query", "header", "cookie", "querystring"]


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a value is written, in OpenAPI 3's terms."""

    style: str = "form"
    explode: bool = True
    allow_reserved: bool = False
    media_type: str | None = None
    """Set when the value is written whole in this type, whatever the style."""
    is_file: bool = False


@dataclass(frozen=True, slots=True)
class Parameter:
    argument: str
    name: str
    location: Location
    encoding: Encoding = Encoding()
    preset: str = ""
    """The part of the query, already escaped, that is sent when the argument is left out."""


@dataclass(frozen=True, slots=True)
class Body:
    media_type: str
    argument: str | None = None
    """The argument that holds the whole body. With None, each argument that is no parameter is a field."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """A field's name on the wire by its argument's name, where a clash made them differ."""
    encodings: Mapping[str, Encoding] = field(default_factory=dict)
    """For the fields of a form."""
    send_empty: bool = False
    """Whether an empty object is sent when no field is given."""
    accepted: tuple[str, ...] = ()
    """The media types in the document, such as `image/*`. A file is sent as its own, if that fits."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    server: str | None = None
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    accept: str = "application/json, */*;q=0.8"
    generated: Mapping[str, Any] = field(default_factory=dict)
    """For arguments that are left out: a `Generated`, or objects and lists with some in them."""
    reply_headers: tuple[str, ...] = ()
    """Those that the document declares, in lower case."""
    base64_outputs: tuple[str, ...] = ()
    """Dotted paths into a reply. `*` stands for any key."""


FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
HTTP_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
"""What the name of a header or a method may be."""


def essence(media_type: str) -> str:
    """A media type without its parameters."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    return essence(media_type).endswith(("/json", "+json"))
