"""Finds the record that the person who is asking has among a source's users."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from treecall.runtime.context.facts import Fact
from treecall.runtime.grounding.facets import Sample
from treecall.runtime.grounding.phrases import Said, key_of
from treecall.runtime.grounding.samples import Looks, is_plain_list, search_argument
from treecall.runtime.programs.own_reads import OwnReads
from treecall.runtime.programs.requests import Requests
from treecall.tools import Tool
from treecall.tools.resources import conventions, people, records

_CHARS_OF_A_VALUE = 120
_SECONDS = 10
_MOST_WORDS_OF_A_REPLY = 12
_OF_A_REPLY = key_of(
    "i am m im me my it its s is this that the a as at on in there here go by use please yes "
    "user username name login handle email address account id called hi thanks ok sorry"
)
"""A name may come with only these words. Any other may change what is meant, as in "who is cy?"."""


@dataclass(frozen=True, slots=True)
class Self:
    """Holds a person's own record at one source."""

    name: str
    """The source's other records call the person by this name."""
    fields: dict[str, str | int]
    """These are the record's key, names and email address."""


class Selves:
    """Looks up who the person is at each source, for one run and with the caller's own rights."""

    def __init__(self, requests: Requests, looks: Looks) -> None:
        self._requests = requests
        self._looks = looks
        self._person = requests.journal.task.access.person

    async def at(self, source: str, facts: Sequence[Fact]) -> Self | None:
        """Finds the person's record at a source. Raises `SignInNeeded` if only their own account can tell."""
        told = next((one.text for one in facts if one.source == source), None)
        tool = people.current_user_operation(self._requests.tables, source)
        is_own_account = self._requests.catalog.sources[source].is_personal or not (self._person or told)
        if tool and is_own_account and (own := await self._current(tool)):
            return own
        if told:
            return await self.known_as(told, source, is_given=True) or Self(told, {"name": told})
        # A provider's id for a person may be some other user's id at the source, so keys do not count.
        return await self.known_as(self._person, source, is_given=False) if self._person else None

    async def _current(self, tool: Tool) -> Self | None:
        try:
            async with asyncio.timeout(_SECONDS):
                pages = await OwnReads(self._requests, asks_to_sign_in=True).read(tool, {})
        except TimeoutError:
            return None
        record = records.unwrapped(pages.values[0], "user") if pages.values else None
        return _self_of(record) if isinstance(record, dict) else None

    async def known_as(self, name: str, source: str, *, is_given: bool) -> Self | None:
        """Gives the one user who has exactly this name or address. A likeness could be somebody else.

        `is_given` says that the person has typed the name, and so it may be a key or a full name too.
        """
        if (users := people.users_of(self._requests.tables, source)) is None:
            return None
        looks, table = self._looks, self._requests.tables.of(users)
        found: list[Self] = []
        if is_plain_list(users):
            sample = await looks.at(users, anew=True)
            found = _matches(sample, name, is_given=is_given)
            if sample.is_whole:
                return found[0] if len(found) == 1 else None
        if not found and search_argument(table):
            found = _matches(await looks.renewed(await looks.search(users, name)), name, is_given=is_given)
        if not found and users.get and len(table.key_columns) == 1 and "@" not in name:
            sample = await looks.at(users, ((table.key_columns[0], name),), anew=True)
            found = _matches(sample, name, is_given=is_given)
        return found[0] if len(found) == 1 else None


def name_in(reply: str, source: str) -> str:
    """Gives the one phrase that is left of a short reply without words such as "my login is"."""
    said, others = Said(reply), {*_OF_A_REPLY, *key_of(source)}
    if reply.endswith("?"):
        return ""
    if len(said.words) == 1:
        return said.text[said.words[0].start : said.words[0].end]
    inside = {at for span in said.identifiers for at in range(*span)}
    telling = [at for at, word in enumerate(said.key) if at in inside or word not in others]
    if not telling or len(said.words) > _MOST_WORDS_OF_A_REPLY or telling[-1] - telling[0] >= len(telling):
        return ""
    return said.text[said.words[telling[0]].start : said.words[telling[-1]].end]


def _matches(sample: Sample, name: str, *, is_given: bool) -> list[Self]:
    plain = {key: one for key, one in sample.facets.items() if not one.is_part and not one.is_list}
    rows = (
        {key: one.cells[at][0] for key, one in plain.items() if one.cells[at]} for at in range(sample.size)
    )
    return called(name, [one for one in map(_self_of, rows) if one], is_given=is_given)


def called(name: str, selves: Sequence[Self], *, is_given: bool) -> list[Self]:
    """Picks the users who go by a name.

    Users choose their full names freely, so beside logins a full name counts only if the person has given it.
    """

    def having(*, unique: bool) -> list[Self]:
        return [
            one
            for one in selves
            if any(
                str(value).casefold() == name.casefold()
                for field, value in one.fields.items()
                if _is_unique(field) == unique and (is_given or not conventions.is_id(field))
            )
        ]

    has_logins = any(conventions.is_handle(field) for one in selves for field in one.fields)
    may_be_a_name = "@" not in name and (is_given or not has_logins)
    return having(unique=True) or (having(unique=False) if may_be_a_name else [])


def _is_unique(field: str) -> bool:
    return conventions.is_handle(field) or people.is_an_address(field) or conventions.is_id(field)


def _self_of(record: Mapping[str, Any]) -> Self | None:
    values = {
        field: value
        for field, value in record.items()
        if type(value) in (str, int) and 0 < len(str(value)) <= _CHARS_OF_A_VALUE and str(value).isprintable()
    }
    key = conventions.id_field(values, "user") or conventions.id_field(values, "account")
    fields = [*conventions.name_fields(values, "user"), *filter(people.is_an_address, values)]
    fields += [key] if key else []
    return Self(str(values[fields[0]]), {one: values[one] for one in fields}) if fields else None
