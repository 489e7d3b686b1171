"""Defines the dependencies and the base classes that the routes share for their inputs."""

import hashlib
import json
import re
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request
from pydantic import BaseModel, model_validator

from treecall.config import Section
from treecall.models.dialects.call_markup import json_problem
from treecall.runtime.service import Idempotency, Runtime
from treecall.runtime.task_limits import sized

_MOST_KEYS = 10_000
# In seconds, for OpenAI's SDKs. They obey a `Retry-After` of up to a minute.
_SDK_TIMEOUT, _SDK_LONGEST_PAUSE = 600, 60


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def _once(
    request: Request, idempotency_key: Annotated[str | None, Header(max_length=1024)] = None
) -> Idempotency | None:
    retries = request.headers.get("x-stainless-retry-count")
    if not idempotency_key and retries is None:
        return None
    try:
        size = len(await request.body())
        digest = await sized(size, _digest, [request.url.path, await request.json() if size else {}])
    except (ValueError, RecursionError):
        return None  # The body's own validation says what is wrong with it.
    if idempotency_key:
        return Idempotency(idempotency_key, digest)
    timeout = _number(request.headers.get("x-stainless-read-timeout")) or _SDK_TIMEOUT
    return Idempotency("", digest, _number(retries) * (timeout + _SDK_LONGEST_PAUSE))


def _number(header: str | None) -> float:
    return float(header) if header and re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header) else 0


def _digest(asked: object) -> str:
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


Once = Annotated[Idempotency | None, Depends(_once)]
TheRuntime = Annotated[Runtime, Depends(_runtime)]
Offset = Annotated[int, Query(ge=0, le=2**31)]


class Storable(BaseModel):
    """Refuses a body that holds what JSON cannot, since Python's parser lets more through."""

    @model_validator(mode="before")
    @classmethod
    def _plain_json(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        # Each wrong key would be an error of its own, and describing those takes long.
        if any(isinstance(one, dict) and len(one) > _MOST_KEYS for one in (values, *values.values())):
            raise ValueError(f"the body has an object with over {_MOST_KEYS:,} keys; send fewer")
        if problem := json_problem(values):
            raise ValueError(f"the body {problem}")
        return values


class StrictBody(Section, Storable):
    """This is the base of the bodies of treecall's own API, where an unknown key is an error."""
