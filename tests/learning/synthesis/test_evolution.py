"""`treecall data tools`, with a scripted teacher."""

import json
from contextlib import aclosing

import pytest
from aiohttp import web

from tests.support.scripted import say
from tests.support.teacher import job_of, schema_of
from treecall.config import parse_config
from treecall.errors import ConfigError, ModelError
from treecall.learning.synthesis.blueprints import read_blueprints
from treecall.models.engines.embedded.grammar import grammar_of
from treecall.tools import Catalog


async def test_the_tools_are_a_valid_source_and_descend_from_documents_and_each_other(rig, data):
    report = await data("tools --count 45 --out tools.json")

    file = rig.folder / "tools.json"
    sources = parse_config({"sources": [{"name": "made", "openapi": str(file)}]}).sources
    async with aclosing(await Catalog.load(sources, rig.folder / "cache")) as catalog:
        assert (len(catalog.tools), catalog.skipped, "Wrote 45 tools" in report) == (45, (), True)
    tools = read_blueprints(file)
    parameters = [one for tool in tools for one in tool.parameters.values()]
    assert {"array", "object"} <= {one["type"] for one in parameters}
    assert any("enum" in one for one in parameters)
    assert any(first.link_to(second) for first in tools for second in tools)
    assert any(one["abilities"] for one in json.loads(file.read_text())["x-domains"][0]["abilities"])
    asked = [one["messages"][-1]["content"] for one in rig.model.requests if job_of(one) == "tool"]
    samples = [text.removeprefix("Sample: ").partition("(")[0] for text in asked if "next thing" not in text]
    assert "get_item" in samples and {tool.name for tool in tools} & set(samples)
    for schema in {json.dumps(schema_of(one)) for one in rig.model.requests}:
        grammar_of(json.loads(schema))  # The embedded model can be held to it.


async def test_it_resumes_to_the_same_tools_and_pays_for_nothing_twice(rig, data, teacher):
    rig.model.script += [teacher] * 7 + [web.json_response({"error": {"message": "No."}}, status=401)]
    with pytest.raises(ModelError):
        await data("tools --count 10 --concurrency 1 --out resumed.json")
    await data("tools --count 10 --concurrency 2 --out resumed.json")
    paid = len(rig.model.requests)
    await data("tools --count 10 --out whole.json", top={"data_dir": "other"})

    assert (rig.folder / "resumed.json").read_text() == (rig.folder / "whole.json").read_text()
    assert len(rig.model.requests) - paid == paid - 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda reply, _: reply | {"name": "give_up"}, "the name is reserved"),
        (lambda reply, _: reply | {"name": "two words"}, "the reply does not fit its schema"),
        (lambda reply, _: reply | {"inputs": []}, "the reply does not fit its schema"),
    ],
)
async def test_a_teacher_that_writes_no_tool_is_an_error_with_the_cause(rig, data, teacher, change, cause):
    teacher.changes["tool"] = change
    with pytest.raises(ConfigError, match=f"(?s)delete .*replies.jsonl.*writing tools: {cause}"):
        await data("tools --count 1 --out tools.json")
    assert not (rig.folder / "tools.json").exists()


async def test_duplicates_and_cut_off_replies_are_counted(rig, data, teacher):
    rig.model.script += [teacher, say("{") | {"finish_reason": "length"}]
    teacher.changes["tool"] = lambda reply, _: reply | {"name": "same"}
    report = await data("tools --count 2 --out tools.json")

    assert "Wrote 1 tools" in report and "writing tools: a duplicate" in report
    assert "1 writing tools: the reply was too long" in report


async def test_a_document_is_never_overwritten(rig, data):
    await data("tools --count 1 --out mine.json")
    with pytest.raises(ConfigError, match="is a document to start from"):
        await data("tools --openapi mine.json --out ./mine.json")
