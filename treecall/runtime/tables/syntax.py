"""Parses one statement. A write is turned into the query that chooses its rows and works out its values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import sqlglot
from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.tokenizer_core import Token, TokenType

from treecall.errors import InvalidCall
from treecall.tools.schema.numerals import exact_json, read_float

Node = exp.Expr
Verb = Literal["select", "insert", "update", "delete", "call", "describe", "show"]
Edit = Literal["set", "add", "remove"]

MAX_CHARS = 100_000
ROW = "#row"
"""This hidden column numbers a table's rows."""

_EDITS: dict[str, Edit] = {
    **dict.fromkeys(("list_add", "list_append", "array_append", "array_add"), "add"),
    **dict.fromkeys(("list_remove", "array_remove"), "remove"),
}
_DIGITS_OF_A_FLOAT = 16
_KNOWN = "SELECT, INSERT, UPDATE, DELETE, CALL, EXPLAIN, DESCRIBE or SHOW TABLES"
_NAME_IN_BRACKETS = re.compile(r"\[(?!(?:true|false|null)\])([^\W\d][\w ]*)\]", re.IGNORECASE)


# sqlglot goes by the name: a class called `Dialect` is registered as its default dialect, "".
class Dialect(SQLite):
    """Parses SQLite's SQL, but square brackets make a list and a JSON path stays as written."""

    class Tokenizer(SQLite.Tokenizer):
        IDENTIFIERS: ClassVar = ['"', "`"]
        COMMANDS: ClassVar = set()

    def to_json_path(self, path: Any) -> Any:
        return path


@dataclass(frozen=True, slots=True)
class Assignment:
    """An assignment sets or edits one column. Its value is the next column of the statement's query."""

    column: str
    edit: Edit = "set"
    path: tuple[str, ...] = ()
    """These keys lead to the part of the column which is set, if that is not all of it."""
    holds: Literal["flag", "json", ""] = ""
    """This says what the value was written as, since SQLite will give only a number or a text."""


Given = Sequence[tuple[Assignment, Any]]
"""These are the assignments of a write, each with its value for one row."""


@dataclass(frozen=True, slots=True)
class Statement:
    verb: Verb
    query: exp.Query
    """For a write other than an insert, the query's first column is the number of a row of the target."""
    target: exp.Table | None = None
    assignments: tuple[Assignment, ...] = ()
    action: str = ""
    is_explained: bool = False

    @property
    def is_write(self) -> bool:
        return self.verb in ("insert", "update", "delete", "call") and not self.is_explained


def parse(text: str) -> Statement:
    """Parses one statement. Raises `InvalidCall` if it is too long, or not valid."""
    if len(text) > MAX_CHARS:
        raise InvalidCall(f"A statement can have {MAX_CHARS:,} characters. Attach long lists as a file.")
    try:
        return _parse(_with_quoted_names(text.removeprefix("\ufeff")))
    except sqlglot.ParseError as error:
        first = error.errors[0] if error.errors else {}
        near = f"{first.get('start_context', '')[-30:]}{first.get('highlight', '')}".strip()
        cause = re.sub(r" for <class.*| but got <Token.*", "", first.get("description", "")).rstrip(".")
        raise InvalidCall(f"The SQL is not valid at the end of `{near}`: {cause}.") from None
    except sqlglot.TokenError:
        raise InvalidCall("The SQL has a quote or a comment that is never closed.") from None
    except RecursionError:
        raise InvalidCall("The SQL is nested too deeply. Use IN (...) for a long run of ORs.") from None


def as_sql(node: Node, *, quoted: bool = False) -> str:
    return node.sql(Dialect, identify=quoted, comments=False, unsupported_level=sqlglot.ErrorLevel.IGNORE)


def column(name: str, table: str = "") -> exp.Column:
    return exp.column(name, table or None, quoted=True)


def function(name: str, *arguments: Node) -> exp.Anonymous:
    return exp.Anonymous(this=name, expressions=list(arguments))


