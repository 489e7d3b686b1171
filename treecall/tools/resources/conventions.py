"""Holds every naming convention by which treecall reads an API as records. No other module guesses."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from treecall.tools.resources.words import folded, singular, snake, stem
from treecall.tools.schema.shapes import Shape
from treecall.tools.tool import Tool

Path = tuple[str, ...]
"""A path is the keys that lead to a field of a record."""

LIST_ENDINGS = ("list", "json", "all", "index", "search", "filter", "query", "find")
"""A list's path may end in one of these words. The plainer ones come first."""
CREATE_ENDINGS = frozenset({"create", "new", "add"})
ITEM_ENDINGS = {"json": "get", "get": "get", "update": "update", "edit": "update", "delete": "delete"}
UPDATE_MASKS = frozenset({"updatemask", "updatemaskfieldpaths"})
DRY_RUNS = frozenset({"dryrun"})
EVERYTHING = ("all", "any")
"""These values of a filter let every row through."""
HIDDEN_STATES = frozenset(
    {
        "archived",
        "closed",
        "completed",
        "disabled",
        "done",
        "draft",
        "expired",
        "hidden",
        "inactive",
        "resolved",
    }
)
"""Lists often leave out rows in these states unless they are asked. Deleted rows are rightly left out."""
GONE_STATES = frozenset({"deleted", "trashed", "removed"})
STATE_FILTERS = frozenset({"state", "status", "filter", "visibility", "type", "scope", "show"})
ROW_STATES = frozenset({"state", "status"})
"""An argument of such a name is about the rows, even where no field has that name."""
LIVE_STATES = frozenset({"active", "open", "enabled", "published", "current", "visible"})
SHELVED_STATES = frozenset({"archived", "hidden"})
"""A flag of such a name that is not sent often counts as false."""
JSON_API_MEMBERS = frozenset({"id", "lid", "type", "attributes", "relationships", "links", "meta"})
SWITCHES = {"include": True, "with": True, "show": True, "exclude": False, "hide": False}
"""For a switch such as `include_archived`, this gives the value that lets those rows through."""
ENVELOPES = frozenset(
    {"data", "items", "results", "result", "records", "record", "rows", "value", "values", "hits", "content"}
    | {"entries", "list", "objects", "elements", "response", "item", "nodes", "embedded"}
)

_IDS = ("id", "uuid", "guid", "uid", "sid", "gid", "pk")
_NUMBERS = ("number", "iid", "index", "no", "version")
_HANDLES = ("login", "username", "handle")
_TEXT_KEYS = ("slug", "key", "code", "name", *_HANDLES, "sha", "email")
_NAMES = ("fullname", "name", "displayname", "title", "subject", "label", "summary", "headline")
_LAST_NAMES = ("email", "slug", "code", "key", "filename")
_OTHER_KEYS = ("key", "number", "sha", "sku", "code")
_PLAIN_KEYS = ("number", "num", "key", "code", "slug", "name")
_DIGESTS = ("sha", "sha1", "sha256", "digest", "fingerprint", "hash", "oid")
_CHOICE_TEXTS = frozenset({"label", "title", "caption", "text", "displayname"})
"""Beside a `value`, one of these makes a record a choice of a menu."""
_NAME_WORTH = {
    "fullname": 1.1,
    **dict.fromkeys(("name", "title", "headline", "displayname"), 1.0),
    **dict.fromkeys(("label", "subject", "filename", "symbol", "key", *_HANDLES), 0.8),
    **dict.fromkeys(("message", "summary", "path", "slug", "text", "email", "description", "ref"), 0.55),
}
_PEOPLE = frozenset(
    map(stem, ("user", "member", "author", "creator", "assignee", "reviewer", "reporter", "owner", "by"))
)
_ABOUT_A_PAGE = re.compile(
    r".*(count|total|page|cursor|token|limit|offset|next|prev|link|meta|more|size|paging|pagination).*"
    r"|ok|success|status|code|message|errors?|warnings?|object|kind|type|(api|group)version|numberof.*|ur[li]|start|end|self"
    r"|(first|last|request)id|ids|odata.*|incompleteresults|order|sort|took"
)
_LANGUAGE = re.compile(r"(?!id$)[a-z]{2}(?:[-_][A-Za-z]{2,4})?")
_LANGUAGE_FIELDS = ("language", "lang", "locale", "languagecode")
_FREE_FORM = frozenset({"data", "meta", "metadata", "conf", "config", "extra", "payload", "value", "setting"})
_SYNONYMS = {"org": "organization", "repo": "repository"}
_READING_VERB = re.compile(r"^(?:get|list)_(?:all_)?(?=[a-z_]+s$)")
_SEARCHES = frozenset({"search", "find", "lookup", "autocomplete"})
_SEARCH_TEXTS = ("q", "search", "searchterm", "searchtext", "searchquery", "keyword", "keywords", "term")
_SMALL_RECORD = 4
_ALIKE = 0.8
"""Two shapes that share this much of the smaller one's fields are of one kind of record."""


