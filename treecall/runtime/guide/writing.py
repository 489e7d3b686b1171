"""Writes a simple statement out: as the SQL that is run, as the model wrote it, and in words for a reader."""

import re
from collections.abc import Iterator

from sqlglot import exp

from treecall.runtime.grounding.facets import Facet
from treecall.runtime.guide.simple import Setting, Simple, Term, Test, Value
from treecall.runtime.tables.syntax import Dialect
from treecall.tools.resources.words import split_words

DAY = re.compile(r"\d{4}-\d\d-\d\d")

_RESERVED = frozenset(Dialect.Tokenizer.KEYWORDS) - {"TEXT", "DATE", "TIMESTAMP", "TIME", "COMMENT"}
_EACH = "one"
_IN_WORDS = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}
_IN_TIME = {">": "after", ">=": "on or after", "<": "before", "<=": "on or before"}


def literal(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value).lower()


def as_written(simple: Simple) -> str:
    """Gives the statement in the model's own terms, for a follow-up to build on."""
    return _Writer(simple).statement() + ";"


def as_sql(simple: Simple, facets: dict[str, Facet]) -> str:
    """Gives the statement that is run."""
    return _SqlWriter(simple, facets).statement()


class _Writer:
    def __init__(self, simple: Simple) -> None:
        self.simple = simple

    def statement(self) -> str:
        simple, table = self.simple, self.table()
        if simple.verb == "insert":
            given = self.new_row()
            names, values = ", ".join(map(self.name, given)), ", ".join(given.values())
            return f"INSERT INTO {table} ({names}) VALUES ({values})"
        settings = ", ".join(map(self.setting, simple.settings))
        heads = {
            "select": f"SELECT {'DISTINCT ' * simple.is_distinct}{', '.join(self.outputs())} FROM ",
            "update": f"UPDATE {table} SET {settings}",
            "delete": f"DELETE FROM {table}",
            "call": f"CALL {simple.action}({settings}) ON {table}",
        }
        tail = "".join(self.clauses())
        return heads[simple.verb] + (self.sources() if simple.verb == "select" else "") + tail

    def new_row(self) -> dict[str, str]:
        return {one.name: literal(one.value) for one in self.simple.settings}

    def clauses(self) -> Iterator[str]:
        simple = self.simple
        if conditions := self.conditions():
            yield f" WHERE {' AND '.join(conditions)}"
        if simple.group:
            yield f" GROUP BY {self.term(Term(simple.group))}"
        if simple.order:
            yield f" ORDER BY {self.ordered(simple.order)}{' DESC' * simple.is_descending}"
        if simple.limit:
            yield f" LIMIT {simple.limit}"

    def conditions(self) -> list[str]:
        either = (" OR ".join(map(self.test, some)) for some in self.simple.conditions)
        return [
            f"({text})" if some[1:] else text
            for text, some in zip(either, self.simple.conditions, strict=True)
        ]

    def table(self) -> str:
        return self.name(self.simple.table)

    def sources(self) -> str:
        return self.table()

    def name(self, name: str) -> str:
        return name

    def facet(self, facet: Facet) -> str:
        return facet.name

    def outputs(self) -> Iterator[str]:
        return map(self.term, self.simple.terms)

    def term(self, term: Term) -> str:
        inner = self.facet(term.facet) if term.facet else "*"
        return f"{term.function}({'DISTINCT ' * term.is_distinct}{inner})" if term.function else inner

    def ordered(self, term: Term) -> str:
        return self.term(term)

    def test(self, test: Test) -> str:
        return self.comparison(self.facet(test.facet), test)

    def comparison(self, left: str, test: Test) -> str:
        negation, values = "NOT " * test.is_negated, ", ".join(map(literal, test.values))
        if test.operator == "IS NULL":
            return f"{left} IS {negation}NULL"
        if test.operator == "=" and not test.values[1:]:
            return f"{left} {'!=' if test.is_negated else '='} {values}"
        if test.operator in ("=", "LIKE"):
            return f"{left} {negation}" + (f"IN ({values})" if test.operator == "=" else f"LIKE {values}")
        return f"{negation}{left} {test.operator} {values}"

    def setting(self, setting: Setting) -> str:
        name, value = self.name(setting.name), setting.value
        if setting.edit == "set":
            return f"{name} = {literal(value)}"
        items = ", ".join(map(literal, value if isinstance(value, list) else [value]))
        return f"{name} = list_{setting.edit}({name}, {items})"


