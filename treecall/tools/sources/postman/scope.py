"""Tracks what a request inherits from its collection and folders: variables, and where credentials go."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from treecall.errors import SourceError
from treecall.tools.auth.credentials import SECRET_NAME
from treecall.tools.http.generated import Generated
from treecall.tools.http.parameter_styles import as_text
from treecall.tools.schema.inference import described
from treecall.tools.schema.json_schema import Schema
from treecall.tools.sources.postman.dynamic_variables import NAMES as DYNAMIC

Node = dict[str, Any]

VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")
MAX_EXPANDED = 2**22
_MAX_NESTING = 20
_SECRET_HEADER = re.compile(r"token$|signature|^cookie$", re.IGNORECASE)
_AUTH_SECRETS = ("token", "value", "password", "accessToken")
# Collections that were generated from a schema have these in place of examples.
_TYPE_HINTS = {
    **dict.fromkeys(("<string>", "<dateTime>", "<date>", "<uuid>"), "string"),
    **dict.fromkeys(("<integer>", "<long>"), "integer"),
    **dict.fromkeys(("<number>", "<float>", "<double>"), "number"),
    "<boolean>": "boolean",
}


@dataclass(frozen=True, slots=True)
class Scope:
    configured: Mapping[str, str]
    """These are the source's variables, which win over the collection's."""
    credentials: frozenset[str]
    """These are the names, in lower case, of the headers and fields that carry a credential."""
    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: frozenset[str] = frozenset()
    """These variables are never filled in from the collection."""

    def within(self, node: Node) -> Self:
        values, secrets, credentials = dict(self.values), set(self.secrets), set(self.credentials)
        for entry in entries(node.get("variable")):
            if not entry.get("disabled") and entry["value"]:
                values[entry["key"]] = entry["value"]
            if entry.get("type") == "secret":
                secrets.add(entry["key"])
        auth = node.get("auth") or {}
        settings = auth.get(auth.get("type")) or {}
        if isinstance(settings, list):
            settings = {entry["key"]: entry["value"] for entry in entries(settings)}
        secrets.update(name for key in _AUTH_SECRETS for name in VARIABLE.findall(str(settings.get(key))))
        if auth.get("type") == "apikey":
            credentials.add(str(settings.get("key")).lower())
        return replace(self, values=values, secrets=frozenset(secrets), credentials=frozenset(credentials))

    def is_secret(self, variable: str) -> bool:
        return variable not in DYNAMIC and (variable in self.secrets or bool(SECRET_NAME.search(variable)))

    def is_credential(self, name: str, text: str = "", *, header: bool = False) -> bool:
        if VARIABLE.fullmatch(text) and text[2:-2] in DYNAMIC and name.lower() not in self.credentials:
            return False
        return (
            name.lower() in self.credentials
            or bool(SECRET_NAME.search(name) or (header and _SECRET_HEADER.search(name)))
            or any(map(self.is_secret, VARIABLE.findall(self.filled(text))))
        )

    def filled(self, text: str) -> str:
        """Replaces each variable in a text that has a value and is no secret."""
        for _ in range(_MAX_NESTING):
            pieces = VARIABLE.split(text)
            pieces[1::2] = map(self._value, pieces[1::2])
            if sum(map(len, pieces)) > MAX_EXPANDED:
                raise SourceError(f"its variables expand past the limit of {MAX_EXPANDED:,} characters")
            if (expanded := "".join(pieces)) == text:
                return text
            text = expanded
        raise SourceError("its variables refer to each other in a circle; set one in `variables`")

    def generated(self, name: str, text: str) -> Generated | None:
        """Gives a text as a `Generated` if dynamic variables are all that it still lacks, or else None."""
        lacking = VARIABLE.findall(filled := self.filled(text))
        is_complete = lacking and DYNAMIC.issuperset(lacking) and not self.is_credential(name, text)
        return Generated(filled) if is_complete else None

    def argument(self, name: str, text: str, description: str = "") -> tuple[Schema, bool]:
        """Gives the schema of a value, and whether it is required. Plain text is only an example."""
        if self.is_credential(name, text):
            return described({"type": "string"}, description), bool(VARIABLE.search(text))
        if self.generated(name, text):
            return optional({"type": "string"}, description), False
        if not VARIABLE.search(text):
            example = None if text in _TYPE_HINTS else text
            return described({"type": _TYPE_HINTS.get(text, "string")}, description, example), False
        if VARIABLE.search(text := self.filled(text)):
            form = None if VARIABLE.fullmatch(text) else VARIABLE.sub(r"<\1>", text)
            return described({"type": "string"}, description, form), True
        return {"type": "string", "const": text}, True

    def _value(self, name: str) -> str:
        unfilled = f"{{{{{name}}}}}"
        if self.is_secret(name):
            return unfilled
        return self.configured.get(name, self.values.get(name, unfilled))


def optional(schema: Schema, description: str = "") -> Schema:
    """Describes an argument whose value is generated if it is left out."""
    return schema | {"description": f"Generated if left out. {description}".strip()}


def entries(listed: Any) -> list[Node]:
    """Gives the named entries of a list of variables, headers or fields, with `key` and `value` as text."""
    return [
        entry | {"key": str(key), "value": "" if entry.get("value") is None else as_text(entry["value"])}
        for entry in listed or ()
        if (key := entry.get("key") or entry.get("id"))
    ]


def description_of(node: Node) -> str:
    description = node.get("description")
    text = description.get("content") if isinstance(description, dict) else description
    return text.strip() if isinstance(text, str) else ""
