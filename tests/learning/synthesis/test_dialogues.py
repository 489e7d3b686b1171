"""`treecall data dialogues`, with a scripted teacher."""

import json
import re
from itertools import count

import pytest
from aiohttp import web

from tests.support.scripted import say
from tests.support.servers import free_port
from tests.support.teacher import job_of, schema_of
from treecall.config import parse_config
from treecall.errors import ConfigError, ModelError
from treecall.learning.data.rows import read_rows
from treecall.learning.data.rule_verification import leaves
from treecall.learning.synthesis.blueprints import Blueprint, as_document
from treecall.learning.synthesis.dialogues import complexity
from treecall.models.engines.embedded.grammar import grammar_of
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
COMMAND = "dialogues tools.json --out sft.jsonl"


@pytest.fixture(autouse=True)
def tools(rig):
    made = [
        Blueprint(
            name=f"{verb}_{thing}",
            description=f"{verb} a {thing}.",
            domain=thing,
            parameters={needs: TEXT, "size": WHOLE, "note": TEXT},
            required=(needs, "size"),
            returns={gives: TEXT, "price": WHOLE},
        )
        for thing in ("loom", "kayak")
        for verb, needs, gives in (("find", "town", "code"), ("rent", "code", "receipt"))
    ]
    (rig.folder / "tools.json").write_text(json.dumps(as_document(made, [])))


def rows(rig, name="sft.jsonl"):
    return [row.record for row in read_rows(rig.folder / name)]


def asked(rig, job):
    return [one for one in rig.model.requests if job_of(one) == job]


def with_argument(key, value):
    def change(reply, _):
        reply["calls"][0]["arguments"][key] = value
        return reply

    return change


async def test_every_kind_is_played_as_plotted(rig, data):
    report = await data(f"{COMMAND} --count 9")

    turns = {}
    for row in rows(rig):
        [reply] = row["completion"]
        names = [call["function"]["name"].partition("_")[0] for call in reply.get("tool_calls", ())]
        turn = (
            {"give": "give up", "ask": "ask", "run": "program"}.get(names[0], "call") if names else "answer"
        )
        turns.setdefault(row["kind"], []).append("calls" if names[1:] else turn)
    assert turns == {
        "single": ["call", "answer"] * 2,
        "no-tool": ["give up"],
        "parallel": ["calls", "answer"] * 2,
        "dependent": ["call", "call", "answer"],
        "missing-value": ["ask", "call", "answer"],
        "turns": ["call", "answer"] * 2,
        "program": ["program", "answer"],
    }, report
    single, refused = (
        next(row for row in rows(rig) if row["kind"] == kind) for kind in ("single", "no-tool")
    )
    assert single["task"] == refused["task"]
    assert single["completion"][0]["tool_calls"][0]["function"]["name"] not in refused["offered"]
    assert "these calls were made" in json.dumps([row for row in rows(rig) if row["kind"] == "turns"][-1])
    assert "Kept 9 of 9 dialogues" in report and "Nothing was discarded" in report
    for schema in {json.dumps(schema_of(one)) for one in rig.model.requests}:
        grammar_of(json.loads(schema))  # The embedded model can be held to it.


@pytest.mark.parametrize("dialect", ["native", "json", "code", "toolllama", "toolace"])
async def test_a_row_has_the_prompt_that_the_runtime_serves(rig, data, dialect):
    await data(f"{COMMAND} --count 2 --kind single --kind no-tool --finish 0", dialect=dialect)
    row, _ = rows(rig)

    source = {"name": "made", "openapi": str(rig.folder / "tools.json")}
    config = parse_config(rig.settings(dialect, top={"sources": [source], "budget": {"model_calls": 1}}))
    rig.model.otherwise, rig.model.clears_runs = say("Hm."), True
    async with open_runtime(config) as runtime:
        await runtime.wait(await runtime.start([Message("user", row["task"])], tools=row["offered"].split()))
    served = rig.model.requests[-1]

    def undated(messages):
        return [re.sub(r"Today is .*", "Today.", one["content"]) for one in messages]

    assert undated(row["prompt"]) == undated(served["messages"])
    assert json.loads(row.get("tools", "null")) == served.get("tools")


