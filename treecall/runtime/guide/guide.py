"""Proposes the turns of a guided run: a table, then a statement, and then its result or a way back.

Each is a node of the run's tree, so any planner can search over them.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from treecall.models.dialects.dialect import Call, Guided, Turn
from treecall.models.dialects.programs import as_statement
from treecall.runtime.grounding.views import View
from treecall.runtime.guide import answers, confidence, grammars, questions
from treecall.runtime.guide.attempt import Attempt
from treecall.runtime.guide.cards import card_of, facts_of, shown_facets
from treecall.runtime.guide.changes import Fields
from treecall.runtime.guide.choosing import Chooser
from treecall.runtime.guide.options import Option
from treecall.runtime.guide.setting import RunSetting
from treecall.runtime.guide.signals import DeadEnd, Impossible, Missing, Several
from treecall.runtime.guide.writing import as_written, change_in_words, literal
from treecall.runtime.log.events import Decided, Proposed
from treecall.runtime.programs.statement_calls import as_markdown, table_of
from treecall.runtime.prompting.prompter import Prompter
from treecall.runtime.tree import Node, Result

_TRIES_AT_A_TABLE = 2
_NO_ANSWER = "I could not find that out, since I cannot get it from this API."
_NOTHING_CHANGED = "I cannot do that with this API, so nothing was changed."


class Guide:
    def __init__(self, setting: RunSetting) -> None:
        self._setting = setting
        self._journal = setting.journal
        self._chooser = Chooser(setting)
        self._attempts: dict[str, Attempt] = {}
        """These are the attempts so far, by the statement that is run."""

    async def propose(
        self, node: Node, tried: Sequence[Turn], prompter: Prompter
    ) -> Proposed | Decided | None:
        """Proposes the next turn at a node, or gives None to leave it to calls and programs.

        `tried` are the turns that the node has had.
        """
        if node.turn is None and not tried:
            return await self._chooser.first(prompter)
        if node.turn is None:
            return self._chooser.next(tried) if all(one.guided for one in tried) else None
        if (step := node.turn.guided) is None:
            return None
        if not step.statement:
            return await self._write(node, step, tried, prompter)
        turn = await self._conclude(node, step) if not tried else Turn("give_up", guided=step)
        return self._journal.record(Decided(node.id, turn))

    async def enter(self, call: Call) -> Result:
        """Carries out `choose_table`, whose result is what the model is shown of the table."""
        option, view = await self._setting.entered(Guided(**call.arguments))
        return Result(await asyncio.to_thread(self._card, option, view), ok=True)

    def last_word(self, turns: Sequence[Turn]) -> str:
        """Says why there is no answer. The first table was the likeliest, so its reason counts."""
        reasons = [one for one in turns if one.kind == "give_up" and one.text]
        is_change = any(one.guided and one.guided.verb != "select" for one in turns)
        if whole := next((one.text for one in reasons if one.guided and one.guided.is_whole), None):
            return whole
        return " ".join([_NOTHING_CHANGED if is_change else _NO_ANSWER, *(one.text for one in reasons[:1])])

    async def _write(
        self, node: Node, step: Guided, tried: Sequence[Turn], prompter: Prompter
    ) -> Proposed | Decided:
        below = (one.turn for one in self._journal.state.nodes if one.gave_up and one.descends_from(node))
        blamed = [one.guided.blames for one in below if one and one.guided]
        if not node.results[0].ok or not all(blamed) or len(tried) >= _TRIES_AT_A_TABLE:
            return self._journal.record(Decided(node.id, Turn("give_up", guided=step)))
        option, view = await self._setting.entered(step)
        # Told what is wrong, a small model writes the same again. So it is not shown that column.
        question, grammar = await asyncio.to_thread(self._question, option, view.without(blamed))
        if self._setting.is_taught:
            grammar = grammars.or_cannot(grammar)
        shots = await self._setting.examples_on(option)
        form = questions.SELECT if option.verb == "select" else questions.CHANGE
        reply = await prompter.narrow(
            form.prompt(question, grammar, shots, is_taught=self._setting.is_taught)
        )
        text = questions.text_of(reply)
        written = replace(step, statement=text or ";", odds=questions.least_odds(reply))
        turn = await self._checked(text, written, tried, step.odds)
        return prompter.proposed(node.id, replace(turn, thought=text), reply)

    async def _checked(self, text: str, step: Guided, tried: Sequence[Turn], belief: float | None) -> Turn:
        """Turns a statement into a turn.

        One that cannot be right becomes a call that is not made, so that the tree shows why.
        """
        try:
            attempt = await self._attempt(text, step)
            if any(one.calls == (as_statement(attempt.sql),) for one in tried):
                raise DeadEnd("The statement is the same as before.")
        except Several as several:
            return Turn("question", text=answers.inert(str(several)), guided=step)
        except DeadEnd as end:
            call = replace(as_statement(text), problem=str(end))
            return Turn("call", calls=(call,), guided=_after(end, step))
        is_retry = any(one.gave_up for one in self._journal.state.nodes)
        doubts = [*attempt.doubts, *filter(None, [confidence.doubt(step, belief, is_retry=is_retry)])]
        words = "" if step.verb == "select" else change_in_words(attempt.simple)
        step = replace(step, statement=as_written(attempt.simple), doubt=" ".join(doubts), words=words)
        self._attempts[attempt.sql] = attempt
        return Turn("call", calls=(as_statement(attempt.sql),), guided=step)

    async def _attempt(self, text: str, step: Guided) -> Attempt:
        if text == grammars.CANNOT:
            raise DeadEnd(f"The model found no one statement on {step.table} that does it.")
        option, view = await self._setting.entered(step)
        setting = self._setting
        attempt = Attempt(
            text, option, view, setting.known_scene, setting.before, is_taught=setting.is_taught
        )
        await (
            attempt.prepare_read() if step.verb == "select" else attempt.prepare_write(self._setting.rehearse)
        )
        return attempt

    async def _conclude(self, node: Node, step: Guided) -> Turn:
        ((call, result),) = node.outcomes
        table = await table_of(result, self._journal)
        if call.problem:
            return _giving_up(call.problem, step)
        if table is None:
            return _giving_up(result.observation, step)
        if step.verb != "select":
            self._setting.forget(step)
            if table.rows and not node.wrote:
                refused = f"I could not do that, and nothing was changed.\n\n{as_markdown(table)}"
                return _giving_up(refused, _after(Impossible(), step))
            return Turn("answer", text=answers.inert(answers.of_writes(table, step.words)), guided=step)
        try:
            assert node.turn is not None
            attempt = self._attempts.get(call.arguments["sql"]) or await self._attempt(
                node.turn.thought, step
            )
            text = attempt.answer(table)
        except (DeadEnd, Several) as end:
            return _giving_up(str(end), _after(end, step))
        later = (one for one in attempt.doubts if one not in step.doubt)
        step = replace(step, doubt=" ".join([step.doubt, *later]).strip())
        if step.doubt and not self._is_agreed(node):
            unsure = f"{answers.UNSURE} {step.doubt}\n\n{text}"
            return replace(_giving_up(unsure, replace(step, is_whole=True)), thought=step.doubt)
        return Turn("answer", text=answers.inert(text), guided=step)

    def _is_agreed(self, node: Node) -> bool:
        """Says whether another statement has come to the same result."""
        others = (one for one in self._journal.state.nodes if one is not node and one.results)
        return any(
            one.results[0].ok and one.results[0].observation == node.results[0].observation for one in others
        )

    def _card(self, option: Option, view: View) -> str:
        scene = self._setting.known_scene
        return card_of(view, option.table, scene.wording, scene.names_for(view))

    def _question(self, option: Option, view: View) -> tuple[str, str]:
        """Gives the question for a statement, and its grammar."""
        fields = Fields(option, view, self._setting.known_scene)
        lines = [self._card(option, view), *self._setting.lines_of_the_task("Task", view)]
        days = self._setting.known_scene.said.days
        lines += [f"Date: {', '.join(map(literal, days))}"] if days else []
        lines += [f"Found: {', '.join(facts)}"] if (facts := list(dict.fromkeys(facts_of(view)))) else []
        lines += [fields.offer(shown_facets(view))] if option.verb != "select" else []
        lists = [name for name, one in view.facets.items() if one.is_list and not one.is_part]
        return "\n".join(lines), grammars.for_statement(
            option, list(view.facets), fields.names, lists, fields.needed
        )


def _after(end: Exception, step: Guided) -> Guided:
    return replace(
        step,
        blames=end.column if isinstance(end, DeadEnd) else "",
        is_whole=isinstance(end, Missing | Impossible),
    )


def _giving_up(reason: str, step: Guided) -> Turn:
    return Turn("give_up", thought=reason, text=answers.inert(reason), guided=step)
