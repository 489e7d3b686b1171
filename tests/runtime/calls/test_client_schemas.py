"""Schemas that cost without bound are refused, or stopped where they stall nobody."""

import json
from dataclasses import replace

import pytest

from tests.support.rig import calls_of
from tests.support.scripted import call, say
from treecall.errors import RequestError
from treecall.runtime.calls import client_schemas
from treecall.runtime.log.events import ClientTool, RunStarted
from treecall.tools.schema.validators import local_validator


def doubling(keyword="allOf"):
    levels = {f"d{n}": {keyword: [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    return {"properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": levels | {"d40": {"type": "object"}}}


CIRCLE = {"$ref": "#/$defs/a", "$defs": {"a": {"anyOf": [{"$ref": "#"}]}}}
TREE = {"type": "object", "properties": {"a": {"$ref": "#"}}}
FORKING = {"oneOf": [{"properties": {"a": {"$ref": "#"}}, "required": [name]} for name in "abc"]}
NESTED = json.loads('{"b": 1, "c": 1, "a":' * 55 + "{}" + "}" * 55)


async def test_references_that_multiply_or_circle_are_refused(rig):
    async with rig.runtime() as runtime:
        for schema, why in [
            (doubling(), "subschemas"),
            (doubling("anyOf"), "subschemas"),
            (CIRCLE, "circle"),
        ]:
            for options in ({"answer_schema": schema}, {"client_tools": [ClientTool("look", "", schema)]}):
                with pytest.raises(RequestError, match=why):
                    await rig.start(runtime, **options)
        run = await runtime.wait(await rig.start(runtime, say('{"a": {"a": {}}}'), answer_schema=TREE))

    assert run.status == "completed"


def test_a_sources_schema_may_circle_but_not_multiply():
    assert local_validator({"type": "object", "anyOf": [{}, {"$ref": "#"}]}).is_valid({})
    with pytest.raises(ValueError, match="subschemas"):
        local_validator(doubling())


@pytest.mark.parametrize(
    "stored", [{"answer_schema": doubling()}, {"client_tools": (ClientTool("look", "", doubling()),)}]
)
async def test_a_run_that_was_stored_with_such_a_schema_fails(rig, stored):
    first = (await rig.run(say("Done."))).entries[0]
    async with rig.runtime() as runtime:
        event = RunStarted(first.event.task.model_copy(update=stored))
        await runtime.store.append("run_old", [replace(first, event=event)])
        await runtime.resume("run_old")
        run = await runtime.wait("run_old")

    assert (run.status, "subschemas" in run.error) == ("failed", True)


async def test_a_check_that_explodes_on_a_nested_value_is_stopped(rig, monkeypatch):
    monkeypatch.setattr(client_schemas, "MOST_SECONDS", 1.5)
    async with rig.runtime() as runtime:
        answered = await runtime.wait(
            await rig.start(runtime, say(json.dumps(NESTED)), answer_schema=FORKING)
        )
        tools = [ClientTool("look", "", FORKING)]
        called = await runtime.wait(await rig.start(runtime, call("look", **NESTED), client_tools=tools))

    assert (answered.status, answered.stop_reason) == ("incomplete", "budget")
    assert "too long to check" in calls_of(called)[0].observation
