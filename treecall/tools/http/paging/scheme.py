"""Works out which of a tool's arguments choose a page, by the names that APIs conventionally give them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from treecall.tools.resources import paths
from treecall.tools.resources.conventions import is_id
from treecall.tools.resources.records import rows_path
from treecall.tools.resources.words import singular
from treecall.tools.schema.json_schema import Schema, alternatives, flatten, types_of
from treecall.tools.tool import Tool, per_tool

NEXT = re.compile(
    r"(odata)?next(page|records)?(url|uri|link|href|token|cursor|marker|offset|range)?|continue"
    r"|(next)?continuation(token)?|(end|after)cursor|paginationtoken|lastevaluatedkey"
)
"""A reply has its next page under one of these names."""

_SIZE = re.compile(
    r"(page)?limit|pagesize|(items|results|rows|records)?perpage|max(results|items|records|rows|pagesize)"
)
_VAGUE_SIZE = re.compile(r"size|count|top|take|rows")
_OFFSET = re.compile(r"(page|result)?offset|skip(count)?|start(at|index|row|position)|firstresult")
_OFFSET_BESIDE_A_SIZE = re.compile(r"start|from")
_PAGE = re.compile(r"(current)?page(number|num|no|nr|index)?")
_CURSOR = re.compile(
    r"(next|start|page|after)?(cursor|marker)|(next|page|nextpage|continuation|pagination|skip)token"
    r"|continue|continuation|bookmark|(page)?after|next|page|offset"
)
_LAST_ID = re.compile(r"start(ing)?after|(after|since|last)id|after")
_BACKWARDS = re.compile(r"endingbefore|before(id|cursor)?|pagebefore")
_GROUP = re.compile(r"page|paging|pagination")
_LIKE_A_POSITION = re.compile(r"\bpage|cursor|offset|continu|resume|next|skip", re.IGNORECASE)
_TIME = re.compile(r"date|time|iso ?8601", re.IGNORECASE)


def plain_name(name: str) -> str:
    """Gives `page[size]`, `page_size` and `PageSize` one form."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def is_cursor(name: str, value: str) -> bool:
    """Says whether a parameter of a link marks a row, and is not a count of rows or pages."""
    plain = plain_name(name)
    if _OFFSET.fullmatch(plain) or _PAGE.fullmatch(plain):
        return not value.isdecimal()
    return bool(_CURSOR.fullmatch(plain) or _LAST_ID.fullmatch(plain)) or plain in ("since", "maxid")


@dataclass(frozen=True, slots=True)
class PagingArgument:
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
        """Gives the arguments with this one set, or without it for None."""
        key, *rest = self.path
        if rest:
            group = arguments.get(key)
            value = PagingArgument(tuple(rest), self.schema).set_in(
                group if isinstance(group, dict) else {}, value
            )
        if value is None:
            return {name: one for name, one in arguments.items() if name != key}
        return {**arguments, key: value}

    def number_in(self, arguments: Mapping[str, Any]) -> int | None:
        return _whole(self.value_in(arguments))

    def number(self, keyword: str) -> int | None:
        """Gives a number from its schema, such as its `default` or its `maximum`."""
        return _whole(self.schema.get(keyword))

    @property
    def first(self) -> int | None:
        """Gives the offset or page number at the start of the list, if the document shows it."""
        default = self.number("default")
        return self.number("minimum") or None if default is None else default

    @property
    def choices(self) -> dict[int, Any]:
        """Gives the values of the argument's `enum`, by the numbers that they stand for."""
        return {number: one for one in self.schema.get("enum", ()) if (number := _whole(one))}

    def as_written(self, number: int) -> Any:
        return self.choices.get(number, number)


@dataclass(frozen=True, slots=True)
class Paging:
    """Describes the ways in which a tool may page. If there are several, its replies show which one works."""

    size: PagingArgument | None = None
    offset: PagingArgument | None = None
    page: PagingArgument | None = None
    cursor: PagingArgument | None = None
    last_id: PagingArgument | None = None
    backwards: PagingArgument | None = None
    rows: str | None = None
    """This is the dotted path of the rows in a reply, if the source says."""
    next: str | None = None
    """This is the dotted path of the next cursor or URL, if the source says."""
    noun: str = ""
    """This is what the tool's path calls one of its rows."""
    returns_list: bool = False
    """The document says that the reply is a list, or an envelope around one."""
    documents_next: bool = False
    """The reply is known to have a place for the next page, so one without it is the last."""
    unknown: tuple[str, ...] = ()
    """These optional arguments might choose a page, under a name that is not known."""
    learned: dict[str, int] = field(default_factory=dict, compare=False)
    """This holds what replies have shown and the document does not say."""

    @property
    def is_paged(self) -> bool:
        """Says whether an argument chooses a page or limits the rows. A `size` alone may be a picture's."""
        if self.positions:
            return True
        return self.size is not None and not _VAGUE_SIZE.fullmatch(plain_name(str(self.size)))

    @property
    def is_list(self) -> bool:
        return self.is_paged or self.returns_list

    @property
    def positions(self) -> list[PagingArgument]:
        return [one for one in (self.offset, self.page, self.cursor, self.last_id) if one]

    @property
    def arguments(self) -> set[str]:
        """Names the paging arguments, which a program need not know of."""
        found = (*self.positions, self.size, self.backwards) if self.positions else ()
        return {one.path[0] for one in found if one}

    def is_one_page(self, arguments: Mapping[str, Any]) -> bool:
        return any(one and one.value_in(arguments) is not None for one in (*self.positions, self.backwards))


