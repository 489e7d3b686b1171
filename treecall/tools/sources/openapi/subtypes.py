"""Widens a request body's schema by the subtypes that only its `discriminator` leads to."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from treecall.errors import SourceError
from treecall.tools.sources.openapi.references import References
from treecall.tools.sources.openapi.translation import Translator

Node = dict[str, Any]


class Subtypes:
    def __init__(self, references: References, translator: Translator) -> None:
        self._references = references
        self._translator = translator
        self._folder = "#/definitions" if "swagger" in references.root else "#/components/schemas"

    def widened(self, body: Any) -> Any:
        """Gives a schema that has the subtypes' fields too. They are all optional."""
        parts = list(self._translator.parts(body))
        base = next((part for part in parts if part.get("discriminator")), None)
        if base is None:
            return body
        for keyword in ("oneOf", "anyOf"):
            if isinstance(base.get(keyword), list):
                return self._with_branches(body, base, keyword)
        own = next(
            part for part in parts if part is base or "properties" in part or part.get("allOf", [])[1:]
        )
        values = self._values(base, own)
        if not values:
            return body
        selector = base["discriminator"]
        selector = selector.get("propertyName") if isinstance(selector, dict) else selector
        known = {name for name, _ in self._translator.fields(body)}
        found = defaultdict[str, dict[str, Any]](dict)
        for value, reference in values.items():
            for name, field in self._translator.fields({"$ref": reference}):
                if name not in known:
                    found[name].setdefault(value, field)
        fields = {name: _one_field(by_value, str(selector)) for name, by_value in found.items()}
        if isinstance(selector, str):
            fields[selector] = {"description": f"The subtype: {', '.join(values)}."}
        return {"allOf": [body, {"properties": fields}]}

    def _with_branches(self, body: Any, base: Node, keyword: str) -> Any:
        listed = [one.get("$ref") for one in base[keyword] if isinstance(one, dict)]
        more = [{"$ref": one} for one in dict.fromkeys(self._mapping(base).values()) if one not in listed]
        if not more or any(
            base is part for one in listed[:1] for part in self._translator.parts({"$ref": one})
        ):
            return body
        return {"anyOf": [body, base | {keyword: more}]}

    def _values(self, base: Node, own: Node) -> dict[str, str]:
        """Gives the subtypes' references by the values that select them. A schema's name is such a value."""
        mapped = self._mapping(base)
        heirs = self._heirs.get(id(own), [])
        values = {value: one for value, one in mapped.items() if own is base or one in heirs}
        return values | {one.rpartition("/")[2]: one for one in heirs if one not in mapped.values()}

    def _mapping(self, base: Node) -> dict[str, str]:
        discriminator, found = base["discriminator"], {}
        mapping = discriminator.get("mapping") if isinstance(discriminator, dict) else None
        for value, target in mapping.items() if isinstance(mapping, dict) else ():
            reference = str(target) if "#" in str(target) else f"{self._folder}/{target}"
            with suppress(SourceError):
                self._references.target(reference)
                found[str(value)] = reference
        return found

    @cached_property
    def _heirs(self) -> dict[int, list[str]]:
        """Gives the references of the named schemas that extend a schema, by that schema's identity."""
        heirs = defaultdict[int, list[str]](list)
        for reference in self._named():
            with suppress(SourceError):
                for part in list(self._translator.parts(self._references.target(reference)))[1:]:
                    heirs[id(part)].append(reference)
        return heirs

    def _named(self) -> Iterator[str]:
        with suppress(SourceError):
            schemas = self._references.target(self._folder)
            yield from (f"{self._folder}/{name}" for name in (schemas if isinstance(schemas, dict) else ()))


def _one_field(by_value: dict[str, Any], selector: str) -> Any:
    """Joins what several subtypes say of a field with one name."""
    forms: list[Any] = []
    for form in by_value.values():
        if form not in forms:
            forms.append(form)
    field = forms[0] if len(forms) == 1 and isinstance(forms[0], dict) else {"anyOf": forms}
    note = f"Only if {selector} is {' or '.join(by_value)}. {field.get('description', '')}"
    return field | {"description": note.strip()}
