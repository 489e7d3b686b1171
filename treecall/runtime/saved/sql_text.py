"""Finds the `:name` arguments and the values in a statement, and exchanges the one for the other."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from treecall.errors import InvalidCall
from treecall.runtime.saved.lifting import Lifter
from treecall.runtime.tables.syntax import MAX_CHARS, Dialect, as_sql

_ARGUMENT = re.compile(r":([A-Za-z_][A-Za-z0-9_]*)")
_PATTERN = re.compile(r"(%?)([^%]+)(%?)")
_MODIFIER = re.compile(r"now|localtime|utc|unixepoch|start of \w+|weekday \d|[+-]?[\d.]+ \w+s?")
_CLAUSES = (
    TokenType.SELECT,
    TokenType.WHERE,
    TokenType.GROUP_BY,
    TokenType.HAVING,
    TokenType.ORDER_BY,
    TokenType.LIMIT,
)
_BEFORE_NO_VALUE = (TokenType.ALIAS, TokenType.ARROW, TokenType.DARROW)


def names_in(text: str) -> list[str]:
    """Gives the names of a statement's arguments.

    Like every function here, it raises `InvalidCall` for a quote that is never closed.
    """
    return list(dict.fromkeys(found[1] for _, found in _arguments(text, _tokens(text))))


def bound(text: str, values: Mapping[str, Any]) -> str:
    """Gives the statement with a literal for each argument. No value can be read as anything else."""
    tokens, edits, chars = _tokens(text), [], len(text)
    for at, found in _arguments(text, tokens):
        value, before = values[found[1]], [one.token_type for one in tokens[max(at - 2, 0) : at]]
        if not isinstance(value, list):
            literal = _literal(value)
        elif before == [TokenType.IN, TokenType.L_PAREN]:
            literal = ", ".join(map(_literal, value))
        else:
            brackets = "({})" if before[-1:] == [TokenType.IN] else "[{}]"
            literal = brackets.format(", ".join(map(_literal, value)))
        if (chars := chars + len(literal) - len(found[0])) > MAX_CHARS:
            raise InvalidCall(f"With its arguments, a statement can have {MAX_CHARS:,} characters.")
        edits.append((found.start(), found.end(), literal))
    return _edited(text, edits)


def lifted(text: str, lifter: Lifter) -> str:
    """Gives the statement with an argument in place of each value that `lifter` makes one for."""
    tokens, edits = _tokens(text), []
    hint, clause, columns = "value", TokenType.SELECT, _inserted_columns(tokens)
    for at, token in enumerate(tokens):
        kind, before = token.token_type, tokens[at - 1].token_type
        is_called = tokens[at + 1 : at + 2] and tokens[at + 1].token_type == TokenType.L_PAREN
        if kind in (TokenType.VAR, TokenType.IDENTIFIER) and not is_called and before != TokenType.COLON:
            hint = token.text
        elif kind in _CLAUSES:
            clause = kind
        elif kind == TokenType.STRING and before not in _BEFORE_NO_VALUE:
            if argument := _for_text(token.text, columns.get(at, hint), before, lifter):
                edits.append((token.start, token.end + 1, argument))
        elif kind == TokenType.NUMBER and clause not in (TokenType.GROUP_BY, TokenType.ORDER_BY):
            is_limit = clause == TokenType.LIMIT
            name = "limit" if is_limit else columns.get(at, hint)
            number = _number(token.text)
            if number and (made := lifter.argument_for(number, name, is_setting=is_limit)):
                edits.append((token.start, token.end + 1, f":{made}"))
    return _edited(text, edits)


def _for_text(text: str, hint: str, before: TokenType, lifter: Lifter) -> str | None:
    if text.startswith(("$", "%Y", "%m", "%d", "%H", "%w", "%W")) and before != TokenType.LIKE:
        return None
    if _MODIFIER.fullmatch(text) and before in (TokenType.L_PAREN, TokenType.COMMA):
        return None
    pattern = _PATTERN.fullmatch(text) if before == TokenType.LIKE else None
    if pattern is None or lifter.has_date(text):
        name = lifter.argument_for(text, hint)
        return name and f":{name}"
    if not (name := lifter.argument_for(pattern[2], hint)):
        return None
    return " || ".join(["'%'"] * len(pattern[1]) + [f":{name}"] + ["'%'"] * len(pattern[3]))


def _inserted_columns(tokens: list[Token]) -> dict[int, str]:
    """Gives the column of each token in the rows of an INSERT's VALUES."""
    kinds = [token.token_type for token in tokens]
    if kinds[:1] != [TokenType.INSERT] or not {TokenType.VALUES, TokenType.L_PAREN} <= set(kinds):
        return {}
    start = kinds.index(TokenType.VALUES)
    names = [one.text for one in tokens[kinds.index(TokenType.L_PAREN) + 1 : start : 2]]
    columns, depth, column = {}, 0, 0
    for at, kind in enumerate(kinds[start:], start):
        depth += (kind in (TokenType.L_PAREN, TokenType.L_BRACKET)) - (
            kind in (TokenType.R_PAREN, TokenType.R_BRACKET)
        )
        if kind == TokenType.COMMA and depth <= 1:
            column = column + 1 if depth else 0
        if column < len(names):
            columns[at] = names[column]
    return columns


def _number(text: str) -> int | float | None:
    """Reads a numeral, or gives None for one that a float would round, which stays in the statement."""
    if text.isdecimal() and len(text) <= 40:
        return int(text)
    if re.fullmatch(r"[0-9]+\.[0-9]+", text) and repr(float(text)) == text:
        return float(text)
    return None


def _tokens(text: str) -> list[Token]:
    try:
        return Dialect().tokenize(text)
    except sqlglot.TokenError:
        raise InvalidCall("The SQL has a quote or a comment that is never closed.") from None


def _arguments(text: str, tokens: list[Token]) -> Iterator[tuple[int, re.Match[str]]]:
    for at, token in enumerate(tokens):
        if token.token_type == TokenType.COLON and (found := _ARGUMENT.match(text, token.start)):
            yield at, found


def _literal(value: Any) -> str:
    if isinstance(value, bool):
        return as_sql(exp.Boolean(this=value))
    return as_sql(exp.Literal.string(value) if isinstance(value, str) else exp.Literal.number(value))


def _edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    """Applies edits to a text, with spaces so that no new part and its neighbour make, say, `--`."""
    parts, done = [], 0
    for start, end, new in edits:
        left = "" if text[start - 1 : start] in " \n([" else " "
        right = "" if text[end : end + 1] in " \n)],;" else " "
        parts += [text[done:start], left, new, right]
        done = end
    return "".join([*parts, text[done:]])
