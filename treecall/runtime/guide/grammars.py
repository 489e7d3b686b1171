"""Builds the grammars that hold a model to real names. Values are left free, and are checked afterwards."""

import json
from collections.abc import Iterable, Sequence

from treecall.runtime.guide.options import Option

CANNOT = "CANNOT"
"""A model with a table adapter writes this if no statement on the table does the task."""

_VALUES = r"""
value ::= text | number | "true" | "false"
text ::= "'" ([^'\n] | "''")* "'"
number ::= "-"? [0-9]+ ("." [0-9]+)?
values ::= value (", " value){0,9}
"""
_CONDITIONS = r"""
where ::= " WHERE " condition ((" AND " | " OR ") condition){0,5}
condition ::= test | "(" test (" OR " test){1,3} ")"
test ::= column (relation value | " NOT"? " LIKE " text | " NOT"? " IN (" values ")" | " IS " "NOT "? "NULL")
relation ::= " = " | " != " | " > " | " >= " | " < " | " <= "
term ::= column | "COUNT(*)" | ("COUNT(" | "COUNT(DISTINCT " | "SUM(" | "AVG(" | "MIN(" | "MAX(") column ")"
order ::= " ORDER BY " term (" DESC" | " ASC")? (" LIMIT " [1-9] [0-9]{0,3})?
"""
_SETTINGS = r"""
given ::= value | "NULL" | "[" values? "]"
row ::= given (", " given){0,24}
settings ::= setting (", " setting){0,7}
"""


def one_of(texts: Iterable[str]) -> str:
    return f"root ::= {_either(texts)}"


def or_cannot(grammar: str) -> str:
    return grammar.replace("root ::= ", f'root ::= "{CANNOT}" | ', 1)


def for_statement(
    option: Option, columns: Sequence[str], fields: Sequence[str], lists: Sequence[str], needed: Sequence[str]
) -> str:
    """Gives the grammar of a statement on one table.

    A write may set its `fields`, and has to set those `needed`. The `lists` hold several values.
    """
    table, first = _either([option.table]), _either([", ".join(needed)]) if needed else "field"
    arguments = ' ", " '.join(f"{_either([f'{name} = '])} given" for name in needed)
    arguments = f'{arguments} (", " settings)?' if needed else "settings?" if fields else ""
    roots = {
        "select": f'"SELECT " "DISTINCT "? term (", " term){{0,5}} " FROM " {table} where? group? order?',
        "update": f'"UPDATE " {table} " SET " settings where? order?',
        "delete": f'"DELETE FROM " {table} where? order?',
        "insert": f'"INSERT INTO " {table} " (" {first} (", " field){{0,9}} ") VALUES (" row ")"',
        "call": f'{_either([f"CALL {option.action}("])} {arguments} ") ON " {table} where? order?',
    }
    rules = [f'root ::= {roots[option.verb]} ";"', _VALUES]
    if option.verb != "insert":
        rules += [f"column ::= {_either(columns)}", _CONDITIONS]
    if option.verb == "select":
        rules.append('group ::= " GROUP BY " column')
    elif option.verb != "delete" and fields:
        edits = [f"{name} = list_{edit}({name}, " for name in lists for edit in ("add", "remove")]
        setting = 'setting ::= field " = " given' + (f' | ({_either(edits)}) values ")"' if edits else "")
        rules += [f"field ::= {_either(fields)}", setting, _SETTINGS]
    return "\n".join(rule.strip() for rule in rules)


def _either(texts: Iterable[str]) -> str:
    return " | ".join(json.dumps(text, ensure_ascii=False) for text in dict.fromkeys(texts))
