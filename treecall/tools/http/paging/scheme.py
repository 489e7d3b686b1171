"""Which of a tool's arguments choose a page, by the names that APIs conventionally give them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from treecall.tools.schema.json_schema import Schema, alternatives, flatten, types_of
from treecall.tools.tool import Tool, per_tool

_SIZE = re.compile(
    r"(page)?(limit|size)|(items|results|rows|records)?perpage|max(results|items|records|pagesize)"
    r"|count|top|take|rows"
)
_OFFSET = re.compile(r"(page)?offset|skip|start(at|index)|firstresult")
_OFFSET_BESIDE_A_SIZE = re.compile(r"start|from")
_PAGE = re.compile(r"(current)?page(number|num|no|index)?")
_CURSOR = re.compile(
    r"(next|start|page|after)?(cursor|marker)|(next|page|nextpage|continuation|pagination|skip)token"
    r"|continue|continuation|bookmark|(page)?after|next|page|offset"
)
_LAST_ID = re.compile(r"start(ing)?after|(after|since|last)id|after")
_BACKWARDS = re.compile(r"endingbefore|before(id|cursor)?|pagebefore")
_GROUP = re.compile(r"page|paging|pagination")
_TIME = re.compile(r"date|time|iso ?8601", re.IGNORECASE)


def plain_name(name: str) -> str:
    """`page[size]`, `page_size` and `PageSize` are one name."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


@dataclass(frozen=True, slots=True)
class Argument:
    path: tuple[str, ...]
    schema: Schema

    def __str__(self) -> str:
        return ".".join(self.path)

    def value_in(self, arguments: Mapping[str, Any]) -> Any:
        value: Any = arguments
        for key in self.path:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def set_in(self, arguments: Mapping[str, Any], value: object) -> dict[str, Any]:
        key, *rest = self.path
        if rest:
            group = arguments.get(key)
            value = Argument(tuple(rest), self.schema).set_in(group if isinstance(group, dict) else {}, value)
        return {**arguments, key: value}

    def number(self, keyword: str) -> int | None:
        """Such as its `default` or its `maximum`."""
        return int(text) if (text := str(self.schema.get(keyword))).isdecimal() else None


@dataclass(frozen=True, slots=True)
class Paging:
    """A tool may have several ways to page. Its replies show which one works."""

    size: Argument | None = None
    offset: Argument | None = None
    page: Argument | None = None
    cursor: Argument | None = None
    last_id: Argument | None = None
    backwards: Argument | None = None
    rows: str | None = None
    """The dotted path of the rows in a reply, if the source says."""
    next: str | None = None
    """The dotted path of the next cursor or URL, if the source says."""

    @property
    def positions(self) -> list[Argument]:
        return [one for one in (self.offset, self.page, self.cursor, self.last_id) if one]

    @property
    def arguments(self) -> set[str]:
        """The ones that a program need not know of."""
        found = (*self.positions, self.size, self.backwards) if self.positions else ()
        return {one.path[0] for one in found if one}

    def is_one_page(self, arguments: Mapping[str, Any]) -> bool:
        return any(one and one.value_in(arguments) is not None for one in (*self.positions, self.backwards))


@per_tool
def paging_of(tool: Tool) -> Paging | None:
    """None if the tool is never paged. Without any such argument, a reply may still link to its next page."""
    override = tool.paging
    if tool.is_write or tool.built_in or (override and override.style == "none"):
        return None
    found = list(_arguments(tool))

    def named(pattern: re.Pattern[str], *kinds: str) -> Argument | None:
        fitting = (one for one in found if pattern.fullmatch(plain_name("".join(one.path))))
        nested = (one for one in found if one.path[1:] and pattern.fullmatch(plain_name(one.path[1])))
        return next((one for one in (*fitting, *nested) if _is_a(one.schema, kinds)), None)

    size = named(_SIZE, "integer", "number", "string")
    if override:
        by_path = {str(one): one for one in found}

        def given(name: str) -> Argument:
            return by_path.get(name) or Argument(tuple(name.split(".")), {})

        position: dict[str, Any] = {override.style: given(override.argument)} if override.argument else {}
        size = given(override.size) if override.size else size
        return Paging(size, rows=override.rows, next=override.next, **position)
    offset = named(_OFFSET, "integer", "number", "string")
    page = named(_PAGE, "integer", "number", "string")
    if not offset and not page and size and (vague := named(_OFFSET_BESIDE_A_SIZE, "integer")):
        offset = None if _TIME.search(vague.schema.get("description", "")) else vague
    return Paging(
        size,
        offset,
        page,
        named(_CURSOR, "string"),
        named(_LAST_ID, "integer", "string") if size else None,
        named(_BACKWARDS, "integer", "string") if size else None,
    )


def _arguments(tool: Tool) -> Iterator[Argument]:
    in_path = {one.argument for one in tool.endpoint.parameters if one.location == "path"}
    for name, field in tool.schema.get("properties", {}).items():
        if name in in_path:
            continue
        yield Argument((name,), flat := _flat(field, tool))
        if _GROUP.fullmatch(plain_name(name)):
            for inner, member in flat.get("properties", {}).items():
                yield Argument((name, inner), _flat(member, tool))


def _flat(schema: Schema, tool: Tool) -> Schema:
    """An optional value is often written as a union with null."""
    flat = flatten(schema, tool.definitions)
    branches = (flatten(one, tool.definitions) for one in alternatives(flat))
    return next((one for one in branches if types_of(one) != ["null"]), {}) | flat


def _is_a(schema: Schema, kinds: tuple[str, ...]) -> bool:
    is_time = _TIME.search(str(schema.get("format", "")))
    return not is_time and not set(types_of(schema) or kinds).isdisjoint(kinds)