def kind_of(noun: str) -> str:
    """Gives the names of one kind of record one form: `Repos`, `repo` and `repository`, say."""
    word = stem(folded(noun))
    return _SYNONYMS.get(word, word)


def noun_of(segment: str) -> str:
    """Says what one record is called, where the list's path ends in `books` or in `get_books`."""
    return singular(_READING_VERB.sub("", segment))


def creating_segments(noun: str) -> list[str]:
    """Gives the segments beside a list's own at which a record may be made: `book` and `add_book`, say."""
    return [noun, *(f"{verb}_{noun}{end}" for verb in sorted(CREATE_ENDINGS) for end in ("", "s"))]


def is_plural(name: str) -> bool:
    return singular(name) != name


def is_person(noun: str) -> bool:
    """Says whether a field such as `assignee` or `created_by` holds one of the API's users."""
    return stem(snake(noun).rpartition("_")[2]) in _PEOPLE


def is_handle(name: str) -> bool:
    """Says whether a field or a placeholder is a user's name for signing in."""
    return folded(name) in _HANDLES


def is_about_a_page(field: str) -> bool:
    """Says whether a field is one that an envelope has beside its records."""
    return bool(_ABOUT_A_PAGE.fullmatch(folded(field)))


def narrows_to_a_state(flag: str) -> bool:
    """Says whether a flag is one such as `only_active` or `openOnly`."""
    words = set(snake(flag).split("_"))
    return "only" in words and not words.isdisjoint(LIVE_STATES)


def is_id(name: str) -> bool:
    """Says whether the name is that of an id, such as `id`, `book_id` or `authorUuids`."""
    return singular(snake(name)).rpartition("_")[2] in _IDS


def is_key(name: str) -> bool:
    """Says whether a field may be its own record's key, as `id` and `sku` may and `author_id` may not."""
    return folded(name) in _IDS or folded(name) in _OTHER_KEYS


def name_worth(name: str) -> float:
    """Says, from 0 to about 1, how well a text field may stand for its record, by its name alone."""
    last = snake(name).rpartition("_")[2]
    return _NAME_WORTH.get(folded(name)) or 0.6 * _NAME_WORTH.get(last, 0.8 * is_key(last))


def without_id(name: str) -> str:
    """Gives `author` for `author_id`, `labels` for `label_ids`, and an empty text for any other name."""
    front, _, last = snake(name).rpartition("_")
    if last in _IDS or not front:
        return front
    return f"{front}s" if last.removesuffix("s") in _IDS else ""


def id_field(fields: Iterable[str], noun: str = "") -> str | None:
    """Picks the field that identifies a record, where no path says which one does."""
    known = {folded(field): field for field in fields}
    nouns = (folded(noun), folded(noun.rpartition("_")[2]))
    wanted = (*_IDS, *(one + end for one in nouns for end in _IDS), "publicid")
    return next((known[name] for name in wanted if name in known), None)


def choice_field(fields: Collection[str]) -> str | None:
    """Picks the field that a choice such as `{"value": "open", "label": "Open"}` is written by."""
    is_labelled = not {"label", "displayname"}.isdisjoint(map(folded, fields))
    return "value" if "value" in fields and is_labelled and len(fields) < _SMALL_RECORD else None


def is_json_api(fields: Collection[str]) -> bool:
    """Says whether an object has its fields under `attributes`, as JSON:API has them."""
    return "attributes" in fields and "type" in fields and set(fields) - {"..."} <= JSON_API_MEMBERS


def key_without_path(fields: Collection[str], noun: str, scope: Collection[str]) -> str | None:
    """Picks the field that tells records apart, where none of them has a path. The scope's cannot."""
    shared = set(map(folded, scope))
    ids = [
        one for one in fields if without_id(one) and not is_plural(snake(one)) and folded(one) not in shared
    ]
    known = {folded(field): field for field in fields}
    own = (field for field in ids if kind_of(noun) in folded(field))
    plain = (known[name] for name in (*_PLAIN_KEYS, *_natural_keys(noun, known)) if name in known)
    return id_field(fields, noun) or next(chain(own, plain, ids if len(ids) == 1 else ()), None)


