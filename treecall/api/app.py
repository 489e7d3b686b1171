"""Builds the HTTP service from its routes and middleware."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route
from starlette.types import Lifespan

from treecall.api import console, errors
from treecall.api.access import Doorkeeper, allowed_origins
from treecall.api.body_limit import BodyLimit
from treecall.api.mcp.endpoint import McpEndpoint
from treecall.api.openai import chat, models, responses
from treecall.api.routes import (
    accounts,
    audit,
    conversations,
    facts,
    files,
    health,
    resources,
    runs,
    saved,
    sign_in,
    spreadsheets,
    suggestions,
    tools,
)
from treecall.api.telemetry import metrics
from treecall.api.telemetry.tracing import TraceContext
from treecall.config import Config


def build_app(lifespan: Lifespan[FastAPI], config: Config | None = None) -> FastAPI:
    """Builds the app, whose lifespan has to set `app.state.runtime` and `app.state.reloader`."""
    config = config or Config()
    # FastAPI's own documentation pages load scripts from the internet; /openapi.json does not.
    app = FastAPI(
        title="treecall", version=version("treecall"), lifespan=lifespan, docs_url=None, redoc_url=None
    )
    services = (runs, saved, facts, files, chat, responses, models, tools, resources, accounts, sign_in)
    for routes in (*services, conversations, spreadsheets, suggestions, audit, health, metrics, console):
        app.include_router(routes.router)
    app.routes.append(Route("/mcp", McpEndpoint(), include_in_schema=False))
    errors.install(app)
    app.state.metrics = metrics.Metrics()
    app.add_middleware(BodyLimit, most=config.server.max_body_bytes)
    app.add_middleware(TraceContext)
    app.add_middleware(Doorkeeper, config=config)
    if origins := allowed_origins(config):
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    app.add_middleware(metrics.CountRequests, metrics=app.state.metrics)
    return app
