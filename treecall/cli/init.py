"""Defines `treecall init`, which writes a first config, or one more source, from an API's document."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urljoin

import typer

from treecall.cli.config_edits import add_source
from treecall.cli.options import BaseUrl, ModelName, ModelUrl
from treecall.errors import ConfigError, SourceError

if TYPE_CHECKING:
    from treecall.tools.sources.loading.survey import Survey


def init(
    document: Annotated[str, typer.Argument(metavar="FILE_OR_URL", help="OpenAPI, Swagger or Postman.")],
    base_url: BaseUrl = None,
    model_url: ModelUrl = None,
    model: ModelName = None,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="If it exists, the source is added to it.")
    ] = Path("treecall.yaml"),
    name: Annotated[
        str | None, typer.Option(help="The source's name. The default is from its title.")
    ] = None,
) -> None:
    """Write a commented config for an API, or add the API to a config."""
    import asyncio

    from treecall.cli.drawing import tally
    from treecall.config import is_url, parse_config
    from treecall.tools.sources.loading.survey import survey

    is_new = not out.exists()
    if not is_new and (model_url or model):
        raise ConfigError(f"{out} is already there; set the model in it, or pass --out FILE for a new config")
    source = {"name": name or "api", "openapi": document, "base_url": base_url}
    config = parse_config(
        {"sources": [source], "model": {"url": model_url, "name": model}}, origin="the flags"
    )
    try:
        found = asyncio.run(survey(config.sources[0]))
    except SourceError as error:
        if "`auth`" not in str(error):
            raise
        raise SourceError(
            "the document needs a login; download it, and pass the file with --base-url"
        ) from error
    place = (
        document
        if is_url(document) or Path(document).is_absolute()
        else os.path.relpath(Path(document).expanduser(), out.parent)
    )
    text = "\n".join(_source(found, name, place, base_url))
    try:
        if is_new:
            with out.open("x", encoding="utf-8") as file:
                file.write("\n".join([*_model(model_url, model), "", "sources:", text, "", _REST]))
        else:
            add_source(out, text)
    except OSError as error:
        raise ConfigError(f"cannot write {out}: {error.strerror}") from error
    typer.echo(f"{'Wrote' if is_new else 'Added a source to'} {out}, for {tally(found.tools)}. Next:")
    if any(tool.endpoint.server is None for tool in found.tools):
        typer.echo(f"  set base_url in {out}, since the document does not say where the API is")
    for variable in dict.fromkeys(re.findall(r"^ *[^# ].*?\"\$\{(\w+)\}\"", text, re.MULTILINE)):
        typer.echo(f"  export {variable}=...")
    typer.echo("  treecall doctor" + ("" if out == Path("treecall.yaml") else f" --config {out}"))


_MOST_WAYS = 3
_NOTE_CHARS = 160
_REST = """\
planner: adaptive  # or react, or dfsdt
retrieval: {ask_model: true}  # the model helps to find the tools, for one short call a run
# budget: {depth: 8, model_calls: 40, seconds: 300, observation_tokens: 1024}

# Without keys, the service listens only on this machine.
# api_keys:
#   - {name: app, key: "${APP_KEY}"}
"""


def _quoted(text: object) -> str:
    """Quotes a document's words, so that they neither become YAML nor name a variable of the environment."""
    plain = "".join(letter for letter in str(text) if letter.isprintable())
    return json.dumps(plain, ensure_ascii=False).replace("${", "$${")


def _model(url: str | None, name: str | None) -> Iterator[str]:
    yield "# Without a `url`, treecall runs a small model itself, which suits tasks of a call or two."
    yield "model:"
    yield (
        f"  url: {_quoted(url)}"
        if url
        else "  # url: http://127.0.0.1:8000/v1  # vLLM, or any server like OpenAI's"
    )
    yield (
        f"  name: {_quoted(name)}"
        if name
        else "  # name: Qwen/Qwen3.5-9B  # default: the first that it lists"
    )


