import asyncio
import json
import sys
from pathlib import Path
from subprocess import PIPE
from xml.etree import ElementTree

import pytest
import yaml
from aiohttp import web

from tests.support.rig import forever, until
from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import status
from treecall.errors import ConfigError, ModelError
from treecall.evaluation.checks import duplicated_writes
from treecall.evaluation.loading import load_suite
from treecall.evaluation.variants import model_keys
from treecall.runtime.log.report import CallReport, NodeReport, Run
from treecall.tools import Request

ALLOW = {"writes": "allow"}
PRICE = {"expect": {"answer": {"holds": 30}}}
LAMP_ON, LAMP_OFF = ({"tool": "set_lamp", "arguments": {"on": on}} for on in (True, False))


async def test_the_command_compares_planners_in_a_table_a_report_and_a_plot(rig):
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings()))
    (rig.folder / "suite.yaml").write_text("tasks: [{id: a, input: Price, expect: {answer: {holds: 30}}}]")
    rig.model.clears_runs = True
    rig.model.script += [say("20"), call("get_item", id=3), say("30")]
    flags = ["--planner", "react", "--planner", "{name: dfsdt, width: 3}", "--concurrency", "1"]
    command = [Path(sys.executable).with_name("treecall"), "eval", "suite.yaml", "--out", "out", *flags]
    process = await asyncio.create_subprocess_exec(*command, cwd=rig.folder, stdout=PIPE, stderr=PIPE)
    out, err = (text.decode() for text in await process.communicate())

    assert process.returncode == 0, err
    assert "[1/2] a, react: missed: the answer lacks '30'" in err
    assert "dfsdt width=3" in out and "100 (21 to 100)" in out
    report = json.loads((rig.folder / "out/report.json").read_text())["all"]
    assert report["differences"][0]["success"]["value"] == 1
    assert "react: 0 of 1 solved" in "".join(
        ElementTree.parse(rig.folder / "out/report.svg").getroot().itertext()
    )
    assert not (rig.folder / "data").exists()


async def test_each_check_reports_its_miss(rig, run):
    rig.model.script += [call("get_item", id=3), say("It is 300, sorry.")]
    expect = {
        "status": "incomplete",
        "answer": {"holds": [30, [300, "three hundred"]], "lacks": "sorry"},
        "calls": [{"tool": "get_item"}, {"tool": "get_item", "arguments": {"id": "3"}}],
        "state": [
            {"tool": "list_items", "holds": "item number 499", "lacks": 498},
            {"tool": "get_item", "arguments": {"id": 600}, "status": 404},
            {"tool": "get_item", "arguments": {"id": 700}},
        ],
    }
    await run({"expect": expect})

    assert run.lines[0]["misses"] == [
        "the run ended as completed, not as incomplete",
        "the answer lacks '30'",
        "the answer holds 'sorry'",
        'no successful call matches get_item(id="3")',
        "the reply of list_items holds '498'",
        "get_item answered with 404",
    ]


async def test_an_expected_call_matches_the_arguments_as_they_were_sent(rig, run):
    rig.model.script.append(call("set_lamp", on="True"))
    await run({"expect": {"calls": LAMP_ON}}, source=ALLOW)
    assert [body["on"] for _, _, body in rig.shop.writes] == [True] and not run.lines[0]["misses"]


async def test_costs_are_per_solved_task_and_faults_are_per_call(rig, run):
    wrong = calls(("made_up", {}), ("get_item", {"id": "x"}), ("get_item", {"id": 3}), ("list_items", {}))
    rig.model.script += [wrong, say("30"), say("No idea."), GIVE_UP]
    report = await run(PRICE, PRICE, {"tags": "impossible", "expect": {"status": "incomplete"}})

    (summary,) = report.all.variants
    assert (summary.solved, summary.per_solved.tokens, summary.per_solved.tool_calls) == (2, 4 * 70 / 2, 1)
    assert (summary.invented_tool_rate, summary.invalid_argument_rate) == (0.25, 0.25)
    assert report.tags["impossible"].variants[0].success.value == 1


async def test_a_repeated_post_is_a_duplicate_and_switching_back_is_not(rig, run):
    rig.model.script += [call("create_order", item=item) for item in (1, 2, 1)]
    rig.model.script += [call("set_lamp", on=on) for on in (True, False, True)]
    assert (await run({}, source=ALLOW)).all.variants[0].duplicated_writes == 1


