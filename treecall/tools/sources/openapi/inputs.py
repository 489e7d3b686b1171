"""Turns an operation's parameters and body into one flat set of arguments."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from treecall.errors import SourceError
from treecall.tools.http.endpoint import (
    FORM,
    HTTP_TOKEN,
    MULTIPART,
    Body,
    Encoding,
    Location,
    Parameter,
    essence,
    is_json,
)
from treecall.tools.schema.argument_list import ArgumentList
from treecall.tools.schema.json_schema import READ_ONLY, Schema, alternatives, flatten, types_of
from treecall.tools.sources.openapi.references import References
from treecall.tools.sources.openapi.subtypes import Subtypes
from treecall.tools.sources.openapi.translation import Translator

Node = dict[str, Any]


class OperationInputs:
    def __init__(
        self,
        translator: Translator,
        subtypes: Subtypes,
        references: References,
        is_credential: Callable[[str, str, Node], bool],
    ) -> None:
        self.parameters: list[Parameter] = []
        self.body: Body | None = None
        self._translator = translator
        self._subtypes = subtypes
        self._references = references
        self._is_credential = is_credential
        self._arguments = ArgumentList()
        self._rules: Schema = {}

    @property
    def schema(self) -> Schema:
        return self._arguments.schema | self._rules

    def add_parameter(self, node: Node) -> None:
        name, location = node["name"], node["in"]
        if location not in get_args(Location):
            fix = "write `path`, `query`, `header` or `cookie`, in lower case"
            raise SourceError(f"the parameter `{name}` is in `{location}`, which is no location; {fix}")
        if self._is_credential(location, name, node):
            return
        if location == "header" and not HTTP_TOKEN.fullmatch(name):
            raise SourceError(f"`{name}` is not a valid name for a header")
        encoding = _encoding(node, "simple" if location in ("path", "header") else "form")
        described = node
        if "schema" not in node and node.get("content"):
            media_type, described = next(iter(node["content"].items()))
            described = self._references.resolved(described or {}, "a media type")
            encoding = replace(encoding, media_type=media_type)
        schema = self._translator.translate(described.get("schema", {"type": node.get("type", "string")}))
        required = location == "path" or node.get("required") in (True, "true")
        argument = self._arguments.claim(name, location, _described(schema, node), required)
        self.parameters.append(Parameter(argument, name, location, encoding))

    def add_body(self, node: Node, method: str) -> None:
        if not node.get("content"):
            return
        declared = min(node["content"], key=_preference)
        if not declared.isprintable():
            raise SourceError(f"{declared!r} is not a media type")
        media = self._references.resolved(node["content"][declared] or {}, "a media type")
        schema = self._translator.translate(self._subtypes.widened(media.get("schema")))
        flat = self._flat(schema)
        media_type = _concrete(declared, flat)
        is_form = essence(media_type) == FORM or essence(media_type).startswith("multipart/")
        body = Body(
            media_type,
            encodings=self._encodings(media, flat) if is_form else {},
            accepted=tuple(map(essence, node["content"])),
        )
        required = node.get("required") is True
        if not is_form and not is_json(media_type):
            schema = schema if types_of(flat) == ["string"] else {"type": "string"}
            schema = {"description": f"The body, as {essence(media_type)}.", "format": "binary"} | schema
        elif self._has_fixed_fields(flat):
            renamed = self._add_fields(flat, is_form, optional=node.get("required") is False)
            # Many documents forget `required`, and their servers then reject a request with no JSON at all.
            expected = method in ("POST", "PUT", "PATCH") and not flat.get("required")
            self.body = replace(body, renamed=renamed, send_empty=required or (expected and not is_form))
            return
        elif is_form and not types_of(flat):
            schema = schema | {"type": "object"}
        self.body = replace(
            body, argument=self._arguments.claim("body", "request", _described(schema, node), required)
        )

    def _flat(self, schema: Schema) -> Schema:
        """Flattens a schema, and drops the choice of a null body, which no caller needs."""
        flat = flatten(schema, self._translator.definitions)
        branches = [branch for branch in alternatives(flat) if branch != {"type": "null"}]
        if len(branches) != 1:
            return flat
        rest = {key: value for key, value in flat.items() if key not in ("anyOf", "oneOf")}
        return flatten({"allOf": [rest, *branches]}, self._translator.definitions)

    def _has_fixed_fields(self, flat: Schema) -> bool:
        """Says whether the body is an object whose fields are known, whichever of its alternatives holds."""
        if set(types_of(flat)) - {"null"} != {"object"} or "patternProperties" in flat:
            return False
        if not flat.get("properties") and flat.get("additionalProperties") is not False:
            return False
        return all(branch.keys() <= {"required", "description"} for branch in alternatives(flat))

    def _add_fields(self, flat: Schema, is_form: bool, *, optional: bool) -> dict[str, str]:
        required = flat.get("required", [])
        fields = flat.get("properties", {})
        fields = fields | {name: {} for name in required if name not in fields}
        # A field keeps its own name unless that is taken, so those that clash choose last.
        arguments = {
            name: self._arguments.claim(name, "body", fields[name], name in required and not optional)
            for name in sorted(fields, key=self._arguments.__contains__)
            if not self._is_credential("form" if is_form else "body", name, fields[name])
        }

        def needed(names: list[str]) -> list[str]:
            return [arguments[name] for name in names if name in arguments]

        if optional and required:
            self._rules["dependentRequired"] = dict.fromkeys(arguments.values(), needed(required))
        if not optional and (branches := alternatives(flat)):
            self._rules["anyOf"] = [{"required": needed(one.get("required", []))} for one in branches]
        self._rules["additionalProperties"] = flat.get("additionalProperties", False)
        if READ_ONLY in flat and self._rules["additionalProperties"] is not False:
            self._rules[READ_ONLY] = flat[READ_ONLY]
        return {argument: name for name, argument in arguments.items() if argument != name}

    def _encodings(self, media: Node, flat: Schema) -> dict[str, Encoding]:
        encodings: dict[str, Encoding] = {}
        for name, node in (media.get("encoding") or {}).items():
            if node.keys() & {"style", "explode", "allowReserved"}:
                encodings[name] = _encoding(node, "form")
            elif (media_type := node.get("contentType", "*").partition(",")[0].strip()).count("*") == 0:
                encodings[name] = Encoding(media_type=media_type)
        for name, field in flat.get("properties", {}).items():
            value = self._flat(field)
            value = self._flat(value.get("items", value))
            if value.get("format") == "binary" or "contentMediaType" in value:
                encodings[name] = replace(encodings.get(name, Encoding()), is_file=True)
        return encodings


def _encoding(node: Node, default_style: str) -> Encoding:
    style = node.get("style", default_style)
    explode = node.get("explode", style in ("form", "cookie")) is True
    return Encoding(style, explode, allow_reserved=node.get("allowReserved") is True)


def _described(schema: Schema, node: Node) -> Schema:
    description = node.get("description")
    return schema | {"description": description} if description and isinstance(description, str) else schema


def _preference(media_type: str) -> int:
    kind = essence(media_type)
    # A merge patch has the shape of the resource that documents give as its schema; a JSON Patch does not.
    ranks = [
        kind == "application/json",
        "merge-patch" in kind,
        is_json(kind),
        kind == FORM,
        kind == MULTIPART,
    ]
    return [*ranks, kind == "*/*", True].index(True)


def _concrete(media_type: str, flat: Schema) -> str:
    if "*" not in media_type:
        return media_type
    if media_type.startswith("text/"):
        return "text/plain"
    is_binary = (
        types_of(flat) == ["string"]
        or flat.get("format") == "binary"
        or not media_type.startswith(("*", "application/"))
    )
    return "application/octet-stream" if is_binary else "application/json"
