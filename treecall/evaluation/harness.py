"""Calls a harness: the user's two routes beside a test instance, which reset its data and show it all."""

from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import TypeAdapter, ValidationError

from treecall.config import explain, is_url
from treecall.errors import ConfigError
from treecall.evaluation.changes import Snapshot
from treecall.evaluation.results import Unscorable

MAX_STATE_BYTES = 256 * 2**20
SECONDS = 300

_SNAPSHOT = TypeAdapter(dict[str, dict[str, dict[str, Any]]])


@dataclass(frozen=True, slots=True)
class Harness:
    url: str

    def __post_init__(self) -> None:
        if not is_url(self.url):
            raise ConfigError("--harness takes a full URL, such as http://127.0.0.1:8002")

    async def reset(self) -> None:
        await self._send("POST", "reset")

    async def state(self) -> Snapshot:
        try:
            return _SNAPSHOT.validate_json(await self._send("GET", "state"))
        except ValidationError as error:
            shape = "{collection: {id: {field: value}}}"
            raise Unscorable(f"the harness's state has to be {shape}, but {explain(error)}") from None

    async def _send(self, method: str, route: str) -> bytes:
        url, body = f"{self.url.rstrip('/')}/{route}", bytearray()
        try:
            async with (
                httpx.AsyncClient(timeout=SECONDS, trust_env=False) as client,
                client.stream(method, url) as response,
            ):
                if not response.is_success:
                    raise Unscorable(f"the harness answered {method} /{route} with {response.status_code}")
                async for piece in response.aiter_bytes():
                    body += piece
                    if len(body) > MAX_STATE_BYTES:
                        raise Unscorable(f"the harness's state is over {MAX_STATE_BYTES:,} bytes; show less")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            raise Unscorable(f"cannot reach the harness ({cause}); start it, or fix --harness") from None
        return bytes(body)
