"""Compares JSON Schemas, field by field."""

import math
from dataclasses import dataclass, field

_LOWER = "minimum", "exclusiveMinimum", "minLength", "minItems"
_UPPER = "maximum", "exclusiveMaximum", "maxLength", "maxItems"
_ANY = "any"


@dataclass
class Field:
    parent: str | None
    required: bool = False
    forms: list = field(default_factory=list)
    """The schemas of which a value has to fit one."""

    @property
    def types(self):
        return {form.get("type", _ANY) for form in self.forms}


def fields_of(schema, document):
    """By path, such as `.nodes[].calls[].name`. A `*` stands for a mapping's keys."""
    fields = {}

    def visit(schema, path, parent, required, within):
        found = fields.setdefault(path, Field(parent, required))
        found.required &= required
        if reference := schema.get("$ref"):
            target = document
            for step in reference.split("/")[1:]:
                target = target[step]
            if reference not in within:
                visit(target, path, parent, required, {*within, reference})
        elif choices := schema.get("anyOf") or schema.get("oneOf"):
            for choice in choices:
                visit(choice, path, parent, required, within)
        else:
            found.forms.append(schema)
            for name, inner in schema.get("properties", {}).items():
                visit(inner, f"{path}.{name}", path, name in schema.get("required", ()), within)
            for keyword, step in ("items", "[]"), ("additionalProperties", ".*"):
                if isinstance(inner := schema.get(keyword), dict):
                    visit(inner, path + step, path, False, within)

    visit(schema, "", None, False, set())
    return fields


def input_breaks(then, now):
    """How something that was accepted might now be refused."""
    yield from _gone(then, now)
    for path, new in now.items():
        old = then.get(path)
        was_object = new.parent in then and then[new.parent].types & {"object", _ANY}
        if new.required and was_object and not (old and old.required):
            yield f"{path} is now required"
        for form in old.forms if old else ():
            if not any(_accepts(one, form) for one in new.forms):
                yield f"{path} no longer takes every {_described(form)}"


def output_breaks(then, now):
    """How a reader might now miss what it relied on. New values of an enumeration are additions."""
    yield from _gone(then, now)
    for path in then.keys() & now.keys():
        old, new = then[path], now[path]
        if old.required and not new.required:
            yield f"{path} may now be left out"
        known = old.types | ({"integer"} if "number" in old.types else set())
        if _ANY not in known and (others := new.types - known):
            yield f"{path} may now be {' or '.join(sorted(others))}"
        if all(_values(form) or form.get("type") == "null" for form in new.forms):
            before, after = ({value for form in one.forms for value in _values(form)} for one in (old, new))
            yield from (f"{path} is never {value!r} now" for value in before - after)


def _gone(then, now):
    for path, old in then.items():
        if path not in now and (old.parent is None or old.parent in now):
            yield f"{path} is gone"


def _values(form):
    return form.get("enum", [form["const"]] if "const" in form else [])


def _accepts(new, old):
    kinds = old.get("type", _ANY), new.get("type", _ANY)
    return (
        (kinds[1] in (kinds[0], _ANY) or kinds == ("integer", "number"))
        and (not _values(new) or (_values(old) and set(_values(old)) <= set(_values(new))))
        and all(new[key] <= _bound(old, key, -math.inf) for key in _LOWER if key in new)
        and all(new[key] >= _bound(old, key, math.inf) for key in _UPPER if key in new)
        and (new.get("additionalProperties") is not False or old.get("additionalProperties") is False)
    )


def _bound(form, key, none):
    """An inclusive bound takes all that the exclusive one did."""
    return form.get(key, form.get(f"exclusive{key.capitalize()}", none))


def _described(form):
    limits = ", ".join(f"{key} {form[key]}" for key in ("enum", "const", *_LOWER, *_UPPER) if key in form)
    return form.get("type", "value") + (f" ({limits})" if limits else "")