@per_tool
def paging_of(tool: Tool) -> Paging | None:
    """Works out how a tool pages, or returns None if it never does.

    Even if no argument chooses a page, a reply may link to the next one.
    """
    override = tool.paging
    if tool.is_write or tool.built_in or (override and override.style == "none"):
        return None
    found = list(_arguments(tool))

    def named(pattern: re.Pattern[str], *kinds: str) -> PagingArgument | None:
        fitting = (one for one in found if pattern.fullmatch(plain_name("".join(one.path))))
        nested = (one for one in found if one.path[1:] and pattern.fullmatch(plain_name(one.path[1])))
        return next((one for one in (*fitting, *nested) if _is_a(one.schema, kinds)), None)

    size = named(_SIZE, "integer", "number", "string") or named(_VAGUE_SIZE, "integer", "number", "string")
    if size and "enum" in size.schema and not size.choices:
        size = None
    noun = singular("".join(paths.nouns(paths.parse(tool.path).route)[-1:]))
    outputs = (plain_name(one.rpartition(".")[2]) for one in tool.outputs)
    known = Paging(
        noun=noun,
        returns_list=rows_path(tool.returns, noun) is not None,
        documents_next=bool(override and override.next) or any(map(NEXT.fullmatch, outputs)),
    )
    if override:
        by_path = {str(one): one for one in found}

        def given(name: str) -> PagingArgument:
            return by_path.get(name) or PagingArgument(tuple(name.split(".")), {})

        position: dict[str, Any] = {override.style: given(override.argument)} if override.argument else {}
        size = given(override.size) if override.size else size
        return replace(known, size=size, rows=override.rows, next=override.next, **position)
    offset = named(_OFFSET, "integer", "number", "string")
    page = named(_PAGE, "integer", "number", "string")
    if not offset and not page and size and (vague := named(_OFFSET_BESIDE_A_SIZE, "integer")):
        offset = None if _TIME.search(vague.schema.get("description", "")) else vague
    paging = replace(
        known,
        size=size,
        offset=offset,
        page=page,
        cursor=named(_CURSOR, "string"),
        last_id=named(_LAST_ID, "integer", "string") if size else None,
        backwards=named(_BACKWARDS, "integer", "string") if size else None,
    )
    if paging.positions:
        return paging
    optional = (one for one in found if one is not size and str(one) not in tool.schema.get("required", ()))
    return replace(paging, unknown=tuple(str(one) for one in optional if _may_choose_a_page(one)))


def _may_choose_a_page(argument: PagingArgument) -> bool:
    schema = argument.schema
    if "enum" in schema or is_id(str(argument)):
        return False
    if "integer" in types_of(schema):
        return True
    said = f"{argument} {schema.get('description', '')}"
    return _is_a(schema, ("string",)) and bool(_LIKE_A_POSITION.search(said))


def _whole(value: object) -> int | None:
    text = str(value).removesuffix(".0")
    return int(text) if text.isdecimal() else None


def _arguments(tool: Tool) -> Iterator[PagingArgument]:
    in_path = {one.argument for one in tool.endpoint.parameters if one.location == "path"}
    for name, schema in tool.schema.get("properties", {}).items():
        if name in in_path:
            continue
        yield PagingArgument((name,), flat := _flat(schema, tool))
        if _GROUP.fullmatch(plain_name(name)):
            for inner, member in flat.get("properties", {}).items():
                yield PagingArgument((name, inner), _flat(member, tool))


def _flat(schema: Schema, tool: Tool) -> Schema:
    """Flattens an argument's schema, looking through the union with null that often marks it as optional."""
    flat = flatten(schema, tool.definitions)
    branches = (flatten(one, tool.definitions) for one in alternatives(flat))
    return next((one for one in branches if types_of(one) != ["null"]), {}) | flat


def _is_a(schema: Schema, kinds: tuple[str, ...]) -> bool:
    is_time = _TIME.search(str(schema.get("format", "")))
    return not is_time and not set(types_of(schema) or kinds).isdisjoint(kinds)