def _source(found: "Survey", name: str | None, place: str, base_url: str | None) -> Iterator[str]:
    name = name or re.sub(r"[^a-z0-9]+", "_", found.title.lower()).strip("_")[:24].strip("_") or "api"
    server = next((tool.endpoint.server for tool in found.tools if tool.endpoint.server), None)
    yield f"  - name: {_quoted(name)}"
    yield f"    {found.kind}: {_quoted(place)}"
    if base_url:
        yield f"    base_url: {_quoted(base_url)}"
    elif server:
        yield f"    # base_url: {_quoted(server)}  # where the document says that calls go"
    else:
        yield "    # base_url: https://api.example.com  # needed: the document does not say where calls go"
    prefix = re.sub(r"\W", "_", f"API_{name}" if name[0].isdigit() else name).upper()
    ways = dict.fromkeys(lines for way in found.ways_in if (lines := tuple(_way_in(way, prefix, server))))
    if not ways:
        yield f'    # auth: {{bearer: "${{{prefix}_TOKEN}}"}}  # the document asks for none'
    for index, way in enumerate(list(ways)[:_MOST_WAYS]):
        yield "      # Or else:" if index else "    auth:  # from the environment; the model never sees these"
        yield from (f"      {'# ' if index else ''}{line}" for line in way)
    yield "    writes: requested  # sent if the user ordered it, else a person decides; or ask, allow, deny"
    yield '    # write_rules: [{match: "DELETE /*", policy: ask}]  # by operation; the first match counts'
    yield from _read_only(found)
    yield "    # exclude: {methods: DELETE}  # or `include`; by tags, paths, methods or names"


def _read_only(found: "Survey") -> Iterator[str]:
    from treecall.tools.resources.proposals import CAUTION, likely_reads

    if not (proposals := likely_reads(found.tools)):
        yield '    # read_only: ["POST /search"]  # what changes nothing, although it is no GET'
        return
    yield "    # These POSTs look like reads, which need no approval and can be the list of a table."
    yield f"    # {CAUTION}"
    yield "    # read_only:"
    yield from (f"    #   - {_quoted(entry)}  # {reason}" for entry, reason in proposals)


def _way_in(schemes: list[dict[str, Any]], prefix: str, server: str | None) -> Iterator[str]:
    keys = [one for one in schemes if str(one.get("type")).lower() == "apikey" and one.get("name")]
    keys = [one for one in keys if one.get("in") in ("header", "query", "cookie")]
    others = next(filter(None, (_authorization(one, prefix, server) for one in schemes)), [])
    for scheme in schemes if keys or others else ():
        if note := " ".join(str(scheme.get("description") or "").split())[:_NOTE_CHARS]:
            yield f"# {_quoted(note)}"
    yield from others
    yield from ["api_key:"] if keys else []
    for number, key in enumerate(keys, 1):
        variable = f"{prefix}_KEY" if number == 1 else f"{prefix}_KEY_{number}"
        yield f'  - {{name: {_quoted(key["name"])}, in: {key["in"]}, value: "${{{variable}}}"}}'


def _authorization(scheme: dict[str, Any], prefix: str, server: str | None) -> list[str]:
    kind, how = str(scheme.get("type")).lower(), str(scheme.get("scheme")).lower()
    flows = scheme.get("flows") if isinstance(scheme.get("flows"), dict) else {}
    client = scheme if scheme.get("flow") == "application" else (flows or {}).get("clientCredentials")
    if kind == "basic" or how == "basic":
        return ["basic:", f'  username: "${{{prefix}_USER}}"', f'  password: "${{{prefix}_PASSWORD}}"']
    if isinstance(client, dict) and (url := urljoin(server or "", str(client.get("tokenUrl")))).startswith(
        "http"
    ):
        secrets = [f'  client_{part}: "${{{prefix}_CLIENT_{part.upper()}}}"' for part in ("id", "secret")]
        return ["oauth2:", f"  token_url: {_quoted(url)}", *secrets]
    return (
        [f'bearer: "${{{prefix}_TOKEN}}"']
        if how == "bearer" or kind in ("bearer", "oauth2", "openidconnect")
        else []
    )
