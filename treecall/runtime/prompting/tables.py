"""Chooses the tables that a model is shown beside `run_sql`."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from treecall.parsing.sheets import is_table
from treecall.runtime.log.events import Task
from treecall.runtime.tables.file_tables import table_name
from treecall.tools import Tool
from treecall.tools.resources import descriptions
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import stem, words

_MOST_SHOWN = 4
_MOST_NAMED = 24
_TASK_CHARS = 2000


def tables_for(task: Task, found: Sequence[Tool], tables: Tables) -> str:
    """Describes the tables of the tools that suit the task, and names others.

    It is empty if there are none.
    """
    files = [table_name(file) for file in task.files if is_table(file.name, file.media_type)]
    uses = filter(None, map(tables.resources.use_of, found))
    fitting = list(dict.fromkeys(use.resource for use in uses if tables.can_read(use.resource)))
    sources = {tool.source for tool in found}
    main = [one for one in tables.resources.by_importance if one.source in sources or not fitting]
    if not files and all(one.is_single or not tables.can_read(one) for one in (*fitting, *main)):
        return ""
    said = {stem(word) for word in words(task.requests[-1][-_TASK_CHARS:])}
    named = filter(tables.can_read, (one for one in main if _stems(one.name) <= said))
    # A large catalog has thousands, so no more are looked at than can be named.
    foremost = islice(filter(tables.can_read, main), _MOST_SHOWN + _MOST_NAMED + 1)
    ranked = list(dict.fromkeys((*fitting[:2], *islice(named, 2), *fitting[2:], *foremost)))
    lines = [descriptions.brief(tables.of(one), said, tables.name_of(one)) for one in ranked[:_MOST_SHOWN]]
    if others := [tables.name_of(one) for one in ranked[_MOST_SHOWN:]]:
        lines.append(
            f"Other tables: {', '.join(others[:_MOST_NAMED])}{', ...' if others[_MOST_NAMED:] else ''}"
        )
    return "\n".join([*lines, *([f"The user's files are tables too: {', '.join(files)}"] if files else [])])


@lru_cache(2**15)
def _stems(name: str) -> frozenset[str]:
    return frozenset(map(stem, words(name)))
