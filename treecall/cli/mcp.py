"""Defines `treecall mcp`, which serves the catalog to an MCP client."""

from treecall.cli.options import BaseUrl, ConfigFile, ModelName, ModelUrl, OpenApi, configure


def mcp(
    config: ConfigFile = None,
    openapi: OpenApi = None,
    base_url: BaseUrl = None,
    model_url: ModelUrl = None,
    model: ModelName = None,
) -> None:
    """Serve the catalog to an MCP client over standard input and output."""
    import asyncio
    from contextlib import aclosing

    from treecall.api.mcp.tools import mcp_server
    from treecall.cli.logs import log_as
    from treecall.opening import open_runtime
    from treecall.runtime.serving.reloading import Reloader

    settings = configure(config, openapi, base_url, model_url, model)
    log_as(settings.server.log_format)

    async def main() -> None:
        async with open_runtime(settings) as runtime, aclosing(Reloader(runtime, lambda: settings)) as chores:
            chores.in_background(runtime.retriever.build())
            await mcp_server(runtime).run_stdio_async()

    asyncio.run(main())
