"""Checks a saved task against the APIs without running it, and finds out what it uses."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Any

from sqlglot import exp

from treecall.errors import InvalidCall, RequestError
from treecall.models.dialects.programs import functions_among
from treecall.runtime.access import Access
from treecall.runtime.programs.checking import check
from treecall.runtime.programs.source import Refused, Source
from treecall.runtime.saved import program_text, sql_text
from treecall.runtime.saved.definition import Argument, Definition, Step
from treecall.runtime.saved.lifting import Lifter, Scalar
from treecall.runtime.saved.records import Needs
from treecall.runtime.tables.querying import table_named
from treecall.runtime.tables.syntax import Statement, parse
from treecall.tools import Catalog, Tool
from treecall.tools.resources.table import Table

_ONESELF = re.compile(
    r"\b(?:i|my|mine|myself|we|us|our|ours|(?<!show )(?<!tell )(?<!give )me)\b", re.IGNORECASE
)
_DATE_FORMAT = re.compile(r"(?:%.|[\dTZ\W])*")


class Inspector:
    """Looks at a saved task's steps with one caller's rights. Its methods block."""

    def __init__(self, catalog: Catalog, access: Access) -> None:
        self.catalog = catalog
        self._access = access
        self._variables = {program_text.ARGUMENTS}
        self._called: dict[str, Tool] = {}
        self._of_tables: dict[str, Tool] = {}

    @cached_property
    def functions(self) -> dict[str, Tool]:
        return functions_among(filter(self._access.allows, self.catalog.tools.values()))

    def writes(self, step: Step) -> bool:
        """Says whether a step may write. Raises `RequestError` if it cannot run."""
        try:
            if step.sql:
                return self._statement_writes(step.sql)
            return self._program_writes(Source(step.text))
        except (InvalidCall, Refused) as error:
            raise RequestError(f"This cannot run: {error}", param="steps", code="invalid_step") from None

    def is_documented(self, value: Scalar) -> bool:
        """Says whether the operations seen so far list this value among the choices of an argument."""
        tools = (*self._called.values(), *self._of_tables.values())
        return any(value in choices for tool in tools for choices in _choices(tool.parameters))

    def lifted(self, step: Step, lifter: Lifter) -> Step:
        if step.sql:
            return Step(sql=sql_text.lifted(step.sql, lifter))
        return Step(program=program_text.lifted(step.text, lifter, self.functions))

    def checked(self, definition: Definition) -> tuple[Definition, Needs]:
        """Gives the definition with every argument that its steps use. Raises `RequestError`."""
        writes = [self.writes(step) for step in definition.steps]
        sources = [Source(step.program) for step in definition.steps if step.program]
        used = [name for step in definition.steps if step.sql for name in sql_text.names_in(step.sql)]
        used += [name for source in sources for name in program_text.names_in(source)]
        for name in definition.arguments:
            if name not in used:
                message = f"No step uses the argument `{name}`. Write it as :{name}, or leave it out."
                raise RequestError(message, param="arguments")
        arguments = {name: definition.arguments.get(name, Argument()) for name in used}
        builds_sql = any(map(program_text.builds_sql, sources))
        for name in (name for source in sources if builds_sql for name in program_text.names_read(source)):
            if not (arguments[name].relative or isinstance(arguments[name].default, int | float)):
                message = (
                    f"A program that builds its SQL from texts cannot have the text argument `{name}`. "
                    f"Write the statement out, with :{name} in it."
                )
                raise RequestError(message, param="arguments")
        definition = definition.model_copy(update={"arguments": arguments})
        tools = (*self._called.values(), *self._of_tables.values())
        return definition, Needs(
            tools=tuple(self._called),
            sources=tuple(sorted({tool.source for tool in tools})),
            writes=any(writes),
            is_impersonal=self._is_impersonal(definition),
        )

    def _is_impersonal(self, definition: Definition) -> bool:
        """Says whether a task's question means the same whoever asks it.

        A value that the question does not give may be its author's own, such as whoever "me" was.
        """
        if _ONESELF.search(definition.question) or not all(map(self._only_reads_tables, definition.steps)):
            return False
        if not all(_DATE_FORMAT.fullmatch(one.format) for one in definition.arguments.values()):
            return False
        lifter = Lifter(definition.question, date.today())
        try:
            for step in definition.steps:
                self.lifted(step, lifter)
        except RequestError:
            return False
        defaults = (one.default for one in definition.arguments.values() if one.default is not None)
        unsaid = [*lifter.constants, *(one for one in defaults if not lifter.is_said(one))]
        return all(map(self.is_documented, unsaid))

    def _only_reads_tables(self, step: Step) -> bool:
        """Says whether a step is a statement that reads a table, and has no value in the guise of a name."""
        if step.sql is None or not (tables := self._tables_of(statement := _parsed(step.sql))):
            return False
        query = statement.query
        names = {name.lower() for table in tables for name in table.columns}
        names |= {one.alias.lower() for one in query.find_all(exp.Alias)}
        # SQLite reads a quoted name that is no column as a text.
        bare = (one for one in query.find_all(exp.Column) if not one.table)
        return all(one.name.lower() in names for one in bare) and not query.find(exp.Offset)

    def _tables_of(self, statement: Statement) -> list[Table]:
        own = {one.alias.lower() for one in statement.query.find_all(exp.CTE)}
        tables = self.catalog.tables(self._access.allows, self._access.scope)
        nodes = (*statement.query.find_all(exp.Table), *filter(None, [statement.target]))
        return [table_named(one, tables, []) for one in nodes if one.name and one.name.lower() not in own]

    def _statement_writes(self, text: str) -> bool:
        for table in self._tables_of(statement := _parsed(text)):
            resource = table.resource
            while resource.nested_in and resource.parent:
                resource = resource.parent
            self._of_tables |= {tool.name: tool for _, tool in resource.operations}
        return statement.is_write

    def _program_writes(self, source: Source) -> bool:
        check(source, self.functions, self._variables, ())
        program_text.names_read(source)
        self._variables |= source.bound.keys()
        called = [self.functions[name] for name in source.used if name in self.functions]
        self._called |= {tool.name: tool for tool in called}
        statements = [self._statement_writes(str(one.value)) for one in program_text.statements_in(source)]
        return any(statements) or program_text.builds_sql(source) or any(tool.is_write for tool in called)


def _parsed(text: str) -> Statement:
    # A number can stand only where a value does, and never for a table or a column.
    return parse(sql_text.bound(text, {name: _stand_in(text, name) for name in sql_text.names_in(text)}))


def _stand_in(text: str, name: str) -> Any:
    return [0] if re.search(rf"\bIN\s*:{name}\b", text, re.IGNORECASE) else 0


def _choices(schema: Any) -> Iterator[list[Any]]:
    if isinstance(schema, dict):
        if isinstance(schema.get("enum"), list):
            yield schema["enum"]
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _choices(part)
