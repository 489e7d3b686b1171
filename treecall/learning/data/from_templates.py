"""Makes training examples and evaluation tasks out of templates."""

from collections import Counter
from collections.abc import AsyncIterator
from itertools import islice
from typing import Any

from treecall.errors import ConfigError
from treecall.learning.data.trees import Tree, tree_of_example
from treecall.models.dialects.dialect import Dialect
from treecall.retriever.templates import Template, Templates, fill, paths, text_of
from treecall.runtime.prompting.template_examples import Flop, Rehearsed, rehearse, writes_in
from treecall.runtime.service import Runtime

_TRIES = 3
"""This many fillings are tried for each example that is wanted."""


def check_writes(templates: Templates, runtime: Runtime, *, allowed: bool) -> None:
    catalog = runtime.catalog
    for name in (name for template in templates.templates for name in writes_in(template, catalog)):
        source = catalog.sources[catalog.tools[name].source]
        if not allowed or catalog.policy(name) != "allow":
            raise ConfigError(
                f"a template calls {name}, which is a write and would be sent for every example; to let it, "
                f"pass --allow-writes and set `writes: allow` on the source `{source.name}`"
            )


async def rehearsals(
    templates: Templates, runtime: Runtime, count: int, seed: int, flops: Counter[tuple[str, str]]
) -> AsyncIterator[tuple[Template, Rehearsed]]:
    limit, made = runtime.config.budget.observation_tokens, 0
    for filling in islice(templates.fillings(seed), _TRIES * count):
        if made == count:
            return
        try:
            yield filling.template, await rehearse(filling, runtime.catalog, runtime.observer, limit)
            made += 1
        except Flop as flop:
            flops["tasks", str(flop)] += 1


async def as_tree(made: Rehearsed, runtime: Runtime, dialect: Dialect) -> Tree:
    """Makes an example's tree, with the tools that a run would be offered and any that retrieval misses."""
    example = made.demonstration
    tools = [
        *await runtime.first_tools(example.task, dialect),
        *(runtime.catalog.tools[n] for n in example.tools),
    ]
    tree = tree_of_example(example, list(dict.fromkeys(tools)), made.shortened)
    tree.tables = runtime.catalog.tables()
    return tree


def as_task(number: int, template: Template, rehearsed: Rehearsed) -> dict[str, Any]:
    """Makes a task that is solved by the template's calls, and an answer with the values taken from them."""
    example, taken = rehearsed.demonstration, {name for call in template.calls for name in call.take}
    wanted = (path for path in sorted(paths(template.answer)) if path.partition(".")[0] in taken)
    values = (fill(f"{{{path}}}", rehearsed.values) for path in wanted)
    each = (member for value in values for member in (value if isinstance(value, list) else [value]))
    calls = [{"tool": made.call.name, "arguments": made.call.arguments} for made in example.calls]
    return {
        "id": f"task-{number}",
        "input": example.task,
        "tags": [f"{len(calls)} calls" if calls[1:] else "1 call"],
        "expect": {
            "answer": {"holds": [text for one in each if (text := text_of(one).strip())]},
            "calls": calls,
        },
    }