def _natural_keys(noun: str, fields: Collection[str]) -> Iterator[str]:
    """Gives the folded names of what may tell records apart that have neither an id nor a plain key."""
    if not (word := folded(noun.rpartition("_")[2])):
        return
    is_small = len(fields) <= _SMALL_RECORD
    if is_small and not _CHOICE_TEXTS.isdisjoint(fields):
        yield "value"
    if is_small or word in _TEXT_KEYS:  # A tag is a `tag` and its count, but an answer is not its `answer`.
        yield word
    yield from (word + end for end in _PLAIN_KEYS)
    if any(one in fields for one in _DIGESTS):  # Two files may have the same content.
        yield from ("filename", "path", *_DIGESTS)


def likely_key(fields: Collection[str], noun: str = "") -> str | None:
    """Picks the key of a record with no resource behind it. Paths take a `number` that is beside an id."""
    own = id_field(fields, noun)
    if own is None:
        return next((field for field in fields if is_key(field)), None)
    return next((field for field in _NUMBERS[:2] if field in fields), own)


def name_fields(fields: Collection[str], noun: str = "") -> tuple[str, ...]:
    """Picks the fields by which people know a record, the best first."""
    known = {folded(field): field for field in fields}
    own = folded(noun)
    # A database connection has a `login` too, and is not known by it.
    is_account = is_person(noun) or len(known) <= _SMALL_RECORD or {"email", "avatarurl"} & known.keys()
    wanted = (
        *(_HANDLES if is_account else ()),
        *_NAMES,
        *(own + end for end in ("name", "displayname", "title") if own),
        "friendlyname",
        "names",
        *_LAST_NAMES,
    )
    found = [known[name] for name in dict.fromkeys(wanted) if name in known]
    by_language = (
        f for f in fields if f[:4] in ("name", "titl") and _LANGUAGE.fullmatch(f.partition("_")[2])
    )
    return (*found, *sorted(by_language, key=lambda field: not field.endswith("_en")))


def is_record(fields: Collection[str], noun: str) -> bool:
    """Says whether a nested object is a record with a name, and not just data that has a `name` in it."""
    noun = singular(snake(noun))
    is_small = len(set(fields) - {"..."}) < _SMALL_RECORD and folded(noun) not in _FREE_FORM
    return bool(name_fields(fields, noun)) and (id_field(fields, noun) is not None or is_small)


def key_candidates(placeholder: str, kind: str, noun: str, record: Mapping[str, Shape]) -> list[Path]:
    """Ranks the fields that may fill a placeholder of a record's path. `kind` is the placeholder's type."""
    name = snake(placeholder)
    front, _, last = name.rpartition("_")
    own, short = folded(noun), folded(noun.rpartition("_")[2])
    ends = next((end for end in ("name", "id", "path") if last.endswith(end)), last)
    parts = name.split("_")
    wanted = [*("".join(parts[start:]) for start in range(len(parts))), ends]
    if last in _IDS or ends == "id":
        wanted += [
            *(one + "id" for one in (own, short)),
            *_IDS,
            "publicid",
            *_NUMBERS[:4],
            "slug",
            "key",
            "code",
        ]
    elif last in _NUMBERS or kind == "integer":
        wanted += [*_NUMBERS, *_IDS]
    else:
        is_account = is_person(name) or is_person(noun) or name in _HANDLES
        handles = _HANDLES if is_account else ()
        text_ids = (one for one in _IDS if record.get(one) == "str")
        wanted[1:1] = handles
        is_bare = not front or kind_of(name) == kind_of(noun)
        wanted += [*(text_ids if is_bare else ()), *_TEXT_KEYS, short + "name"]
        wanted += ["owner"] if kind_of(name) == "organization" else []
        wanted += [*(one for one in map(folded, record) if one.endswith(ends)), *_IDS, "title"]
        wanted += map(folded, record) if len(record) == 1 else ()
    known = {folded(field): field for field in record}
    found: list[Path] = []
    if kind_of(front) != kind_of(noun) and (other := known.get(folded(front))) and last in _IDS:
        inner = record[other]  # A membership is found by its user's id.
        found += [(other, "id")] if isinstance(inner, dict) else [(other,)] if inner == "int" else []
    for field in (known[one] for one in dict.fromkeys(wanted) if one in known):
        if isinstance(inner := record[field], dict):  # As `owner` is, in /repos/{owner}/{repo}.
            found += ((field, one) for one in name_fields(inner, field)[:1] if inner[one] == "str")
        elif not isinstance(inner, list):
            found.append((field,))
    if isinstance(metadata := record.get("metadata"), dict) and last in metadata:
        found.insert(0, ("metadata", last))
    # A document often gives a placeholder as text where it is a number, but seldom the other way round.
    return sorted(found, key=lambda path: kind == "integer" and record[path[0]] == "str")


