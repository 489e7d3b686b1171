"""A configured model: its engine, and the dialect that works with it."""

import asyncio
import logging
from dataclasses import replace
from pathlib import Path

from treecall.config import ModelConfig
from treecall.errors import ModelError
from treecall.models.dialects.code_turns import Code
from treecall.models.dialects.dialect import Dialect
from treecall.models.dialects.json_turns import Constrained
from treecall.models.dialects.native import Native, function
from treecall.models.dialects.prompt_templates import PromptTemplate
from treecall.models.dialects.toolace import ToolAce
from treecall.models.dialects.toolllama import ToolLlama
from treecall.models.engines.choice import engine_for
from treecall.models.engines.engine import Engine, Message, Prompt

logger = logging.getLogger(__name__)

_PROBE_TOOL = "report_probe_status"
_PROBE = Prompt(
    (Message("user", "Call the tool that you have been given."),),
    (function(_PROBE_TOOL, "Confirms that tool calling works.", {"type": "object", "properties": {}}),),
    max_tokens=32,
)
_BARE_PROBE = replace(_PROBE, tools=(), max_tokens=1)
# Fewer tokens than any rendering of the probe's tool, and more than a template's own words vary by.
_PROBE_TOOL_TOKENS = 10


class Model:
    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        self.dialect_name = config.dialect
        self._template = _template(config)
        self.engine: Engine = engine_for(config)
        self._starting: asyncio.Task[Dialect] | None = None

    async def start(self) -> Dialect:
        """Connect or load, and settle the dialect. After a failure, the next call tries again."""
        if self._starting is None or (self._starting.done() and self._starting.exception()):
            self._starting = asyncio.create_task(self._start())
        # Everyone waits for the same attempt, and it goes on when one of them loses patience.
        return await asyncio.shield(self._starting)

    @property
    def name(self) -> str:
        return self.engine.name

    async def aclose(self) -> None:
        if self._starting is not None:
            self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        await self.engine.aclose()

    async def _start(self) -> Dialect:
        await self.engine.start()
        await (
            self.engine.token_counter()
        )  # A tokenizer that will not load has to fail before any call is sent.
        dialect = await self.dialect()
        logger.info("The model is ready, in the %s dialect", self.dialect_name)
        return dialect

    async def dialect(self, *, once_tuned: bool = False) -> Dialect:
        """It loads no weights, but may have to ask the server."""
        config, name = self.config, self.config.dialect
        if name == "auto" and config.is_as_shipped and not once_tuned:
            name = "code"
        elif name == "auto":
            is_native = self.engine.capabilities.parses_calls and await calls_natively(self.engine)
            name = "native" if is_native else "json"
        self.dialect_name = name
        if name == "toolllama":
            return ToolLlama(self._template)
        if name == "toolace":
            return ToolAce(self._template)
        if name == "native":
            return Native(self._template)
        json = Constrained(
            config.parallel_calls,
            self._template,
            worked_example=config.worked_example,
        )
        if name != "code":
            return json
        return Code(
            json, self._template, worked_example=config.worked_example, few_filters=config.grounded_arguments
        )


def _template(config: ModelConfig) -> PromptTemplate | None:
    if not config.prompt_template:
        return None
    # The other dialects give the model its tools outside the system prompt.
    must_show_tools = config.dialect in ("toolllama", "toolace")
    return PromptTemplate(Path(config.prompt_template), must_show_tools=must_show_tools)


async def calls_natively(engine: Engine) -> bool:
    """Whether the server takes `tools` and the model gets to see them: some templates drop them silently."""
    try:
        offered = await engine.complete(_PROBE)
    except ModelError:
        # Servers refuse tools with all kinds of status. One that is really down fails this too.
        await engine.complete(_BARE_PROBE)
        return False
    if any(call.name == _PROBE_TOOL for call in offered.tool_calls):
        return True
    # A model that thinks first will not have reached its call, so look at what it was given.
    bare = await engine.complete(_BARE_PROBE)
    return offered.tokens.prompt - bare.tokens.prompt >= _PROBE_TOOL_TOKENS
