"""Holds a small model to arguments that it has grounds for. Left free, it makes them up."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from treecall.models.dialects.dialect import Call, Transcript
from treecall.models.dialects.fit import HUMP, WORD
from treecall.tools import Tool, slim_schema

_MAX_CHOICES = 200
_ID = re.compile(r"(^|[_-])(id|ID)$|[a-z](Id|ID)$")
# Whole numbers, not the parts of a decimal, a date or a word.
_NUMBER = re.compile(r"(?<![^\W_])(?<!\d[.:-])\d{1,15}(?![^\W_]|[.:-]\d)")
_COUNT = re.compile(r"\b([a-z]{1,30}) \d{1,15}(?=[ -]([a-z]{3,}))")
_ENDING = re.compile(r"(?<=\w{3})(ation|ing|ed|es|e|s)$")
_QUANTITY = re.compile(r"(?<![^\W_])\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|half)\b")
_IMPLIED_NUMBER = re.compile(
    r"\d|teen\b|\b(?:zero|eleven|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million"
    r"|dozen|couple|pair|single|once|twice|double|first|second|third|quarter|fortnight|weekend|tonight|today"
    r"|tomorrow|yesterday|(?:an?|this|last|next|past) (?:minute|hour|day|night|week|month|year))"
)
_ENGLISH = re.compile(
    r"\b(?:the|of|and|is|are|for|with|what|which|who|how|where|when|my|this|that|you|from|please|about"
    r"|find|tell|give)\b"
)
_PLUMBING = re.compile(r"[_$]|[A-Z]\w*-[A-Z]")
_NEEDS_NO_SOURCE = frozenset(
    {"pag", "limit", "offset", "count", "siz", "skip", "top", "max", "result", "version", "quantity", "qty"}
    | {"lat", "latitud", "lon", "lng", "longitud"}
)
_SEARCH_TEXT = re.compile(r"q|query|search|term|keywords?|text")
_SWITCHING = frozenset({"includ", "with", "use", "show", "has", "enabl", "return", "apply", "only", "get"})
_CODE = re.compile(r"[A-Z]{1,5}|[a-z]{2,3}([_-][A-Za-z]{2})?|\d{4}-\d\d.*")
_NUMERIC = ("integer", "number")


class Grounds:
    """What a run has been told so far: by the user, and by the calls that worked."""

    def __init__(self, transcript: Transcript) -> None:
        self._said = " ".join(message.content for message in transcript.conversation).lower()
        self._words = _stems(self._said)
        observations = (text for step in transcript.steps for text in step.observations)
        self._found = "\n".join(text for text in observations if not text.startswith("HTTP "))
        self._is_english = _ENGLISH.search(self._said) is not None

    def without_idle_options(self, tool: Tool) -> dict[str, Any]:
        """A tool's schema less the optional arguments that the user has given no cause for.

        A small model fills them with junk. In a write, or where nothing is required, they may be the tool's
        whole point, so only those that look like plumbing go. So too if the task is in another script.
        """
        schema = slim_schema(tool)
        required = schema.get("required", ())
        foreign = not self._is_english and not self._said.isascii()
        lenient = tool.is_write or tool.built_in or not required or foreign
        fields = {
            name: field
            for name, field in schema["properties"].items()
            if name in required or (lenient and not _PLUMBING.match(name)) or self._has_cause(name, field)
        }
        return {**schema, "properties": fields}

    def lacks(self, schema: dict[str, Any], *, demanded: bool) -> str | None:
        """A number that the arguments require, when neither the user nor a result has given any."""
        for name in schema.get("required", ()):
            field = schema["properties"][name]
            if _is_id(name, field):
                if not self._ids(schema):
                    return "an id"
            elif _is_amount(name, field) and not demanded and not self._has_a_number():
                return f"a value for {name}"
        return None

    def narrowed(self, schema: dict[str, Any], *, write: bool) -> dict[str, Any]:
        """Integer ids are among those seen, and a read has to set the switches that the task names."""
        fields, ids = dict(schema["properties"]), self._ids(schema)
        for name, field in schema["properties"].items():
            if _is_id(name, field) and len(ids) <= _MAX_CHOICES:
                if ids:
                    fields[name] = {"type": "integer", "enum": ids}
                elif name not in schema.get("required", ()):
                    del fields[name]
        required = list(schema.get("required", ()))
        named = [name for name in fields if name not in required and self._names(name, fields[name])]
        return {**schema, "properties": fields} | (
            {"required": required + named} if named and not write else {}
        )

    def without_idle_reads(self, calls: Sequence[Call], tools: Sequence[Tool]) -> Sequence[Call]:
        """A turn less a read's copies, and the reads whose values all come from nowhere, unless all do."""
        reads = {tool.name for tool in tools if not tool.is_write and not tool.built_in}
        calls = list({str(one) if one.name in reads else at: one for at, one in enumerate(calls)}.values())
        known = _starts(f"{self._said} {self._found}")

        def is_idle(call: Call) -> bool:
            own = _starts(" ".join(map(str, call.arguments.values())))
            return call.name in reads and bool(own) and own.isdisjoint(known)

        # One more call of a tool that is wanted anyway may well be the next of a series.
        wanted = {call.name for call in calls if not is_idle(call)}
        return [call for call in calls if call.name in wanted] if wanted and self._is_english else calls

    def made_up(self, call: Call, tool: Tool) -> str | None:
        """A required text with no word of the user's in it. A code or a date may stand for such words."""
        known, fields = _starts(self._said), slim_schema(tool)["properties"]
        for name in tool.schema.get("required", ()) if self._is_english else ():
            value = call.arguments.get(name)
            if not isinstance(value, str) or "enum" in fields.get(name, {}) or _CODE.fullmatch(value):
                continue
            if (own := _starts(value)) and own.isdisjoint(known):
                return str(name)
        return None

    def _has_cause(self, name: str, field: dict[str, Any]) -> bool:
        if field.get("type") in _NUMERIC:
            return _QUANTITY.search(self._said) is not None
        # Any word of the task could be the value of a text, if the model is told what the text is for.
        is_text = field.get("type") != "boolean" and "enum" not in field
        if is_text and field.get("description") and not _PLUMBING.match(name):
            return True
        own = (_name_stems(name) - _SWITCHING) | _stems(str(field.get("enum", "")).lower())
        return not self._words.isdisjoint(own) or bool(_SEARCH_TEXT.fullmatch(name))

    def _names(self, name: str, field: dict[str, Any]) -> bool:
        own = _name_stems(name) - _SWITCHING
        return field.get("type") == "boolean" and bool(own) and own <= self._words

    def _has_a_number(self) -> bool:
        """In another language it may be spelt out, for all that these rules know."""
        given = (
            _QUANTITY.search(self._said)
            or _IMPLIED_NUMBER.search(self._said)
            or re.search(r"\d", self._found)
        )
        return bool(given) or not self._is_english

    def _ids(self, schema: dict[str, Any]) -> list[int]:
        """The 9 of "a stay of 9 days" is no id to a tool that takes `days`."""
        counted = {stem for name in _counts(schema) for stem in _stems(name.lower()) if WORD.fullmatch(name)}
        things = {stem for name in schema["properties"] if _ID.search(name) for stem in _name_stems(name)}

        def unless_it_counts(count: re.Match[str]) -> str:
            is_named = count[1] == "id" or _stems(count[1]) & things
            return count[1] if _stems(count[2]) & counted and not is_named else count[0]

        said = _COUNT.sub(unless_it_counts, self._said)
        return list(dict.fromkeys(map(int, _NUMBER.findall(f"{said}\n{self._found}"))))


def _is_amount(name: str, field: dict[str, Any]) -> bool:
    """A number that a model can neither choose nor know."""
    return (
        field.get("type") in _NUMERIC
        and "enum" not in field
        and _NEEDS_NO_SOURCE.isdisjoint(_name_stems(name))
    )


def _counts(schema: dict[str, Any]) -> Iterator[str]:
    fields = schema["properties"].items()
    return (name for name, field in fields if field.get("type") in _NUMERIC and not _ID.search(name))


def _is_id(name: str, field: dict[str, Any]) -> bool:
    return field.get("type") == "integer" and "enum" not in field and _ID.search(name) is not None


def _name_stems(name: str) -> set[str]:
    return _stems(HUMP.sub(" ", name).lower())


def _starts(text: str) -> set[str]:
    return {word[:3] for word in re.findall(r"[^\W\d_]{3,}|\d+", text.lower())}


def _stems(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in WORD.findall(text)}
