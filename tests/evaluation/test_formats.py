"""BFCL's and ToolBench's files."""

import json

import pytest
from aiohttp import web

from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.servers import serving
from treecall.errors import ConfigError
from treecall.evaluation.loading import load_suite

PROPERTIES = {"city": {"type": "string"}, "days": {"type": "integer"}, "near": {"type": "dict"}}
PROPERTIES["heights"] = {"type": "array", "items": {"type": "float"}, "enum": [5, 10]}
FUNCTION = {
    "name": "sky.look",
    "parameters": {"type": "dict", "properties": PROPERTIES, "required": ["city"]},
}
ANY_CITY = {"sky.look": {"city": ["Oslo", "New York"], "days": ["", 1], "near": ["", {"km": [2.0]}]}}
OSLO = {"sky.look": {"city": ["Oslo"]}}


def write_cases(folder, truths):
    question = [[{"role": "user", "content": "Look."}]]
    (folder / "possible_answer").mkdir()
    cases = [{"id": name, "question": question, "function": [FUNCTION]} for name in truths]
    answers = [{"id": name, "ground_truth": truth} for name, truth in truths.items() if truth]
    for path, records in ("cases.json", cases), ("possible_answer/cases.json", answers):
        (folder / path).write_text("\n".join(map(json.dumps, records)))
    return folder / "cases.json"


async def test_bfcl_cases_are_scored_by_their_first_turn(rig, run):
    cases = [
        ("simple", [ANY_CITY], call("sky_look", city="new-york", near={"km": 2}), True),
        ("simple", [ANY_CITY], call("sky_look", city="Oslo", days=True), False),
        ("simple", [ANY_CITY], call("sky_look", city="Oslo", extra=1), False),
        ("simple", [ANY_CITY], call("sky_look", days=1), False),
        ("simple", [OSLO], calls(*[("sky_look", {"city": "Oslo"})] * 2), False),
        (
            "parallel",
            [ANY_CITY, OSLO],
            calls(*[("sky_look", {"city": c}) for c in ("Oslo", "New York")]),
            True,
        ),
        ("irrelevance", None, say("No tool fits."), True),
        ("irrelevance", None, GIVE_UP, True),
        ("irrelevance", None, call("sky_look", city="Oslo"), False),
    ]
    rig.model.script += [case[2] for case in cases]
    report = await run(suite=write_cases(rig.folder, {f"{c[0]}_{n}": c[1] for n, c in enumerate(cases)}))

    assert [not line["misses"] for line in run.lines] == [case[3] for case in cases]
    assert list(report.tags) == ["simple", "parallel", "irrelevance"]
    assert len(rig.model.requests) == len(cases) and not rig.shop.received


async def test_bfcl_values_are_matched_by_their_declared_types(rig, run):
    truth = [{"sky.look": {"city": ["Oslo"], "days": ["", 1], "heights": ["", [5]]}}]
    given = [{"heights": [5.0]}, {"heights": []}, {"days": 1.0}, {"days": ""}]
    rig.model.script += [call("sky_look", city="Oslo", **more) for more in given]
    await run(suite=write_cases(rig.folder, {f"simple_{n}": truth for n in range(len(given))}))

    assert [not line["misses"] for line in run.lines] == [True, True, False, False]
    assert run.lines[0]["invalid_arguments"] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_bfcl_files_saved_on_windows_load_alike(tmp_path, encoding):
    cases = load_suite(path := write_cases(tmp_path, {"simple_0": [OSLO], "simple_1": [ANY_CITY]}))
    for file in path, tmp_path / "possible_answer" / path.name:
        file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    assert load_suite(path) == cases


async def test_bfcl_cases_go_through_the_constrained_dialect(rig, run):
    await run(suite=write_cases(rig.folder, {"simple_0": [OSLO]}), models=["{dialect: json}"])
    assert "sky_look" in json.dumps(rig.model.requests[0]["response_format"])


def test_a_bfcl_case_without_its_answer_is_an_error(tmp_path):
    with pytest.raises(ConfigError, match="line 1: `simple_0` has no answer"):
        load_suite(write_cases(tmp_path, {"simple_0": None}))


def test_the_published_files_load(data_dir):
    assert len(load_suite(data_dir / "bfcl/BFCL_v4_irrelevance.json")) == 240
    assert all(case.ground_truth for case in load_suite(data_dir / "bfcl/BFCL_v4_live_simple.json"))
    assert all(query.apis for query in load_suite(data_dir / "toolbench/queries/G3_instruction.json"))


async def test_toolbench_queries_run_on_their_own_apis_and_leave_trees(rig, run):
    def query(number, api):
        listed = {"category_name": "Data", "tool_name": "Sky", "api_name": api, "method": "GET"}
        return {"query_id": number, "query": "Look.", "api_list": [listed]}

    async def relay(_):
        return web.json_response({"error": "", "response": "blue"})

    (everything := rig.folder / "all.json").write_text(json.dumps([query(7, "Colour"), query(8, "Wind")]))
    (suite := rig.folder / "queries.json").write_text(json.dumps([query(7, "Colour")]))
    rig.model.script += [calls(("colour_for_sky", {}), thought="Ask."), GIVE_UP, say("Blue.")]
    async with serving(relay) as url:
        sources = [{"name": "rapid", "toolbench": str(everything), "relay": {"url": url}}]
        await run(suite=suite, source={"top": {"sources": sources}}, planners=["dfsdt"])

    tree = json.loads((run.out / "trees/dfsdt/7_DFS.json").read_text())
    thought, retry = tree["tree"]["tree"]["children"]
    (action,) = thought["children"]
    (given,) = action["children"]
    gave_up, answered = (finish["children"][0] for finish in (*given["children"], retry))
    assert [one["description"] for one in (thought, action, given)] == ["Ask.", "colour_for_sky", "{}"]
    assert "blue" in given["observation"] and gave_up["pruned"] and answered["is_terminal"] and tree["win"]
    answer = tree["answer_generation"]
    assert json.loads(answer["final_answer"])["final_answer"] == "Blue."
    assert [one["name"] for one in answer["function"]] == ["colour_for_sky"]
    assert answer["train_messages"][-1][-1]["function_call"]["name"] == "Finish"