def test_a_repeated_mcp_write_is_a_duplicate_with_another_between():
    requests = [Request(source="shop", method="CALL", url="order", headers={}, body=item) for item in "121"]
    made = [CallReport(name="order", arguments={}, request=one, effect="succeeded") for one in requests]
    node = NodeReport(id=1, parent=None, kind="call", thought="", calls=made)
    assert duplicated_writes(Run(id="run", nodes=[node])) == 1


async def test_a_write_that_needs_approval_ends_the_run_unsent(rig, run, capsys):
    rig.model.otherwise = call("set_lamp", on=True)
    await run({"expect": {"calls": LAMP_ON}}, {"expect": {"calls": LAMP_ON, "status": "waiting_approval"}})

    assert [bool(line["misses"]) for line in run.lines] == [True, False]
    assert not rig.shop.writes and "`writes: allow`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"cleanup": LAMP_OFF}, "task `t1`: `set_lamp` is a write.*`writes: allow`"),
        ({"expect": {"state": LAMP_ON}}, "check the state with a read"),
        ({"expect": {"calls": {"tool": "get_itme"}}}, "did you mean `get_item`"),
        (
            {"expect": {"calls": {"tool": "get_item", "arguments": {"di": 3}}}},
            "no argument `di`; it takes id",
        ),
        ({"setup": {"tool": "get_item"}}, "task `t1`: get_item: .*id"),
        ({"expect": {"answer": {"hold": 1}}}, r"tasks\[1\].expect.answer: .*did you mean `holds`"),
        ({"id": "t0"}, "two tasks have the id `t0`"),
    ],
)
async def test_a_slip_in_the_suite_is_named_before_anything_runs(rig, run, task, message):
    with pytest.raises(ConfigError, match=message):
        await run({}, task)
    assert not rig.model.requests and not rig.shop.received


async def test_tasks_that_write_run_alone_and_the_others_together(rig, run):
    async def with_company(_):
        await until(lambda: len(rig.model.requests) >= 2)
        return say("30")

    rig.model.script += [with_company, with_company]
    writer = {"setup": LAMP_ON, "cleanup": LAMP_OFF}
    await run(writer, PRICE, source=ALLOW, planners=["react", "dfsdt"], concurrency=8)

    assert [line["task"] for line in run.lines] == ["t1", "t1", "t0", "t0"]
    assert [body["on"] for _, _, body in rig.shop.writes] == [True, False, True, False]


async def test_an_interrupted_task_is_cleaned_up(rig, run):
    rig.model.script.append(forever)
    running = asyncio.create_task(run({"setup": LAMP_ON, "cleanup": LAMP_OFF}, source=ALLOW))
    await until(lambda: rig.model.requests)
    running.cancel()
    await asyncio.wait([running])
    assert [body["on"] for _, _, body in rig.shop.writes] == [True, False]


async def test_resuming_runs_only_what_changed_or_was_torn(rig, run):
    await run(PRICE, PRICE, PRICE)
    results = run.out / "results.jsonl"
    results.write_bytes(results.read_bytes()[:-20])
    await run(PRICE | {"tags": "new"}, PRICE | {"input": "Changed."}, PRICE)
    assert [line["task"] for line in run.lines] == ["t0", "t1", "t1", "t2"]

    await run(PRICE, models=["{max_tokens: 99}"])
    assert len(run.lines) == 5 and rig.model.requests[-1]["max_tokens"] == 99


async def test_resuming_runs_again_after_the_api_document_has_changed(rig, run):
    document = rig.folder / "api.json"
    for summary, lines in (("Lists items.", 1), ("Lists items.", 1), ("Lists what is in stock.", 2)):
        paths = {"/items": {"get": {"summary": summary}}}
        document.write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))
        await run({}, source={"openapi": str(document)})
        assert len(run.lines) == lines