class _SqlWriter(_Writer):
    """Writes the SQL that is run, with paths, joins, lists in groups, days of timestamps and numerals."""

    def __init__(self, simple: Simple, facets: dict[str, Facet]) -> None:
        super().__init__(simple)
        self._facets = facets
        counted = (
            one.facet
            for one in simple.terms
            if one.is_distinct or (simple.is_distinct and not simple.terms[1:])
        )
        self._opened = next((one for one in (simple.group, *counted) if one and one.is_list), None)
        """This list is taken apart, to give a row for each of its items."""
        shown = (one.facet for one in (*simple.terms, simple.order, Term(simple.group)) if one and one.facet)
        self._joined = {one.via: one.via_key for one in shown if one.via and not _is_path(one)}
        self._prefix = "t." if self._joined or self._opened else ""

    def new_row(self) -> dict[str, str]:
        given: dict[str, str] = {}
        for name, value in super().new_row().items():
            if (facet := self._facets.get(name)) and facet.path:
                name, _, path = self._column(facet, "").partition(" ->> ")
                name, value = (
                    facet.column.name,
                    f"json_set({given.get(facet.column.name, 'json_object()')}, {path}, {value})",
                )
            given[name] = value
        return given

    def sources(self) -> str:
        text = self.table() + (" t" if self._prefix else "")
        for at, (via, key) in enumerate(self._joined.items()):
            assert via.target is not None
            other = self.name(via.target.full_name)
            text += f" LEFT JOIN {other} j{at} ON {self._own(via)} = j{at}.{self.name(key)}"
        return text + (f", json_each({self._expression(self._opened)}) {_EACH}" if self._opened else "")

    def name(self, name: str) -> str:
        return ".".join(
            exp.to_identifier(one, one.upper() in _RESERVED or None).sql(Dialect) for one in name.split(".")
        )

    def facet(self, facet: Facet) -> str:
        return f"{_EACH}.value" if facet is self._opened else self._expression(facet)

    def outputs(self) -> Iterator[str]:
        for term in self.simple.terms:
            label = _label(term)
            text = self.term(term)
            yield text if text in (label, self.name(label)) else f'{text} AS "{label}"'

    def term(self, term: Term) -> str:
        if term.function in ("SUM", "AVG", "MIN", "MAX") and term.facet and _has_numerals(term.facet):
            return f"{term.function}(CAST({self.facet(term.facet)} AS NUMERIC))"
        return super().term(term)

    def ordered(self, term: Term) -> str:
        is_text = not term.function and term.facet and _has_numerals(term.facet)
        return f"CAST({self.term(term)} AS NUMERIC)" if is_text else self.term(term)

    def conditions(self) -> list[str]:
        """Gives the conditions, with one that keeps empty values out of a ranking.

        An empty value is neither the least nor the earliest, nor a group that can have the most.
        """
        simple, found = self.simple, super().conditions()
        ranked = simple.group or (simple.order.facet if simple.order and not simple.order.function else None)
        if ranked and simple.limit and ranked is not self._opened and not all(ranked.cells):
            found.append(f"{self.facet(ranked)} IS NOT NULL")
        return found or ([] if simple.verb == "select" else ["true"])

    def test(self, test: Test) -> str:
        facet = test.facet
        if facet.via and facet.via.target and not _is_path(facet):
            inner = self._compared(self._column(facet, ""), test)
            key, other = self.name(facet.via_key), self.name(facet.via.target.full_name)
            return f"{self._own(facet.via)} IN (SELECT {key} FROM {other} WHERE {inner})"
        if facet.is_many and test.operator != "IS NULL":
            inner = self._compared("value", Test(facet, test.operator, test.values))
            held = f"SELECT 1 FROM json_each({self._expression(facet)}) WHERE {inner}"
            return f"{'NOT ' * test.is_negated}EXISTS ({held})"
        return self._compared(self._expression(facet), test)

    def _compared(self, left: str, test: Test) -> str:
        facet, texts = test.facet, [one for one in test.values if isinstance(one, str)]
        if test.operator == "IS NULL" and facet.column.kind == "value" and not facet.is_number:
            return f"coalesce({left}, '') {'!=' if test.is_negated else '='} ''"
        if test.operator == "LIKE" and "_" in texts[0]:  # No person means it as a wildcard.
            escaped = Test(facet, "LIKE", (re.sub("[_!]", r"!\g<0>", texts[0]),), test.is_negated)
            return f"{self.comparison(left, escaped)} ESCAPE '!'"
        if test.operator != "LIKE" and facet.is_moment and texts and all(map(DAY.fullmatch, texts)):
            left = f"substr({left}, 1, 10)"
        text = self.comparison(left, test)
        is_dropped = (
            test.is_negated and test.operator != "IS NULL" and not (facet.is_list or all(facet.cells))
        )
        return f"({text} OR {left} IS NULL)" if is_dropped else text

    def _expression(self, facet: Facet) -> str:
        if facet.via is None:
            return self._column(facet, self._prefix)
        if facet.via in self._joined and not _is_path(facet):
            return self._column(facet, f"j{list(self._joined).index(facet.via)}.")
        return f"{self._own(facet.via)} ->> '$.{facet.column.name}'"

    def _own(self, facet: Facet) -> str:
        return self._column(facet, self._prefix)

    def _column(self, facet: Facet, prefix: str) -> str:
        name = prefix + self.name(facet.column.name)
        steps = "".join(f"[{one}]" if isinstance(one, int) else f".{one}" for one in facet.path)
        return f"{name} ->> '${steps}'" if steps else name

    def setting(self, setting: Setting) -> str:
        facet = self._facets.get(setting.name)
        if facet is None or not facet.path:
            return super().setting(setting)
        value = (
            [setting.value] if facet.is_many and not isinstance(setting.value, list | None) else setting.value
        )
        if all(isinstance(one, str) for one in facet.path):
            return super().setting(Setting(".".join(map(str, (facet.column.name, *facet.path))), value))
        name, _, path = self._column(facet, "").partition(" ->> ")
        return f"{name} = json_set({name}, {path}, {literal(value)})"


