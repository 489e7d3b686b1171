"""Turns trees into supervised examples and preference pairs, worded by the dialect that prompts the model."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TextIO

from treecall.evaluation.lines import digest
from treecall.learning.data import rule_verification
from treecall.learning.data.rows import line
from treecall.learning.data.trees import Tree
from treecall.models.dialects.dialect import Dialect, Transcript
from treecall.models.dialects.native import Native
from treecall.models.dialects.programs import RUN_PROGRAM, RUN_SQL
from treecall.models.engines.embedded.chat import template_message
from treecall.models.engines.engine import Completion
from treecall.runtime import Node
from treecall.runtime.follow_ups import without_recalled
from treecall.runtime.prompting.hints import for_date

Approves = Callable[[Tree, Node], Awaitable[bool]]
"""Such a function is the second layer of verification, which judges a whole path."""

_FIRST_DAY, _DAYS = datetime(2024, 1, 1, tzinfo=UTC), 3650


class Harvest:
    def __init__(
        self,
        dialect: Dialect,
        examples: TextIO | None,
        pairs: TextIO | None,
        judge: Approves | None = None,
        *,
        dated: bool = False,
        verifies: bool = True,
    ) -> None:
        self.kept = Counter({kind: 0 for kind, file in (("examples", examples), ("pairs", pairs)) if file})
        self.rejects: Counter[tuple[str, str]] = Counter()
        """The rejects are counted by the kind of thing and the cause."""
        self.advice = ""
        self.dialect = dialect
        self._files = {"examples": examples, "pairs": pairs}
        self._judge = judge
        self._dated = dated
        self._verifies = verifies
        self._written: set[str] = set()

    async def add(self, tree: Tree) -> None:
        if not tree.ends:
            self.rejects["tasks", "no path succeeded"] += 1
        steps: dict[Node, None] = {}
        for end in dict.fromkeys(tree.ends):
            problem = rule_verification.path_problem(tree, end) if self._verifies else None
            if problem is None and self._judge and not await self._judge(tree, end):
                problem = "the judge did not pass it"
            if problem:
                self.rejects["tasks", problem] += 1
            else:
                steps |= dict.fromkeys(end.path)
        for node in steps:
            assert node.parent is not None
            before = self._before(tree, node)
            problem = rule_verification.step_problem(node, before) if self._verifies else None
            self._put("examples", problem, tree, before, completion=node)
            for other in tree.children(node.parent):
                if other not in steps:
                    cause = rule_verification.pair_problem(tree, node, other) or (
                        problem and f"the better side: {problem}"
                    )
                    self._put("pairs", cause, tree, before, chosen=node, rejected=other)

    def example(self, tree: Tree, node: Node) -> dict[str, Any] | None:
        """Gives a step's row without verifying or writing it, or None if the dialect cannot say it."""
        return self._row(self._before(tree, node), {"completion": node})

    def shown(self, tree: Tree, node: Node) -> Transcript:
        """Gives what the model has before it when it takes this step."""
        return _with_programs_as_served(self._before(tree, node), self.dialect)

    def report(self) -> str:
        made = [f"{count:,} {kind}" for kind, count in self.kept.items()]
        return "\n".join(filter(None, [f"Wrote {' and '.join(made)}.", self.rejections(), self.advice]))

    def rejections(self) -> str:
        lines = [f"{count:8,} {kind}: {cause}" for (kind, cause), count in self.rejects.most_common(30)]
        return "\n".join(["Rejected:", *lines]) if lines else ""

    def _before(self, tree: Tree, node: Node) -> Transcript:
        assert node.parent is not None
        before = tree.transcript(node.parent)
        if not self._dated:
            return before
        # What was never a run gets a day of its own, so that the model learns no one date by heart.
        day = tree.began or _FIRST_DAY + timedelta(int(digest(before.task), 16) % _DAYS)
        return replace(before, today=for_date(day))

    def _put(self, kind: str, problem: str | None, tree: Tree, before: Transcript, **replies: Node) -> None:
        if (file := self._files[kind]) is None:
            return
        row = None if problem else self._row(before, replies)
        if row is None or (key := digest(row)) in self._written:
            self.rejects[kind, problem or ("a duplicate" if row else "the dialect cannot say it")] += 1
            return
        self._written.add(key)
        self.kept[kind] += 1
        file.write(line(row | tree.labels))

    def _row(self, before: Transcript, replies: dict[str, Node]) -> dict[str, Any] | None:
        dialect = self.dialect if before.tools else Native()
        turns = [
            *(step.turn for step in before.steps),
            *filter(None, (node.turn for node in replies.values())),
        ]
        has_program = any(call.name == RUN_PROGRAM.name for turn in turns for call in turn.calls)
        if has_program and dialect.programs == "never" and RUN_PROGRAM in before.tools:
            return None
        if not isinstance(dialect, Native):
            if (
                any(call.name == RUN_SQL.name for turn in turns for call in turn.calls)
                and RUN_SQL in before.tools
            ):
                return None
            before = replace(before, tools=tuple(tool for tool in before.tools if tool is not RUN_SQL))
        before = _with_programs_as_served(before, dialect)
        prompt = dialect.next_turn(before, ())
        row: dict[str, Any] = {"prompt": [template_message(message) for message in prompt.messages]}
        for name, node in replies.items():
            assert node.turn is not None
            message = dialect.write(node.turn, len(before.steps))
            read = dialect.parse(Completion(message.content, tool_calls=message.tool_calls), before)
            is_same = dialect.programs == "only" or str(read) == str(node.turn)  # Calls become a program.
            if read.kind != node.turn.kind or not is_same:
                return None
            row[name] = [template_message(message)]
        if prompt.tools:  # As text, which TRL takes, since a table cannot hold schemas of every shape.
            row["tools"] = json.dumps(prompt.tools)
        *earlier, task = (without_recalled(one.content) for one in before.conversation if one.role == "user")
        return row | {"task": task} | ({"earlier_tasks": earlier} if earlier else {})


def _with_programs_as_served(before: Transcript, dialect: Dialect) -> Transcript:
    if dialect.programs == "never":
        return replace(before, tools=tuple(tool for tool in before.tools if tool is not RUN_PROGRAM))
    if dialect.programs == "only" and RUN_PROGRAM not in before.tools:
        return replace(before, tools=(*before.tools, RUN_PROGRAM))
    return before
