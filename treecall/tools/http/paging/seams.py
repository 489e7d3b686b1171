"""Compares a page with those before it, to drop the rows that came twice and to notice that rows moved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from treecall.tools.http.paging.page import Page
from treecall.tools.resources.conventions import id_field, key_without_path
from treecall.tools.resources.words import singular


class Shifted(Exception):
    """Rows have moved between two requests, so the list has to be read again."""


@dataclass(slots=True)
class SeamMemory:
    """Holds what one reading of a list leaves for the next."""

    first_rows: list[Any] | None = None
    may_overlap: bool = True
    twins: list[Any] = field(default_factory=list)
    """These rows, or keys, seemed to come twice. If they do so again, the list really has them twice."""
    has_twins: bool = False


class Seams:
    """Remembers the rows of one reading of a list, as far as it takes to recognise them."""

    def __init__(self, noun: str, memory: SeamMemory) -> None:
        self.dropped = 0
        """This counts the rows that came twice where no overlap was to be expected."""
        self.is_disordered = False
        """A row came twice, and not just at the end of one page and the start of the next."""
        self.has_equal_rows = False
        """Rows that seem to be the same one were kept, since they have no id to prove it."""
        self._noun = noun
        self._memory = memory
        self._key: str | None = None
        self._is_id = False
        self._by_key: dict[Any, Any] | None = {}
        """This holds the rows by key, and is None once the keys have turned out not to tell rows apart."""
        self._first: list[Any] = []
        self._rows: list[Any] = []
        self._keys: list[Any] | None = None
        """These are the keys of the last page, if they tell its rows apart."""

    @property
    def has_anchor(self) -> bool:
        """Says whether the last row would be recognised if it came again."""
        if not self._memory.may_overlap or len(self._rows) < 2:
            return False
        return self._keys is not None or self._rows.count(self._rows[-1]) == 1

    def is_repeat(self, page: Page, *, by_keys: bool) -> bool:
        """Says whether the page is the last one again, or the first. A clock in a row does not count."""
        if not page.rows:
            return False
        if page.rows in (self._rows, self._first):
            return True
        return by_keys and self._keys is not None and self._keys == self._keys_of(page.rows)

    def leads_back(self, page: Page) -> bool:
        """Says whether the page has the first row of the one before it."""
        return bool(self._keys) and (self._keys or [])[0] in (self._keys_of(page.rows) or ())

    def new_rows(self, page: Page, *, must_overlap: bool, may_overlap: bool) -> Sequence[int]:
        """Takes a page in, and gives the places of its new rows. Raises `Shifted`."""
        rows = page.rows
        if rows and not self._first:
            self._begin(page)
        keys = self._keys_of(rows)
        overlap = self._overlap(rows, keys)
        if must_overlap and rows and not overlap:
            raise Shifted
        if keys is None or len(set(keys)) < len(keys):
            keys = self._by_key = None
        start = overlap if may_overlap else 0
        places: Sequence[int] = range(start, len(rows))
        if keys is not None and self._by_key is not None:
            if not self._by_key.keys().isdisjoint(keys[start:]):
                places = [at for at in places if self._is_new(keys[at], rows[at], at < overlap)]
            if self._by_key is not None:
                self._by_key.update(zip(keys, rows, strict=True))
        elif overlap > start:
            self._doubt(rows[0])
        # The last row of a page that was cut has its key, and has lost something else.
        self._rows, self._keys = rows, None if page.may_be_cut else keys
        return places

    def _begin(self, page: Page) -> None:
        rows, memory = page.rows, self._memory
        if isinstance(rows[0], dict):
            nouns = [singular(one) for one in (*(page.path or ())[-1:], self._noun)]
            found = next(filter(None, (id_field(rows[0], noun) for noun in nouns)), None)
            self._key, self._is_id = found or key_without_path(rows[0], nouns[0], ()), found is not None
        earlier = memory.first_rows
        if self._key is None and earlier and rows[-1] not in earlier and rows[0] not in earlier:
            memory.may_overlap = False  # Its rows hold a clock, and nothing to know them by.
        self._first = memory.first_rows = rows

    def _keys_of(self, rows: list[Any]) -> list[Any] | None:
        if (key := self._key) is None:
            return None
        try:
            keys = [row[key] for row in rows]
            hash(tuple(keys))
        except (KeyError, TypeError):
            return None
        return keys

    def _overlap(self, rows: list[Any], keys: list[Any] | None) -> int:
        """Counts the rows that end the last page and begin this one."""
        before, after = self._rows, rows
        if self._keys is not None and keys is not None:
            before, after = self._keys, keys
        if not before or before[-1] not in after or before.count(before[-1]) > 1:
            return 0
        count = after.index(before[-1]) + 1
        return count if before[-count:] == after[:count] else 0

    def _is_new(self, key: Any, row: Any, is_at_seam: bool) -> bool:
        if self._by_key is None or key not in self._by_key:
            return True
        is_equal = self._by_key[key] == row
        if is_equal and self._is_id:
            self.dropped += 1
            self.is_disordered |= not is_at_seam
            return False
        self._doubt(key)
        self.has_equal_rows |= is_equal
        return True

    def _doubt(self, twin: Any) -> None:
        """Notes a row that seems to come twice, and raises `Shifted` the first time.

        Only the next reading can tell a row that has moved from a second row that is like it.
        """
        memory = self._memory
        if memory.has_twins or twin in memory.twins:
            memory.has_twins = True
            return
        memory.twins.append(twin)
        raise Shifted