@pytest.mark.parametrize("agree", [1, 2, 3])
async def test_the_calls_that_the_user_meant_count_as_one_sample(rig, data, agree):
    await data(f"{COMMAND} --kind parallel --count 1 --finish 0 --agree {agree}")

    assert len(asked(rig, "calls")) == max(agree - 1, 1)


async def test_samples_are_drawn_only_until_they_agree_and_the_outvoted_one_makes_a_pair(rig, data, teacher):
    sizes = iter([1, 1, 1, 2, 2, 1, 2, 3])
    teacher.changes["calls"] = lambda reply, request: with_argument("size", next(sizes))(reply, request)
    options = "--kind single --count 3 --finish 0 --no-verify --concurrency 1 --pairs pairs.jsonl"
    report = await data(f"{COMMAND} {options}", dialect="json")

    [pair] = rows(rig, "pairs.jsonl")
    assert ('"size": 2' in pair["chosen"][0]["content"], '"size": 1' in pair["rejected"][0]["content"]) == (
        1,
        1,
    )
    assert (len(rows(rig)), len(asked(rig, "calls")), asked(rig, "reply"), asked(rig, "check")) == (
        2,
        8,
        [],
        [],
    )
    assert "1 the assistant's calls: the samples did not agree" in report


async def test_only_the_wrong_tries_of_the_student_make_pairs(rig, data, teacher):
    def student(request):
        if "Result:" in request["messages"][-1]["content"]:
            return say(json.dumps({"answer": "In other words."}))
        [(name, values)] = next(iter(teacher.meant.values()))
        right = {key: value.upper() if isinstance(value, str) else value for key, value in values.items()}
        turns = [{"calls": [{"name": name, "arguments": one}]} for one in (right, values | {"size": 999})]
        return say(json.dumps([*turns, {"give_up": "No."}][len(tries()) - 1]))

    def is_student(request):
        return request["messages"][0]["content"].startswith("You do ")

    def tries():
        return list(filter(is_student, rig.model.requests))

    rig.model.otherwise = lambda request: (student if is_student(request) else teacher)(request)
    for _ in range(2):
        await data(f"{COMMAND} --kind single --count 1 --mistakes 3 --pairs pairs.jsonl", dialect="json")

    wrong_value, gave_up = rows(rig, "pairs.jsonl")
    assert '"size": 999' in wrong_value["rejected"][0]["content"]
    assert "give_up" in gave_up["rejected"][0]["content"]
    assert wrong_value["chosen"] == gave_up["chosen"] == rows(rig)[0]["completion"]
    assert [one["temperature"] for one in tries()] == [0, 1, 1] * 2  # Two steps, and nothing on resuming.
    assert tries()[0]["messages"] == wrong_value["prompt"]


@pytest.mark.parametrize(
    ("kind", "job", "change", "cause"),
    [
        ("single", "calls", with_argument("size", 97), "rules: a number that the user did not give"),
        ("single", "calls", with_argument("size", 98765), "rules: a value that is not in the dialog"),
        ("parallel", "calls", lambda r, _: {"calls": r["calls"][:1]}, "rules: the calls are not those"),
        ("single", "check", lambda *_: {"answer": "no"}, "the judge: the calls are not what was asked"),
        ("single", "verdict", lambda r, _: r | {"verdict": "unsolved"}, "the judge: the answer did not pass"),
        ("missing-value", "check", lambda *_: {"answer": "yes"}, "the judge: the value is not missing"),
    ],
)
async def test_what_verification_discards_is_only_among_the_unverified(
    rig, data, teacher, kind, job, change, cause
):
    def spoiled(reply, request):
        return reply if "made for what" in request["messages"][-1]["content"] else change(reply, request)

    teacher.changes[job] = spoiled
    report = await data(f"{COMMAND} --count 2 --kind no-tool --kind {kind} --unverified all.jsonl")

    assert cause in report
    assert {row["kind"] for row in rows(rig)} == {"no-tool"}
    assert {row["kind"] for row in rows(rig, "all.jsonl")} == {"no-tool", kind}


async def test_a_user_who_leaves_a_value_out_tries_once_more_and_costs_no_samples(rig, data, teacher):
    whole = []

    def vague(reply, _):
        whole.append(reply["message"])
        return reply | {"message": f"Do the usual for {reply['1']['size']}."}

    teacher.changes["user"] = vague
    teacher.changes["second try"] = lambda *_: {"message": whole[0]}
    report = await data(f"{COMMAND} --count 2 --kind single --finish 0 --concurrency 1")

    assert "1 the user: the message leaves a value out" in report
    assert ([row["task"] for row in rows(rig)], len(asked(rig, "calls"))) == (whole[:1], 1)