async def test_trouble_that_is_not_the_variants_is_not_scored_and_is_retried(rig, run):
    tasks = PRICE, {"setup": LAMP_ON}, {"expect": {"state": {"tool": "list_items"}}}
    rig.model.script.append(web.Response(status=503))
    rig.shop.faults = {"/lamp": [status(500)], "/items": [status(503)]}
    first, second = [(await run(*tasks, source=ALLOW | {"retries": 0})).all.variants[0] for _ in range(2)]
    assert (first.scored, first.unscored, first.success) == (0, 3, None)
    assert (second.scored, second.unscored) == (3, 0)


async def test_a_replay_repeats_reads_and_writes_and_sends_nothing(rig, run):
    script = [call("get_item", id=3), call("create_order", item=3), call("get_item", id=3), say("Done.")]
    rig.shop.faults["/items/3"] = [lambda request: web.json_response(dict(request.headers))]
    task = {"expect": {"state": {"tool": "get_item", "arguments": {"id": 3}, "holds": 30}}}
    source, tape = ALLOW | {"auth": {"bearer": "a-long-secret"}}, rig.folder / "tape.jsonl"
    rig.model.script += script * 2
    await run(task, source=source, record=tape)
    rig.shop.received.clear()
    await run(task, source=source, replay=tape, planners=["dfsdt"])

    recorded, replayed = run.lines
    assert replayed["steps"] == recorded["steps"] and not replayed["misses"] and not rig.shop.received
    assert "[redacted]" in tape.read_text() and "a-long-secret" not in tape.read_text()


async def test_a_call_that_was_not_recorded_is_named_and_not_scored(rig, run, capsys):
    rig.model.script += [say("30"), call("get_item", id=4), say("30")]
    await run(PRICE, record=rig.folder / "tape.jsonl")
    report = await run(PRICE, replay=rig.folder / "tape.jsonl")

    assert report.all.variants[0].unscored == 1 and not rig.shop.received
    assert "/items/4 is not in the recording" in capsys.readouterr().err


async def test_recording_leaves_another_kind_of_file_alone(rig, run):
    (other := rig.folder / "notes.json").write_text('{"mine": 1}')
    with pytest.raises(ConfigError, match="line 1 is not as"):
        await run(PRICE, record=other)
    assert other.read_text() == '{"mine": 1}'


def test_another_server_does_not_get_the_configured_key():
    assert model_keys("{url: 'http://127.0.0.1:1'}", "--model")["api_key"] is None


def test_a_key_that_is_not_in_the_environment_is_named(monkeypatch):
    monkeypatch.delenv("JUDGE_KEY", raising=False)
    with pytest.raises(ConfigError, match="export JUDGE_KEY"):
        model_keys('{api_key: "${JUDGE_KEY}"}', "--judge")


async def test_the_judge_sees_both_orders_and_is_not_asked_twice(rig, run):
    def judge(request):
        shown = json.loads(request["messages"][-1]["content"])
        if "attempt" in shown:
            verdict = "solved" if shown["attempt"]["answer"] == "good" else "unsolved"
        else:  # It likes the first place, unless the second is good.
            verdict = "second" if shown["second"]["answer"] == "good" else "first"
        return say(json.dumps({"reason": "", "verdict": verdict}))

    rig.model.script += [say("bad"), say("good"), say('bad", "verdict": "solved')]
    rig.model.otherwise = judge
    flags = {"planners": ["react", "dfsdt", "{name: dfsdt, width: 3}"], "judge": "scripted"}
    report = await run({}, **flags)
    asked = len(rig.model.requests)

    assert [one.pass_rate.value for one in report.judged] == [0, 1, 0]
    assert [one.win_rate.value for one in report.judged[1:]] == [1, 0.5]
    assert await run({}, **flags) == report and len(rig.model.requests) == asked


async def test_a_reply_without_a_verdict_is_counted_apart(run):
    (judged,) = (await run({}, judge="scripted")).judged
    assert (judged.pass_rate, judged.unreadable) == (None, 1)


async def test_a_judge_that_is_away_is_named_and_does_not_cost_the_report(rig, run):
    rig.model.script += [say("30"), web.Response(status=503)]
    with pytest.raises(ModelError, match=r"^--judge: "):
        await run(PRICE, judge="scripted")
    assert json.loads((run.out / "report.json").read_text())["all"]["variants"][0]["solved"] == 1


def test_the_example_suite_is_valid():
    assert len(load_suite(Path(__file__).parents[2] / "examples/world/suite.yaml")) == 5
