"""A teacher that knows only what a prompt says can give a reply that is kept."""

import json
import re
from contextlib import suppress

import pytest

from tests.support.scripted import say
from tests.support.teacher import job_of, schema_of
from treecall.errors import ConfigError
from treecall.learning.synthesis.blueprints import Blueprint, as_document

TEXT = {"type": "string"}


def made_up(rig, **required):
    tools = [
        Blueprint(
            name=name,
            description=f"{name}.",
            domain="looms",
            parameters={"town": TEXT},
            required=needs,
            returns={"code": TEXT, "price": {"type": "integer"}},
        )
        for name, needs in required.items()
    ]
    (file := rig.folder / "tools.json").write_text(json.dumps(as_document(tools, [])))
    return {"name": "made", "openapi": str(file), "read_only": ["POST /*"]}


async def test_a_prompt_for_a_tool_says_what_its_schema_demands(rig, data):
    await data("tools --count 45 --out tools.json")

    for request in rig.model.requests:
        if job_of(request) not in ("tool", "vary"):
            continue
        wanted, (system, *shown, last) = schema_of(request)["properties"], request["messages"]
        assert "string, integer, number, boolean" in system["content"]
        if "inputs" in wanted:
            assert f"Inputs: exactly {wanted['inputs']['maxItems']}. Outputs: 1 or 2." in last["content"]
        elif not any(json.loads(one["content"]).keys() == wanted.keys() for one in shown[1::2]):
            assert wanted.keys() <= set(re.findall(r"\w+", last["content"].rpartition("\n")[2]))


@pytest.mark.parametrize(
    ("second", "samples"),
    [
        ("print(f'{find_loom(town=town)} please')", 2),
        ("print('see to', find_loom(town=town).get('town'))", 2),
        ("print(find_loom(town='see'))", 3),
    ],
)
async def test_programs_agree_whatever_words_they_print(rig, data, teacher, second, samples):
    made_up(rig, find_loom=("town",))
    codes = iter(["print(find_loom(town=town))", second, "print(find_loom(town=town))"])
    teacher.changes["program"] = lambda *_: {"code": f"town = 'Oslo'\n{next(codes)}"}
    await data("dialogues tools.json --out sft.jsonl --kind program --count 1 --no-verify")

    assert sum(job_of(one) == "program" for one in rig.model.requests) == samples


@pytest.mark.parametrize("required", [("town",), ()])
async def test_teach_shows_what_tools_return_and_leaves_out_only_a_required_value(rig, data, required):
    source = made_up(rig, find_loom=required, list_looms=(), list_kayaks=())
    rig.model.otherwise = say("{}")
    top = {"sources": [source], "retrieval": {"encoder": str(rig.folder / "none")}}
    with suppress(ConfigError):  # No task is written, so there is no row.
        await data("teach --count 20 --out sft.jsonl", top=top)

    briefs = [one["messages"][-1]["content"] for one in rig.model.requests]
    firsts = [brief.split("\n")[2].partition("(")[0] for brief in briefs if "lacks a required" in brief]
    assert firsts == ["find_loom"] * 4 * len(required)
    assert briefs and all("(returns code, price)" in brief for brief in briefs)
