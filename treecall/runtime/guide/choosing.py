"""Asks the first narrow question: which table and, for a change, which verb."""

import asyncio
from collections.abc import Sequence

from treecall.models.dialects.dialect import Call, Guided, Turn
from treecall.models.dialects.programs import CHOOSE_TABLE
from treecall.runtime.grounding.phrases import roots_in
from treecall.runtime.grounding.samples import is_proved
from treecall.runtime.guide import grammars, questions
from treecall.runtime.guide.options import Option, beliefs, options_in, short_title
from treecall.runtime.guide.setting import RunSetting
from treecall.runtime.log.events import Decided, Proposed
from treecall.runtime.prompting.prompter import Prompter

_WORTH_A_TRY = 0.02


class Chooser:
    def __init__(self, setting: RunSetting) -> None:
        self._setting = setting
        self._journal = setting.journal
        self._beliefs: dict[Option, float] = {}

    async def first(self, prompter: Prompter) -> Proposed | Decided | None:
        """Proposes the first table.

        Gives None if none fits, or the model prefers a tool that is no table's.
        """
        scene = await self._setting.scene()
        if not (offers := await asyncio.to_thread(options_in, scene, is_taught=self._setting.is_taught)):
            return None
        options = [one for some in offers.values() for one in some]
        nouns = roots_in(" ".join(one.resource.noun for one in options))
        tools = [one for one in self._setting.other_tools if not roots_in(one.name) & nouns]
        if not (options[1:] or tools or scene.is_change) and is_proved(options[0].resource):
            return self._journal.record(Decided(0, _entering(options[0], 1)))
        # A small model leans towards the last that it has read.
        lines = [*(f"{tool.name}: {short_title(tool)}" for tool in tools), *reversed(offers)]
        form, heading = (questions.OPERATION, "Task") if scene.is_change else (questions.TABLE, "Question")
        question = "\n".join([*lines, *self._setting.lines_of_the_task(heading)])
        texts = [*map(str, options), *(tool.name for tool in tools)]
        reply = await prompter.narrow(form.prompt(question, grammars.one_of(texts)))
        scores = [*(one.score for one in options), *[options[0].score] * len(tools)]
        odds = questions.odds_among(reply, texts)
        believed = beliefs(scores, odds)
        for at, option in enumerate(options):
            if not (scene.is_change or is_proved(option.resource) or 0 < odds[at] == max(odds)):
                believed[at] = 0  # Only the model may choose a GET that could do more than read.
        at = believed.index(max(believed))
        # The ranking alone never chooses a write: it knows the table, and nothing of the verb.
        if at >= len(options) or not believed[at] or (scene.is_change and not any(odds)):
            self._setting.consulted("table", reply)
            return None
        self._beliefs = dict(zip(options, believed, strict=False))
        return prompter.proposed(0, _entering(options[at], believed[at]), reply)

    def next(self, tried: Sequence[Turn]) -> Decided:
        """Chooses the next likeliest table for a read. A write never moves to another table or verb."""
        taken = {one.guided.table for one in tried if one.guided}
        rest = [
            one for one, belief in self._beliefs.items() if belief > _WORTH_A_TRY and one.table not in taken
        ]
        best = max((one for one in rest if one.verb == "select"), key=self._beliefs.__getitem__, default=None)
        turn = _entering(best, self._beliefs[best]) if best else Turn("give_up", guided=Guided(""))
        return self._journal.record(Decided(0, turn))


def _entering(option: Option, belief: float) -> Turn:
    arguments = {
        "table": option.table,
        "verb": option.verb,
        **({"action": option.action} if option.action else {}),
    }
    step = Guided(option.table, option.verb, option.action, odds=belief)
    return Turn("call", calls=(Call(CHOOSE_TABLE.name, arguments),), guided=step)
