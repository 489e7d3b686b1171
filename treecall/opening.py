"""Wires a runtime's parts together, for the service, the terminal and the Python API."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

from treecall.config import Config
from treecall.isolation import Workers
from treecall.models.model import Model
from treecall.planners import make_planner
from treecall.retriever.meanings import Meanings
from treecall.runtime.accounts.accounts import Accounts
from treecall.runtime.calls.observer import Observer
from treecall.runtime.log.store import Store
from treecall.runtime.programs.sandbox import Sandbox
from treecall.runtime.prompting.examples import Examples
from treecall.runtime.runner import Runner
from treecall.runtime.service import Runtime
from treecall.runtime.serving.reloading import load_tools
from treecall.tools.catalog import Wrap
from treecall.tools.sources.functions import Functions


@asynccontextmanager
async def open_runtime(
    config: Config,
    wrap: Wrap | None = None,
    *,
    functions: Functions | None = None,
    store: Store | None = None,
) -> AsyncIterator[Runtime]:
    """Reads the documents and opens the store. The model and the index load when first needed."""
    checked_planner = partial(make_planner, checks=config.answer_checks)
    checked_planner(config.planner)
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(aclosing(store or await Store.of(config)))
        model = await stack.enter_async_context(aclosing(Model(config.model)))
        examples = await Examples.load(config.retrieval, store, config.data_dir)
        workers, meanings = await stack.enter_async_context(aclosing(Workers())), Meanings(config.retrieval)
        observer = Observer(model.engine, config.compression, workers, meanings, may_read=config.read_reply)
        runner = Runner(
            model,
            *await load_tools(config, wrap, functions),
            examples,
            observer,
            config.retrieval.search_tool,
            checked_planner,
            await stack.enter_async_context(aclosing(Sandbox())),
            config.programs,
            config.sql,
            Accounts(config, store),
            meanings,
            matches_saved=config.saved.match,
            instructions=config.instructions,
            keeps_facts=config.facts,
        )
        yield await stack.enter_async_context(aclosing(Runtime(config, runner, store)))
