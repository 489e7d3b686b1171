"""Pairs a configured model's engine with the dialect that works with it."""

import asyncio
import logging
from pathlib import Path

from treecall.config import ModelConfig
from treecall.models.dialects.code_turns import Code
from treecall.models.dialects.dialect import Dialect
from treecall.models.dialects.json_turns import Constrained
from treecall.models.dialects.native import Native, SerialNative
from treecall.models.dialects.prompt_templates import PromptTemplate
from treecall.models.dialects.toolace import ToolAce
from treecall.models.dialects.toolllama import ToolLlama
from treecall.models.engines.choice import engine_for
from treecall.models.engines.engine import Engine
from treecall.models.probing import SHORTFALLS, ToolSupport, tool_support

logger = logging.getLogger(__name__)


class Model:
    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        self.dialect_name = config.dialect
        self.tool_support: ToolSupport | None = None
        """This is known once the dialect `auto` has asked the server."""
        self._template = _template(config)
        self.engine: Engine = engine_for(config)
        self._starting: asyncio.Task[Dialect] | None = None

    async def start(self) -> Dialect:
        """Connects or loads, and settles the dialect. After a failure, the next call tries again."""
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
        """Chooses the model's dialect. It loads no weights, but may have to ask the server."""
        config, name = self.config, self.config.dialect
        if name == "auto" and config.is_as_shipped and not once_tuned:
            name = "code"
        elif name == "auto" and self.engine.capabilities.parses_calls:
            self.tool_support = await tool_support(self.engine)
            name = "json" if self.tool_support in SHORTFALLS else "native"
        elif name == "auto":
            name = "json"
        self.dialect_name = name
        if name == "toolllama":
            return ToolLlama(self._template)
        if name == "toolace":
            return ToolAce(self._template)
        if name == "native":
            return (SerialNative if self.tool_support == "first_call_only" else Native)(self._template)
        json = Constrained(
            config.parallel_calls,
            self._template,
            worked_example=config.worked_example,
            terse=config.profile == "small",
        )
        if name != "code":
            return json
        return Code(
            json,
            self._template,
            worked_example=config.worked_example,
            terse=config.profile == "small",
        )


def _template(config: ModelConfig) -> PromptTemplate | None:
    if not config.prompt_template:
        return None
    # The other dialects give the model its tools outside the system prompt.
    must_show_tools = config.dialect in ("toolllama", "toolace")
    return PromptTemplate(Path(config.prompt_template), must_show_tools=must_show_tools)
