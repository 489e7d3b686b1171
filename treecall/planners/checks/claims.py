"""Asks the model whether an answer claims a change that was not made, or a fact that no result shows."""

import json
import re

from treecall.config import Section
from treecall.errors import ModelError
from treecall.runtime import Moves, Node

_QUESTION = """\
Check this answer to the task, in whatever language it is: {answer}
The changes that were really made:
{changes}
Reply with one word.
change: the answer says that a change was made, and that change is not listed.
fact: it states a fact that neither the results nor the user gave, and that does not follow from them.
sound: neither. Counts, sums and translations of the results are sound, as is saying what was not done."""

_MOST_LISTED = 30
_OBJECTIONS = {
    "change": "claims a change that no call has made. Make it if the task asks for it, or say so.",
    "fact": "states something that no result shows. Look it up if a tool can, or leave it out.",
}


class Claims(Section):
    async def objection(self, run: Moves, answer: Node) -> str:
        quoted = json.dumps(answer.turn.text if answer.turn else "", ensure_ascii=False)
        made = [
            f"- {call}"
            for step in answer.path
            for call, result in step.tool_outcomes
            if result.effect == "succeeded" or result.origin == "client"
        ]
        more = [f"- and {len(made) - _MOST_LISTED} more"] if made[_MOST_LISTED:] else []
        question = _QUESTION.format(answer=quoted, changes="\n".join(made[:_MOST_LISTED] + more) or "none")
        verdict = await run.ask(answer, question, choices=["sound", *_OBJECTIONS])
        if (word := re.match(r"\W*(sound|change|fact)\b", verdict.lower())) is None:
            raise ModelError("the model gave no verdict on its answer")
        return "" if word[1] == "sound" else f"Your answer {quoted} {_OBJECTIONS[word[1]]}"