def _label(term: Term) -> str:
    return f"{term.function.lower()} {term.facet.name if term.facet else ''}".strip()


def _is_path(facet: Facet) -> bool:
    """Says whether a field of another record is reached by a path from its name, with no join."""
    return facet.via is not None and facet.via.leads_to(facet)


def _has_numerals(facet: Facet) -> bool:
    """Says whether a column of texts holds numbers, which must not be sorted as words."""
    numerals = sum(bool(re.fullmatch(r"-?\d+(\.\d+)?", one)) for one in facet.values if isinstance(one, str))
    return not facet.is_list and facet.target is None and 2 * numerals > len(facet.values) > 0


def in_words(simple: Simple) -> str:
    """Says which rows a statement is about, as in `issues where repo is acme/billing and state is open`."""
    conditions = [" or ".join(map(_test_in_words, some)) for some in simple.conditions]
    text = split_words(simple.table.rpartition(".")[2])
    text += f" where {' and '.join(conditions)}" if conditions else ""
    text += f", by {simple.group.name}" if simple.group else ""
    if simple.order and simple.limit:
        facet, end = simple.order.facet, int(simple.is_descending)
        extreme = (("earliest", "latest") if facet and facet.is_moment else ("lowest", "highest"))[end]
        text += f", with the {extreme} {_label(simple.order)}" + (
            f" (the first {simple.limit})" if simple.limit > 1 else ""
        )
    elif simple.limit:
        text += f" (the first {simple.limit})"
    return text


def change_in_words(simple: Simple) -> str:
    """Says what a write does, as in `set state to closed in issues where number is 4`."""
    wordings = {
        "set": "set {name} to {value}",
        "add": "add {value} to {name}",
        "remove": "take {value} off {name}",
    }
    values = [(one, literal(one.value).strip("[]").replace("'", "")) for one in simple.settings]
    if simple.verb == "update":
        changes = (wordings[one.edit].format(name=one.name, value=value) for one, value in values)
        return f"{', '.join(changes)} in {in_words(simple)}"
    given = f", with {', '.join(f'{one.name} {value}' for one, value in values)}" if values else ""
    verbs = {"insert": "add a row to", "delete": "delete", "call": f"{split_words(simple.action)} the"}
    return f"{verbs[simple.verb]} {in_words(simple)}{given}"


def _test_in_words(test: Test) -> str:
    facet, negation = test.facet, "not " * test.is_negated
    value = " or ".join(str(one).lower() if isinstance(one, bool) else str(one) for one in test.values)
    if test.operator == "IS NULL":
        return f"{facet.name} is {negation}empty"
    if test.operator == "LIKE":
        verb = "has" if value.startswith("%") and value.endswith("%") else "ends with"
        verb = "starts with" if not value.startswith("%") else verb
        return f'{facet.name} {"never " * test.is_negated}{verb} "{value.strip("%")}"'
    if test.operator == "=" and facet.is_list:
        return f"{facet.name} {'lacks' if test.is_negated else 'has'} {value}"
    relation = (_IN_TIME if facet.is_moment else _IN_WORDS).get(test.operator, "")
    return f"{facet.name} is {negation}{f'{relation} {value}'.strip()}"