async def test_remixes_cost_the_teacher_nothing_and_keep_each_request_with_its_calls(rig, data):
    line = f"{COMMAND} --count 6 --kind single --finish 0"
    await data(line)
    played, paid = rows(rig), len(rig.model.requests)
    report = await data(f"{line} --remix 8")
    remixed = rows(rig)[len(played) :]

    assert len(rig.model.requests) == paid and "invalid arguments" not in report
    assert {row["kind"] for row in remixed} == {f"{k}, remixed" for k in ("single", "parallel", "no-tool")}
    for row in remixed:
        calls = [call["function"] for call in row["completion"][0]["tool_calls"]]
        if row["kind"].startswith("no-tool"):
            assert [call["name"] for call in calls] == ["give_up"]
        else:
            assert all(call["name"] in row["offered"] for call in calls)
            values = leaves([call["arguments"] for call in calls])
            assert all(str(value).lower() in row["task"].lower() for value in values)


async def test_it_resumes_and_pays_for_nothing_twice(rig, data, teacher):
    line = f"{COMMAND} --count 2 --kind turns --concurrency 1"
    rig.model.script += [teacher] * 3 + [web.json_response({"error": {"message": "No."}}, status=401)]
    with pytest.raises(ModelError, match="goes on from here"):
        await data(line)
    report, written = await data(line), rows(rig)

    prompts = [json.dumps(one) for one in rig.model.requests]
    assert len(set(prompts)) == len(prompts) - 1
    assert (await data(line), rows(rig), len(rig.model.requests)) == (report, written, len(prompts))
    assert written[2]["earlier_tasks"] == [written[0]["task"]]


async def test_another_prompt_for_the_student_costs_the_teacher_nothing(rig, data):
    await data(line := f"{COMMAND} --count 2 --kind single")
    paid = len(rig.model.requests)
    await data(line, top={"model": rig.settings()["model"] | {"worked_example": False, "parallel_calls": 3}})
    assert len(rig.model.requests) == paid


@pytest.mark.parametrize(("loss", "level"), [(0.1, 2), (1.0, 1), (3.0, 0)])
async def test_the_students_loss_moves_the_complexity(rig, data, monkeypatch, loss, level):
    measured = count()
    monkeypatch.setattr(complexity, "_load", lambda _: lambda row: [loss, next(measured)][0])
    line = f"{COMMAND} --count 2 --kind single --finish 0 --student small"

    assert f"now at level {level} of 3" in await data(line)
    assert f"now at level {level} of 3" in await data(line) and next(measured) == 2


async def test_an_adapter_that_was_trained_anew_in_its_folder_is_measured_again(rig, data, monkeypatch):
    measured = count()
    monkeypatch.setattr(complexity, "_load", lambda _: lambda row: next(measured))
    (rig.folder / "lora").mkdir()
    for weights in "one", "one", "two":
        (rig.folder / "lora/adapter_model.safetensors").write_text(weights)
        await data(f"{COMMAND} --count 1 --kind single --finish 0 --student small --adapter lora")

    assert next(measured) == 2


@pytest.mark.parametrize("role", ["teacher", "judge"])
async def test_a_model_that_is_down_is_named_by_its_flag(data, role):
    spec = json.dumps({"url": f"http://127.0.0.1:{free_port()}/v1", "retries": 0}).replace(" ", "")
    with pytest.raises(ModelError, match=f"the {role}: cannot reach .* --{role}"):
        await data(f"{COMMAND} --{role} {spec}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{COMMAND} --kind program --dialect json", "could not be served the kind `program`"),
        (f"{COMMAND} --agree 4", "--agree cannot be above --samples"),
        (f"{COMMAND} --unverified sft.jsonl", "each need their own file"),
        ("dialogues treecall.yaml --out sft.jsonl", "is not as `treecall data tools` writes it"),
    ],
)
async def test_mistakes_are_named_before_the_teacher_is_asked(rig, data, line, message):
    with pytest.raises(ConfigError, match=message):
        await data(line)
    assert not rig.model.requests