def called(node: Node) -> str:
    """Gives the name of the function that a node calls, in lower case, or else an empty text."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    return node.sql_name().lower() if isinstance(node, exp.Func) else ""


def _with_quoted_names(text: str) -> str:
    """Quotes the names in square brackets, since bare words there are a name, as in SQLite, and no list."""
    openings = [one.start for one in Dialect().tokenize(text) if one.token_type == TokenType.L_BRACKET]
    for found in filter(None, (_NAME_IN_BRACKETS.match(text, at) for at in openings)):
        text = f'{text[: found.start()]}"{found[1]}"{text[found.end() :]}'
    return text


def _parse(text: str) -> Statement:
    tokens = Dialect().tokenize(text)
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise InvalidCall(f"The statement is empty. Write {_KNOWN}.")
    if any(token.token_type == TokenType.SEMICOLON for token in tokens):
        raise InvalidCall("Send one statement at a time.")
    text, words = text[: tokens[-1].end + 1], [token.text.upper() for token in tokens[:3]]
    if words[0] == "EXPLAIN":
        last = tokens[2 if words[1:] == ["QUERY", "PLAN"] else 0]
        return replace(_parse(text[last.end + 1 :]), is_explained=True)
    if words == ["SHOW", "TABLES"]:
        return Statement("show", exp.Select())
    if words[0] in ("DESCRIBE", "DESC") and tokens[1:]:
        table = sqlglot.parse_one(text[tokens[1].start :], dialect=Dialect, into=exp.Table)
        return Statement("describe", exp.Select(), table)
    if words[0] == "CALL":
        return _call(text, tokens)
    if words[0] not in ("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "VALUES", "("):
        raise InvalidCall(f"A statement begins with {_KNOWN}, and not with `{tokens[0].text[:40]}`.")
    return _statement(sqlglot.parse_one(text, dialect=Dialect))


def _statement(node: Node) -> Statement:
    for placeholder in node.find_all(exp.Placeholder, exp.Parameter):
        raise InvalidCall(f"Write a value in place of `{as_sql(placeholder)}`.")
    for clause in ("returning", "conflict", "alternative", "into"):
        if node.args.get(clause):
            raise InvalidCall("There is no RETURNING, ON CONFLICT or INTO. A write's result lists its rows.")
    while isinstance(node, exp.Subquery):
        node = node.this
    match node:
        case exp.Query():
            return Statement("select", node)
        case exp.Values():
            return Statement("select", exp.Select(expressions=[exp.Star()]).from_(node))
        case exp.Insert():
            return _insert(node)
        case exp.Update():
            if not node.expressions:
                raise InvalidCall("SET takes `column = value`, one column at a time.")
            pairs = [pair for one in node.expressions for pair in _assigned(one, node.this.alias_or_name)]
            return _change("update", node, pairs)
        case exp.Delete():
            return _change("delete", node, [])
    raise InvalidCall(f"That is not one of {_KNOWN}.")


def _insert(node: exp.Insert) -> Statement:
    if not isinstance(node.this, exp.Schema) or node.expression is None:
        raise InvalidCall("Name the columns, as in INSERT INTO table (a, b) VALUES (1, 'x').")
    names, query = [one.name for one in node.this.expressions], node.expression
    if len({name.lower() for name in names}) < len(names):
        raise InvalidCall("INSERT names a column twice.")
    if isinstance(query, exp.Values):
        if any(len(row.expressions) != len(names) for row in query.expressions):
            raise InvalidCall(f"Each row of VALUES needs {len(names)} values, one for each column.")
        if any(one.name.upper() == "DEFAULT" for one in query.find_all(exp.Var)):
            raise InvalidCall("There is no DEFAULT. Leave that column out.")
    if not isinstance(query, exp.Select | exp.SetOperation) or node.args.get("with_"):
        inner = query if isinstance(query, exp.Values | exp.Subquery) else exp.Subquery(this=query)
        query = exp.Select(expressions=[exp.Star()], from_=exp.From(this=inner), with_=node.args.get("with_"))
    return Statement("insert", query, node.this.this, tuple(map(Assignment, names)))


def _change(verb: Verb, node: Node, pairs: list[tuple[Assignment, Node]]) -> Statement:
    target = node.this
    if not isinstance(target, exp.Table) or not target.name or node.args.get("tables"):
        raise InvalidCall(f"{verb.upper()} takes one table. Use a subquery in WHERE for the others.")
    if node.args.get("where") is None:
        raise InvalidCall(
            f"{verb.upper()} needs a WHERE that says which rows it is for. For every row, write WHERE true."
        )
    others = [node.args["from_"].this] if node.args.get("from_") else node.args.get("using") or []
    joins = target.args.pop("joins", None) or []
    for other in others:
        joins += [exp.Join(this=other), *(other.args.pop("joins", None) or [])]
    query = exp.Select(
        expressions=[column(ROW, target.alias_or_name), *(value for _, value in pairs)],
        from_=exp.From(this=target),
        joins=joins,
        **{clause: node.args.get(clause) for clause in ("with_", "where", "order", "limit")},
    )
    return Statement(verb, query, target, tuple(assignment for assignment, _ in pairs))


def _assigned(node: Node, alias: str) -> list[tuple[Assignment, Node]]:
    if not isinstance(node, exp.EQ) or not isinstance(node.this, exp.Column):
        raise InvalidCall("SET takes `column = value`, one column at a time.")
    parts = [part.name for part in node.this.parts]
    name, *inner = parts[1:] if parts[1:] and parts[0].lower() == alias.lower() else parts
    if inner:
        return [(Assignment(name, path=tuple(inner), holds=_holds(node.expression)), node.expression)]
    return _edits(name, node.expression) or [(Assignment(name), node.expression)]


def _holds(value: Node) -> Literal["flag", "json", ""]:
    if isinstance(value.unnest(), exp.Boolean | exp.Predicate | exp.Not | exp.Connector):
        return "flag"
    makers = ("json", "json_array", "json_object", "json_set", "json_group_array")
    return "json" if isinstance(value, exp.Array | exp.JSONObject) or called(value) in makers else ""


def exact_decimals(query: Node) -> dict[float, float]:
    """Gives the decimals to be written that SQLite would round, each by the float that it becomes."""
    found: dict[float, float] = {}
    for node in query.find_all(exp.Literal):
        is_long = node.is_number and not node.is_int and len(node.name) > _DIGITS_OF_A_FLOAT
        if is_long and not node.find_ancestor(exp.Where):
            number = read_float(f"-{node.name}" if isinstance(node.parent, exp.Neg) else node.name)
            if exact_json(found.setdefault(float(number), number)) != exact_json(number):
                raise InvalidCall(f"{node.name} is too near another number. Write each in its own statement.")
    return found


def _edits(name: str, value: Node) -> list[tuple[Assignment, Node]] | None:
    """Reads `list_remove(list_add(labels, 'a'), 'b')` as its steps, and gives None for any other value."""
    if isinstance(value, exp.Column):
        return [] if value.name.lower() == name.lower() else None
    edit = _EDITS.get(called(value))
    arguments = list(value.expressions if isinstance(value, exp.Anonymous) else value.iter_expressions())
    if edit is None or not arguments or (before := _edits(name, arguments[0])) is None:
        return None
    return [*before, *((Assignment(name, edit), item) for item in arguments[1:])]


def _call(text: str, tokens: list[Token]) -> Statement:
    """Reads `CALL action(name = value) ON table WHERE ...` by way of the UPDATE that it looks like."""
    depth, end = 0, len(tokens)
    for at, token in enumerate(tokens):
        depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(token.token_type, 0)
        if not depth and token.token_type == TokenType.ON and at > 1:
            end = at
            break
    has_arguments = end > 3 and tokens[2].token_type == TokenType.L_PAREN
    if end + 1 >= len(tokens) or not (has_arguments or end == 2):
        raise InvalidCall("Write CALL action(name = value, ...) ON table WHERE condition.")
    chosen = sqlglot.parse_one(f"DELETE FROM {text[tokens[end + 1].start :]}", dialect=Dialect)
    given = text[tokens[2].start : tokens[end - 1].end + 1] if has_arguments else "()"
    pairs = []
    for argument in sqlglot.parse_one(f"action{given}", dialect=Dialect).expressions:
        if not isinstance(argument, exp.EQ | exp.Kwarg | exp.PropertyEQ):
            raise InvalidCall(f"Name each argument of {tokens[1].text}, as in (name = value).")
        pairs.append((Assignment(argument.this.name), argument.expression))
    return replace(_change("call", chosen, pairs), action=tokens[1].text)
