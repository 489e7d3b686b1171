"""Makes a run's model calls: counted against the budget, logged, and retried after an overflow."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from treecall.errors import ContextOverflow, ModelError
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.dialects.dialect import Dialect, Transcript, Turn
from treecall.models.engines.engine import Completion, Engine, Prompt
from treecall.runtime.log.events import Asked, ContextShrunk, Proposed
from treecall.runtime.log.journal import Journal
from treecall.runtime.prompting import hints
from treecall.runtime.prompting.history import History
from treecall.runtime.tree import Node


class BudgetSpent(BaseException):
    """Unwinds the planner, which cannot catch it by accident. The runtime then answers as best it can."""


class Prompter:
    def __init__(self, journal: Journal, engine: Engine, dialect: Dialect, history: History) -> None:
        self._journal = journal
        self._engine = engine
        self._dialect = dialect
        self._history = history
        self._shown = ""
        """This is the output of the call under way, as far as a client has been sent some of it."""

    async def propose(
        self,
        node: Node,
        tail: Sequence[str],
        without: frozenset[str],
        among: tuple[str, ...],
        sampling: Mapping[str, Any],
        final: bool,
    ) -> Proposed:
        def render(transcript: Transcript) -> Prompt:
            late = hints.for_late_tools(transcript.late_tools) if self._dialect.tools_in_history else []
            late += hints.for_source_notes(transcript.all_tools)
            if without or among:
                transcript = replace(transcript, withheld=transcript.withheld | without, must_call=among)
            prompt = self._dialect.next_turn(
                transcript, [*late, *hints.for_withheld(transcript.withheld), *tail, *hints.for_choice(among)]
            )
            prompt = replace(prompt, sampling={**prompt.sampling, **sampling}) if sampling else prompt
            return self._drafted(prompt) if final else prompt

        completion = await self._complete(node, render, last=False)
        transcript = self._history.at(node)
        transcript = replace(transcript, must_call=among) if among else transcript
        turn, *others = (self._dialect.parse(one, transcript) for one in (completion, *completion.others))
        return self._journal.record(
            Proposed(self._next_number, node.id, turn, completion.tokens, tuple(others))
        )

    async def ask(self, node: Node, question: str, choices: Sequence[str], *, last: bool) -> Asked:
        def render(transcript: Transcript) -> Prompt:
            prompt = self._dialect.question(transcript, question, choices)
            return self._drafted(prompt) if last else prompt

        completion = await self._complete(node, render, last=last)
        turn = self._dialect.parse(completion, self._history.at(node))
        text = turn.text if turn.kind == "answer" else ""
        text = text.strip('"') if choices else text
        return self._journal.record(Asked(self._next_number, node.id, question, text, completion.tokens))

    async def ask_for_json(self, node: Node, question: str, schema: Mapping[str, Any]) -> Asked:
        completion = await self._complete(
            node, lambda t: replace(self._dialect.question(t, question, ()), schema=schema), last=True
        )
        text = split_thinking(completion.text)[1]
        return self._journal.record(Asked(self._next_number, node.id, question, text, completion.tokens))

    async def narrow(self, prompt: Prompt) -> Completion:
        """Asks a question that stands alone. Its answer needs no further call to be told."""
        budget = self._journal.task.budget
        if self._journal.state.model_calls >= budget.model_calls:
            raise BudgetSpent
        try:
            async with asyncio.timeout(self._journal.seconds_left):
                sampling = {**self._journal.task.sampling, **prompt.sampling}
                return await self._engine.complete(
                    replace(prompt, sampling=sampling, session=self._journal.run)
                )
        except TimeoutError:
            raise BudgetSpent from None

    def proposed(self, node: int, turn: Turn, reply: Completion) -> Proposed:
        """Logs the turn that a narrow question has led to."""
        return self._journal.record(Proposed(self._next_number, node, turn, reply.tokens))

    @property
    def _next_number(self) -> int:
        return self._journal.state.model_calls + 1

    def _drafted(self, prompt: Prompt) -> Prompt:
        """Has the answer passed on as it is written, if anyone wants that and it will not be rewritten."""
        task = self._journal.task
        if not task.streams or task.answer_schema is not None:
            return prompt

        def show(text: str) -> None:
            if text.startswith(self._shown):
                self._journal.draft(draft := self._dialect.draft(text, prompt))
                self._shown = text if draft else self._shown

        return replace(prompt, on_text=show)

    async def _complete(
        self, node: Node, render: Callable[[Transcript], Prompt], *, last: bool
    ) -> Completion:
        """Calls the model within the budget.

        Until the `last`, a call and some time are kept for the answer.
        """
        budget, state = self._journal.task.budget, self._journal.state
        seconds = budget.seconds - self._journal.elapsed if last else self._journal.seconds_left
        if state.model_calls + (state.has_findings and not last) >= budget.model_calls or seconds <= 0:
            raise BudgetSpent
        try:
            async with asyncio.timeout(seconds):
                return await self._within_context(node, render)
        except TimeoutError:
            raise BudgetSpent from None

    async def _within_context(self, node: Node, render: Callable[[Transcript], Prompt]) -> Completion:
        while True:
            prompt = render(self._history.at(node))
            try:
                sampling = {**self._journal.task.sampling, **prompt.sampling}
                self._shown = ""
                completion = await self._engine.complete(
                    replace(prompt, sampling=sampling, session=self._journal.run)
                )
            except ContextOverflow as error:
                if not await self._history.shrink(node):
                    raise ContextOverflow(
                        "the task and its tools do not fit the model's context, even with results cut short; "
                        "shorten the task, lower retrieval.k, or serve the model with a longer context "
                        f"({error})"
                    ) from error
                self._journal.record(ContextShrunk(node.id))
                continue
            if not completion.text.startswith(self._shown):
                raise ModelError(
                    "the model server broke off an answer that was being streamed; send the task again"
                )
            return completion