def are_alike(record: Mapping[str, Shape], other: Mapping[str, Shape]) -> bool:
    """Says whether two shapes are known, and are of one kind of record."""
    return len(record.keys() & other) >= _ALIKE * min(len(record), len(other)) > 0


def holds(record: Mapping[str, Shape], placeholder: str) -> bool:
    """Says whether a record has a field with a placeholder's very name, at the top or in its `metadata`."""
    metadata = record.get("metadata")
    return folded(placeholder) in map(folded, chain(record, metadata if isinstance(metadata, dict) else ()))


def is_same_id(placeholder: str, other: str) -> bool:
    """Says whether two placeholders take one sort of id: `{book_id}` and `{id}` do, but not `{uid}`."""
    return is_id(placeholder) and snake(placeholder).rpartition("_")[2] == snake(other).rpartition("_")[2]


def is_spelt_alike(placeholder: str, field: str) -> bool:
    """Says whether a placeholder plainly means a field, as `{issue_id}` means `id`."""
    is_account = is_handle(field) and (is_person(placeholder) or is_handle(placeholder))
    return is_account or folded(placeholder).endswith(folded(field))


def is_by_language(shape: Shape) -> bool:
    """Says whether a field gives one text in several languages, as a map or as a list."""
    if isinstance(shape, list):
        entry = shape[0]
        return isinstance(entry, dict) and len(entry) <= _SMALL_RECORD and _language_field(entry) is not None
    return isinstance(shape, dict) and _are_languages([key for key in shape if key != "..."])


def texts_in(value: Any) -> list[str]:
    """Gives the text of a name, or each of its translations with the English one first."""
    value = by_language(value)
    if not isinstance(value, dict) or not _are_languages(value):
        return [value] if value and isinstance(value, str) else []
    in_order = sorted(value, key=lambda language: not language.startswith("en"))
    return [text for language in in_order if isinstance(text := value[language], str) and text]


def by_language(value: Any) -> Any:
    """Turns a list of translations into a map from language to text. Any other value stays as it is."""
    if isinstance(value, list) and all(isinstance(one, dict) and _language_field(one) for one in value):
        return dict(map(_translation, value))
    return value


def translation_in(entries: list[Any], language: str) -> tuple[dict[str, Any], str] | None:
    """Finds a language's entry in a list of translations, and the field of it that has the text."""
    for entry in entries:
        field = _language_field(entry) if isinstance(entry, dict) and len(entry) > 1 else None
        if field and _translation(entry)[0] == language:
            return entry, next(key for key in entry if key != field)
    return None


def _are_languages(keys: Collection[str]) -> bool:
    return bool(keys) and all(map(_LANGUAGE.fullmatch, keys))


def _language_field(entry: Mapping[str, Any]) -> str | None:
    if "id" in entry:
        return None
    return next((field for field in entry if folded(field) in _LANGUAGE_FIELDS), None)


def _translation(entry: Mapping[str, Any]) -> tuple[str, Any]:
    field = _language_field(entry) or ""
    language = entry[field].get("name") if isinstance(entry[field], dict) else entry[field]
    return str(language), next((one for key, one in entry.items() if key != field), None)


def says_it_creates(tool: Tool) -> bool:
    """Says whether a write to a record's path makes the record, which only its description can tell."""
    summary = tool.description.partition("\n")[0]
    said = snake(f"{tool.name} {summary}").split("_")
    return not {"create", "creates", "add", "adds", "upsert", "set"}.isdisjoint(said)


def search_argument(arguments: Iterable[str], noun: str, names: Iterable[str]) -> str | None:
    """Picks the argument with which a list finds records by a text. One for a name is the second best."""
    known = {folded(one): one for one in arguments}
    fields = [*map(folded, names), folded(noun) + "id", folded(noun) + "name", "name"]
    wanted = (
        *_SEARCH_TEXTS,
        *(field + end for end in ("pattern", "contains", "like", "") for field in fields),
    )
    return next((known[name] for name in wanted if name in known), None)


def says_it_searches(tool: Tool) -> bool:
    """Says whether an operation's name, or the end of its path, is that of a search."""
    return not _SEARCHES.isdisjoint(snake(f"{tool.name} {tool.path.rpartition('}')[2]}").split("_"))
