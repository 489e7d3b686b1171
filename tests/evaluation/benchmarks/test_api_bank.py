import csv
from collections import Counter

import pytest

from tests.support.scripted import call, say
from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.api_bank.descriptions import as_value
from treecall.evaluation.loading import load_suite
from treecall.models.dialects.dialect import Call
from treecall.tools.schema.arguments import checked

WATER = {
    "name": "WaterPlants",
    "description": "Waters plants.",
    "input_parameters": {"plants": {"type": "list(str)"}, "litres": {"type": "int"}},
}


def user(text):
    return {"role": "User", "text": text}


def api(name, output="success", **arguments):
    return {"role": "API", "api_name": name, "param_dict": arguments, "result": {"output": output}}


WATERING = api("WaterPlants", plants="['Fern', 'Ivy']", litres="2")


@pytest.fixture
def bank(tmp_path, write_lines):
    with (tmp_path / "all_apis.csv").open("w", encoding="utf-8", newline="") as file:
        draft = "description = 'Unlocks a gate.'\ninput_parameters = {'old_name': {'type': 'str'}}"
        csv.writer(file).writerows([("类名", "api_info"), ("OpenGate", draft), ("Broken", ".")])
    given = [user("Open the north gate, then water."), api("OpenGate", "It creaks.", gate="north"), WATERING]
    searched = [user("Water them."), api("ToolSearcher", WATER, keywords="irrigate"), WATERING]
    write_lines("level-1-given-desc/Garden-level-1-1.jsonl", given)
    write_lines("level-2-toolsearcher/Garden-level-3-1.jsonl", searched)
    return tmp_path


def offered(request):
    return {tool["function"]["name"] for tool in request["tools"]} - {"give_up", "ask_user"}


async def test_each_call_is_scored_after_the_recorded_history(rig, run, bank, by_keywords):
    rig.model.script += [
        call("OpenGate", gate="south"),
        call("WaterPlants", plants=["fern", "Ivy "], litres=2),
        call("ToolSearcher", keywords="water the plants"),
        say("I would rather not."),
    ]
    report = await run(suite=bank, source=by_keywords)

    misses = [line["misses"] for line in run.lines]
    assert misses == [["`gate` should be 'north'"], [], [], ["the call should be to WaterPlants"]]
    assert {tag: group.variants[0].solved for tag, group in report.tags.items()} == {
        "call": 1,
        "retrieve-and-call": 1,
    }
    assert report.all.variants[0].measures["right_api"].count == 3
    assert "It creaks." in rig.model.prompt(1) and "Fern" not in rig.model.prompt(1)
    assert list(map(offered, rig.model.requests[1:])) == [
        {"OpenGate", "WaterPlants"},
        {"ToolSearcher"},
        {"ToolSearcher", "WaterPlants"},
    ]
    assert await run(suite=bank, source=by_keywords) == report and len(rig.model.requests) == 4


async def test_a_search_that_finds_another_api_is_a_miss(rig, run, bank, by_keywords):
    rig.model.script += [call("ToolSearcher", keywords="unlock gate")]
    await run(suite=bank, source=by_keywords, tags=["retrieve-and-call"])
    assert run.lines[0]["misses"] == ["the search does not find WaterPlants"]


def test_a_case_is_the_same_whichever_path_is_given(bank):
    whole = {case.id: case for case in load_suite(bank)}
    for path in "level-1-given-desc", "level-2-toolsearcher/Garden-level-3-1.jsonl":
        for case in load_suite(bank / path):
            assert case.schemas == whole[case.id].schemas
            assert {tool.name for tool in case.pool.tools} == {"OpenGate", "WaterPlants"}


def test_descriptions_come_from_the_code_without_running_it(bank):
    def gate():
        return load_suite(bank / "level-1-given-desc/Garden-level-1-1.jsonl")[0].tools[0]

    assert (gate().description, list(gate().schema["properties"])) == ("Unlocks a gate.", ["gate"])
    (bank / "apis").mkdir()
    (bank / "apis/gate.py").write_text(
        "raise SystemExit\nclass OpenGate(API):\n    description = 'Opens.'\n"
        "    input_parameters = {'gate': {'type': 'str'}, 'wide': {'type': 'bool'}}"
    )
    assert (gate().description, list(gate().schema["properties"])) == ("Opens.", ["gate", "wide"])


def test_dialogues_without_their_apis_are_an_error(bank):
    (bank / "all_apis.csv").unlink()
    with pytest.raises(ConfigError, match=r"need its `apis` or all_apis\.csv"):
        load_suite(bank / "level-2-toolsearcher")


def test_all_published_calls_pass_and_no_empty_one(data_dir):
    cases = load_suite(data_dir / "api_bank")
    tools = {tool.name: tool for case in cases for tool in (*case.tools, *case.pool.tools)}
    assert Counter(case.ability for case in cases) == {"call": 389, "retrieve-and-call": 119}
    for case in cases:
        name, recorded = case.gold.api_name, case.gold.param_dict
        typed = checked(tools[name], {key: as_value(value) for key, value in recorded.items()})
        assert not [*case.misses(Call(name, recorded)), *case.misses(Call(name, typed))], case.id
        assert list(case.misses(None)) and (not recorded or list(case.misses(Call(name)))), case.id
    # In these, no search had found the API, so it is not on offer.
    assert sum(case.gold.api_name not in case.schemas for case in cases) == 13
