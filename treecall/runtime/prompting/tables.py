"""Chooses the tables that a model is shown beside `run_sql`."""

from collections.abc import Sequence

from treecall.parsing.sheets import is_table
from treecall.runtime.log.events import Task
from treecall.runtime.tables.files import table_name
from treecall.tools import Tool
from treecall.tools.resources import descriptions
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded, stem, words

_MOST_SHOWN = 4
_MOST_NAMED = 24
_TASK_CHARS = 2000


def tables_for(task: Task, found: Sequence[Tool], tables: Tables) -> str:
    """Describes the tables of the tools that suit the task, and names others. Empty if there are none."""
    files = [table_name(file) for file in task.files if is_table(file.name, file.media_type)]
    of_tools = (tables.of_tool(tool) for tool in found)
    fitting = list({one.resource: one for one in of_tools if one and tables.can_read(one.resource)}.values())
    main = tables.by_importance(dict.fromkeys(tool.source for tool in found) if fitting else None)
    if not files and all(one.resource.is_single for one in (*fitting, *main)):
        return ""
    said = {stem(word) for word in words(task.requests[-1][-_TASK_CHARS:])}
    named = [one for one in main if {stem(word) for word in words(one.name)} <= said]
    ranked = list({one.resource: one for one in (*fitting[:2], *named[:2], *fitting[2:], *main)}.values())
    lines = [descriptions.brief(one, said, _name(one, tables)) for one in ranked[:_MOST_SHOWN]]
    if others := [_name(one, tables) for one in ranked[_MOST_SHOWN:]]:
        lines.append(
            f"Other tables: {', '.join(others[:_MOST_NAMED])}{', ...' if others[_MOST_NAMED:] else ''}"
        )
    return "\n".join([*lines, *([f"The user's files are tables too: {', '.join(files)}"] if files else [])])


def _name(table: Table, tables: Tables) -> str:
    return table.resource.full_name if folded(table.name) in tables.resources.shared_names else table.name
