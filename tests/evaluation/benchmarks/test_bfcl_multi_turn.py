"""Made-up conversations and the published ones, on BFCL's own services."""

import sys
from pathlib import Path

import pytest

from tests.support.scripted import call, say
from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.bfcl import source
from treecall.evaluation.benchmarks.bfcl.simulation import INSTALL, literal_call
from treecall.evaluation.command import sampled
from treecall.evaluation.loading import load_suite

DISK = {"GorillaFileSystem": {"root": {"home": {"type": "directory", "contents": {}}}}}
MAKE_AND_ENTER = [("Make a shed.", ["mkdir(dir_name='shed')"]), ("Go in.", ["cd('shed')", "pwd()"])]
DONE = say("Done.")


@pytest.fixture
def published():
    return Path(pytest.importorskip("bfcl_eval", reason=f"run `{INSTALL}`").__path__[0])


@pytest.fixture(autouse=True)
def scripts_have_only_turns(rig):
    rig.model.clears_runs = True


@pytest.fixture
def write_cases(write_lines):
    def write(turns, copies=1, **fields):
        ids = [f"multi_turn_base_{n}" for n in range(copies)]
        question = [[{"role": "user", "content": text}] if text else [] for text, _ in turns]
        case = {"question": question, "initial_config": DISK, "involved_classes": ["GorillaFileSystem"]}
        answer = {"ground_truth": [gold for _, gold in turns]}
        write_lines("possible_answer/BFCL_v4_multi_turn_base.json", [{"id": one, **answer} for one in ids])
        return write_lines("BFCL_v4_multi_turn_base.json", [{"id": one, **case, **fields} for one in ids])

    return write


def program(*calls):
    return say("\n".join(["<code>", *(f"print({one})" for one in calls), "</code>"]))


async def test_a_conversation_keeps_its_state_and_ends_at_its_first_wrong_turn(
    published, rig, run, write_cases
):
    right = [call("mkdir", dir_name="shed"), DONE, call("cd", folder="shed"), call("pwd"), DONE]
    rig.model.script += [*right, call("mkdir", dir_name="barn"), DONE, DONE]
    folder = write_cases(MAKE_AND_ENTER, copies=3).parent
    report = await run(suite=folder)

    solved, wrong, idle = run.lines
    assert (
        not solved["misses"] and solved["usage"]["model_calls"] == 5 and "/home/shed" in solved["steps"][-1]
    )
    assert "Make a shed." in rig.model.prompt(2) and "Go in." in rig.model.prompt(2)
    assert "in turn 1" in wrong["misses"][0] and "state" in wrong["misses"][0]
    assert "empty" in idle["misses"][0]
    assert await run(suite=folder) == report and len(rig.model.requests) == 8


async def test_conversations_at_once_have_services_of_their_own(published, rig, run, write_cases):
    def reply(request):
        return DONE if request["messages"][-1]["role"] == "tool" else call("mkdir", dir_name="shed")

    rig.model.otherwise = reply
    report = await run(suite=write_cases(MAKE_AND_ENTER[:1], copies=3), concurrency=3)
    assert report.all.variants[0].solved == 3


async def test_a_function_that_is_held_back_comes_with_its_turn(published, rig, run, write_cases):
    rig.model.script += [say("I cannot."), call("mkdir", dir_name="shed"), DONE]
    turns = [("Make a shed.", []), ("", ["mkdir(dir_name='shed')"])]
    await run(suite=write_cases(turns, missed_function={"1": ["mkdir"]}))

    offers = [[tool["function"]["name"] for tool in one["tools"]] for one in rig.model.requests]
    assert ["mkdir" in names for names in offers] == [False, True, True]
    assert "more functions" in rig.model.prompt(1) and not run.lines[0]["misses"]


async def test_what_a_model_writes_is_never_run_as_code(published, rig, run, write_cases, monkeypatch):
    monkeypatch.setattr(source, "SECONDS_PER_CALL", 1)
    marker = rig.folder / "marker"
    code = f"open({str(marker)!r}, 'w')"
    rig.model.script += [
        call("echo", content=f"' + str({code}) + '"),
        call("echo", **{f"content={code}, file_name": "x"}),
        call("open", file=str(marker), mode="w"),
        call("power", base=9, exponent=10**12),
        call("mkdir", dir_name="shed"),
        DONE,
    ]
    await run(suite=write_cases(MAKE_AND_ENTER[:1], involved_classes=["GorillaFileSystem", "MathAPI"]))

    (line,) = run.lines
    assert not marker.exists() and not line["misses"]
    assert "terminal_output" in line["steps"][0] and "too long" in line["steps"][3]
    assert (line["invented_tools"], line["invalid_arguments"]) == (1, 1)


@pytest.mark.parametrize(
    "text",
    ["open('x')", "cd(open('x'))", "cd(folder=inf)", "cd('a').x", "cd('a'), 1", "cd(*'a')", "cd(f'{1}')"],
)
def test_only_a_known_function_with_literals_may_reach_the_checker(text):
    assert literal_call(text, {"cd"}) is None
    assert literal_call('cd("a", up=[-1, None])  # Go.', {"cd"}) == "cd('a', up=[-1, None])"


def test_a_file_can_bring_neither_code_nor_a_service_that_leaves_the_process(published, write_cases):
    with pytest.raises(ConfigError, match="line 1: the answer to turn 1 may only call"):
        load_suite(write_cases([("Go.", ["cd(print(1))"])]))
    with pytest.raises(ConfigError, match="involved_classes"):
        load_suite(write_cases(MAKE_AND_ENTER, involved_classes=["WebSearchAPI"]))


@pytest.mark.parametrize("category", ["live_relevance", "memory", "web_search"])
def test_a_category_that_cannot_be_scored_is_named(published, category):
    with pytest.raises(ConfigError, match=f"cannot score `{category}"):
        load_suite(published / f"data/BFCL_v4_{category}.json")


def test_without_the_package_the_error_says_how_to_install_it(write_cases, monkeypatch):
    for name in ["bfcl_eval", *(name for name in sys.modules if name.startswith("bfcl_eval."))]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ConfigError, match="pip install --no-deps bfcl-eval=="):
        load_suite(write_cases(MAKE_AND_ENTER))


def test_all_published_answers_pass_and_no_empty_one(published):
    cases = load_suite(published)
    assert len(cases) == 800
    for case in cases:
        gold = [exchange.gold for exchange in case.exchanges]
        assert case.scenario.miss(gold, gold) is None, case.id
        assert case.scenario.miss([[] for _ in gold], gold), case.id


async def test_published_answers_pass_as_programs_through_the_runtime(published, rig, run):
    for case in sampled(load_suite(published), 4, seed=0):
        for exchange in case.exchanges:
            rig.model.script += [program(*exchange.gold), DONE] if exchange.gold else [DONE]
    report = await run(suite=published, sample=4, models=["{dialect: code}"])
    assert report.all.variants[0].solved == 4 and not rig.model.script
