"""Keeps the rows that one statement has read, so that none of them is asked for twice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row, Values, address_of, alike
from treecall.tools.resources import conventions
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table


class SeenRows:
    def __init__(self) -> None:
        self._rows = defaultdict[Resource, list[Row]](list)
        self._indexes: dict[tuple[Resource, tuple[str, ...]], tuple[int, dict[Values, Row]]] = {}
        """Each index comes with the number of rows that it covers."""

    def add(self, resource: Resource, rows: Iterable[Row]) -> None:
        self._rows[resource] += rows

    def of(self, resource: Resource) -> Sequence[Row]:
        return self._rows[resource]

    def find(self, table: Table, columns: tuple[str, ...], values: Values) -> Row | None:
        """Gives the latest row that has these values in these columns."""
        rows, key = self._rows[table.resource], (table.resource, columns)
        count, index = self._indexes.get(key, (0, {}))
        if count < len(rows) and columns:
            own = list(filter(None, map(table.column, columns)))
            index |= {tuple(alike(cells.plain(row, one)) for one in own): row for row in rows[count:]}
            self._indexes[key] = len(rows), index
        return index.get(tuple(map(alike, values)))

    def lacking(self, table: Table, addresses: list[Values]) -> list[Values]:
        """Gives the addresses at which no row has been read."""
        columns = table.address_columns
        return [one for one in dict.fromkeys(addresses) if self.find(table, columns, one) is None]

    def at(self, table: Table, addresses: list[Values]) -> list[Row]:
        """Gives the rows at these addresses, in whichever case the API spells them.

        Where several rows share an address, as the tries of one task do, it gives them all.
        """
        found: dict[Values, dict[Values, Row]] = {_caseless(one): {} for one in addresses}
        for row in self._rows[table.resource]:
            address = address_of(table, row)
            if (same := found.get(_caseless(address))) is not None:
                id_field = conventions.id_field(row.record, table.resource.noun)
                key = address[len(address) - len(table.key) :]
                same[repr(row.record.get(id_field or "")), *map(alike, key)] = row
        return [row for same in found.values() for row in same.values()]


def _caseless(address: Values) -> Values:
    return tuple(alike(part).casefold() for part in address)
