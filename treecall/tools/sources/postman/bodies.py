"""Turns a Postman request's example body into arguments."""

import json
import re
from contextlib import suppress
from typing import Any

from treecall.errors import SourceError
from treecall.tools.auth.credentials import SECRET_NAME
from treecall.tools.http.endpoint import FORM, MULTIPART, Body, Encoding, is_json
from treecall.tools.http.generated import Generated
from treecall.tools.schema.inference import described
from treecall.tools.schema.json_schema import Schema, type_of
from treecall.tools.sources.postman.arguments import Arguments
from treecall.tools.sources.postman.scope import VARIABLE, Node, Scope, description_of, entries, optional

_JSON = "application/json"
_LANGUAGES = {"json": _JSON, "xml": "application/xml", "html": "text/html", "javascript": "text/javascript"}
# Strings come first, so that nothing inside one is taken for a comment, a variable or a comma.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT_OR_VARIABLE = re.compile(
    rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|(\{{\{{[^{{}}\"]+\}}\}})", re.DOTALL
)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])", re.DOTALL)
_UNQUOTED = "\0"


def read_body(node: Node, media_type: str, scope: Scope, arguments: Arguments) -> Body | None:
    mode = node.get("mode")
    if node.get("disabled") or not mode or not node.get(mode):
        return None
    if mode in ("urlencoded", "formdata"):
        return _form(entries(node[mode]), FORM if mode == "urlencoded" else MULTIPART, scope, arguments)
    if mode == "graphql":
        return _graphql(node[mode], scope, arguments)
    if mode == "file":
        return _whole(media_type or "application/octet-stream", {"type": "string"}, arguments)
    if mode != "raw":
        raise SourceError(f"its body has the unknown mode `{mode}`")
    language = ((node.get("options") or {}).get("raw") or {}).get("language")
    return _raw(node[mode], media_type or _LANGUAGES.get(language or "", ""), scope, arguments)


def only_queries(node: Node, scope: Scope) -> bool:
    """Says whether the body is a fixed GraphQL document that changes nothing."""
    if node.get("mode") != "graphql" or node.get("disabled"):
        return False
    query = scope.filled((node.get("graphql") or {}).get("query") or "")
    is_fixed = not VARIABLE.search(query) or bool(scope.generated("query", query))
    return bool(query) and is_fixed and not re.search(r"\bmutation\b", query)


def _raw(text: str, media_type: str, scope: Scope, arguments: Arguments) -> Body | None:
    if not text.strip():
        return None
    if is_json(media_type) or not media_type:
        try:
            example = parse_example(text)
        except ValueError:
            if media_type:
                return _whole(media_type, {"description": "The body, as JSON."}, arguments)
        else:
            schema, generated = _inferred("", example, scope)[0], _generated_in("", example, scope)
            if not schema.get("properties"):
                return _whole(media_type or _JSON, schema, arguments, generated)
            for name, field in schema["properties"].items():
                if name.lower() not in scope.credentials:
                    arguments.add_field(name, field, name in schema.get("required", ()))
                    arguments.generate(name, None, (generated or {}).get(name))
            return Body(media_type or _JSON, renamed=arguments.renamed, send_empty=True)
    media_type = media_type or "text/plain"
    schema = {"type": "string", "description": f"The body, as {media_type}."}
    # The text would be stored with each request, and there is no telling which part of it is the secret.
    if (generated := scope.generated("body", text)) and not SECRET_NAME.search(VARIABLE.sub("", text)):
        return _whole(media_type, optional(schema, schema["description"]), arguments, generated)
    return _whole(media_type, schema, arguments)


def _whole(media_type: str, schema: Schema, arguments: Arguments, generated: Any = None) -> Body:
    is_required = not generated or "required" in schema.get("items", ())
    argument = arguments.claim("body", "request", schema, is_required)
    arguments.generate(argument, None, generated)
    return Body(media_type, argument=argument)


def _form(fields: list[Node], media_type: str, scope: Scope, arguments: Arguments) -> Body:
    encodings: dict[str, Encoding] = {}
    enabled = [field["key"] for field in fields if not field.get("disabled")]
    # Of the entries with one name, an enabled one speaks for them all.
    for key, field in {
        one["key"]: one for one in sorted(fields, key=lambda one: not one.get("disabled"))
    }.items():
        if (name := scope.filled(key)).lower() in scope.credentials:
            continue
        schema, required = scope.argument(name, field["value"], description_of(field))
        texts = [one["value"] for one in fields if one["key"] == key and not one.get("disabled")]
        generated = _generated_in(name, texts[0] if len(texts) == 1 else texts, scope)
        if not texts and scope.generated(name, field["value"]):
            schema = described({"type": "string"}, description_of(field))
        if field.get("type") == "file":
            schema = {"type": "string", "description": description_of(field) or "The file's content."}
            encodings[name] = Encoding(is_file=True)
        if enabled.count(key) > 1:
            schema = {"type": "array", "items": {"type": "string"}}
        arguments.add_field(name, schema, required and key in enabled)
        arguments.generate(name, None, generated)
    return Body(media_type, renamed=arguments.renamed, encodings=encodings)


def _graphql(node: Node, scope: Scope, arguments: Arguments) -> Body:
    query = scope.filled(node.get("query") or "")
    if not query.strip():
        raise SourceError("its GraphQL query is empty")
    if generated := scope.generated("query", query):
        if "query" in arguments:
            raise SourceError("its GraphQL query has a dynamic variable, and its URL a `query`; remove one")
        arguments.generate("query", None, generated)
    elif unset := VARIABLE.search(query):
        raise SourceError(f"its GraphQL query holds `{unset[0]}`; set that in `variables`")
    else:
        arguments.add_field("query", {"type": "string", "const": query}, True)
    example = node.get("variables") or {}
    try:
        example = parse_example(example) if isinstance(example, str) else example
    except ValueError:
        example = {}
    if example or "$" in VARIABLE.sub("", query):
        arguments.add_field("variables", *_inferred("variables", example, scope))
        arguments.generate("variables", None, _generated_in("variables", example, scope))
    return Body(_JSON, renamed=arguments.renamed)


def parse_example(text: str) -> Any:
    """Parses JSON as people type it into Postman: with comments, last commas and variables outside quotes."""
    text = _COMMENT_OR_VARIABLE.sub(lambda m: json.dumps(_UNQUOTED + m[2]) if m[2] else m[1] or " ", text)
    return json.loads(_LAST_COMMA.sub(lambda match: match[1] or "", text), strict=False)


def _inferred(name: str, example: Any, scope: Scope) -> tuple[Schema, bool]:
    """Gives a schema that the example fits, and whether the value is required because it holds a variable."""
    if isinstance(example, dict):
        fields = {key: _inferred(key, value, scope) for key, value in example.items()}
        required = [key for key, (_, is_required) in fields.items() if is_required]
        schema: Schema = {"type": "object", "properties": {key: field for key, (field, _) in fields.items()}}
        return schema | ({"required": required} if required else {}), bool(required)
    if isinstance(example, list):
        if len(set(map(type_of, example))) != 1:
            return {"type": "array"}, False
        item = example[0]
        if isinstance(item, dict):
            item = {key: value for one in example for key, value in one.items()}
        items, is_required = _inferred(name, item, scope)
        if len(example) > 1:
            items = _loosened(items)
        return {"type": "array", "items": items}, is_required
    if not isinstance(example, str):
        # An example of 10 does not rule out 10.5.
        kind = "number" if type_of(example) == "integer" else type_of(example)
        shown = None if scope.is_credential(name) else example
        return {} if example is None else described({"type": kind}, "", shown), False
    if not example.startswith(_UNQUOTED):
        return scope.argument(name, example)
    if scope.generated(name, example[1:]):
        return optional({}), False
    with suppress(ValueError):
        value = json.loads(scope.filled(example[1:]))
        if not scope.is_credential(name):
            return {"type": type_of(value), "const": value}, True
    return {}, True


def _generated_in(name: str, example: Any, scope: Scope) -> Any:
    """Gives the example with only its generated values, or None if it has none."""
    if isinstance(example, dict):
        fields = {key: _generated_in(key, value, scope) for key, value in example.items()}
        return {key: field for key, field in fields.items() if field} or None
    if isinstance(example, list):
        items = [_generated_in(name, item, scope) for item in example]
        return items if any(items) else None
    if isinstance(example, str) and (found := scope.generated(name, example.removeprefix(_UNQUOTED))):
        return Generated(found.text, example.startswith(_UNQUOTED) and bool(VARIABLE.fullmatch(found.text)))
    return None


def _loosened(schema: Schema) -> Schema:
    """Drops `const` and `required` from an item's schema, since one item is no rule for the others."""
    loose = {key: value for key, value in schema.items() if key not in ("const", "required")}
    if "properties" in loose:
        loose["properties"] = {name: _loosened(field) for name, field in loose["properties"].items()}
    return loose
