"""Seeded arguments for a tool's full schema, with patterns, lengths, bounds and formats honoured.

hypothesis-jsonschema does not take recursive schemas, which most large documents have.
"""

import math
import re
import string
from contextlib import suppress

from rstr.xeger import Xeger

from treecall.tools.schema.json_schema import alternatives, choices, flatten, types_of

FORMATS = {
    "date-time": "2024-03-01T12:30:00Z",
    "date": "2024-03-01",
    "time": "12:30:00Z",
    "duration": "P1D",
    "uuid": "0b9c2f0e-5d3a-4c57-9a53-1f2e3d4c5b6a",
    "email": "ada@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    **dict.fromkeys(("uri", "url", "uri-reference"), "https://example.com/a?b=c"),
    **dict.fromkeys(("byte", "base64"), "aGVsbG8="),
}
# Text has the characters that a careless encoder gets wrong.
ALPHABET = string.ascii_letters + string.digits + " &=+é"
OPTIONAL_SHARE = (0.5, 0.3, 0.15)
"""Of the optional fields, at each depth."""
MAX_DEPTH = 24


class Generator:
    def __init__(self, schema, random):
        self._schema = schema
        self._definitions = schema.get("$defs", {})
        self._random = random
        self._patterns = Xeger(random)

    def arguments(self):
        return self._value(self._schema, 0)

    def _value(self, schema, depth):
        if depth > MAX_DEPTH:
            return None
        flat = flatten(schema, self._definitions)
        for _ in range(MAX_DEPTH):
            if not (branches := alternatives(flat)):
                break
            shared = {key: value for key, value in flat.items() if key not in ("anyOf", "oneOf")}
            branch = self._random.choice([one for one in branches if one != {"type": "null"}] or branches)
            flat = flatten({"allOf": [branch, shared]}, self._definitions)
        if values := choices(flat) or flat.get("examples"):
            return self._random.choice([one for one in values if one is not None] or values)
        kinds = types_of(flat) or ["object" if "required" in flat else "string"]
        match self._random.choice([kind for kind in kinds if kind != "null"] or kinds):
            case "object":
                return self._object(flat, depth)
            case "array":
                return self._array(flat, depth)
            case "string":
                return self._string(flat)
            case "integer" | "number" as kind:
                return self._number(flat, kind)
            case "boolean":
                return self._random.random() < 0.5
        return None

    def _object(self, flat, depth):
        fields, other = flat.get("properties", {}), flat.get("additionalProperties", {})
        share = OPTIONAL_SHARE[depth] if depth < len(OPTIONAL_SHARE) else 0
        names = [*flat.get("required", ()), *(name for name in fields if self._random.random() < share)]
        names += [other for name in names for other in flat.get("dependentRequired", {}).get(name, ())]
        chosen = dict.fromkeys(names)
        spare = list(fields) or (["key", "other"] if other is not False else [])
        for name in spare:
            if len(chosen) < flat.get("minProperties", 1 if 0 < depth < len(OPTIONAL_SHARE) else 0):
                chosen[name] = None
        kept = list(chosen)[: flat.get("maxProperties")]
        return {name: self._value(fields.get(name, other), depth + 1) for name in kept}

    def _array(self, flat, depth):
        wanted = self._random.randint(1, 2) if depth < 6 and not flat.get("uniqueItems") else int(depth < 6)
        count = min(max(wanted, flat.get("minItems", 0)), flat.get("maxItems", math.inf))
        schemas = [*flat.get("prefixItems", ()), *[flat.get("items", {})] * count][:count]
        return [self._value(schema, depth + 1) for schema in schemas]

    def _string(self, flat):
        shortest, longest = flat.get("minLength", 0), flat.get("maxLength", math.inf)
        if "pattern" in flat:
            with suppress(re.error, KeyError, ValueError):
                for _ in range(200):
                    text = self._patterns.xeger(flat["pattern"])
                    if max(shortest, 1) <= len(text) <= longest and text.isprintable():
                        return text
        if flat.get("format") in FORMATS:
            return FORMATS[flat["format"]]
        length = min(max(self._random.randint(3, 10), shortest), longest)
        inner = "".join(self._random.choices(ALPHABET, k=length))
        return f"a{inner[2:]}z"[:length]

    def _number(self, flat, kind):
        step = flat.get("multipleOf", 1 if kind == "integer" else 0.25)
        lows = [flat.get("minimum"), flat["exclusiveMinimum"] + step if "exclusiveMinimum" in flat else None]
        highs = [flat.get("maximum"), flat["exclusiveMaximum"] - step if "exclusiveMaximum" in flat else None]
        low = max((one for one in lows if one is not None), default=-math.inf)
        high = min((one for one in highs if one is not None), default=math.inf)
        value = min(max(self._random.randint(1, 99) * step, low), high)
        return int(value) if kind == "integer" else value
