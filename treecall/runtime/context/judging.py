"""Puts one narrow question about a task to the model, where the encoder alone is not enough."""

import asyncio

from treecall.errors import ModelError
from treecall.models.model import Model
from treecall.runtime.calls.writes.requested import QuestionKind, YesNoQuestion
from treecall.runtime.log.events import Consulted
from treecall.runtime.log.journal import Journal


async def log_odds(kind: QuestionKind, text: str, journal: Journal, model: Model) -> float:
    """Gives the log odds of a yes. They are 0 if the model gives no verdict."""
    question = YesNoQuestion(kind, text, 0, "")
    try:
        if model.engine.capabilities.loads_weights:
            with journal.clock_stopped():
                await model.start()
        async with asyncio.timeout(journal.seconds_left):
            await model.start()
            reply = await model.engine.complete(question.prompt)
        journal.record(Consulted("context", reply.text, reply.tokens))
        return question.odds(reply)
    except (ModelError, TimeoutError):
        return 0
