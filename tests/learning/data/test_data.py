"""`treecall data`, as a user runs it, but in this process."""

import asyncio
import json

import pytest
import yaml
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.support.scripted import GIVE_UP, call, calls, say
from tests.support.shop import status
from treecall.cli import app
from treecall.errors import ConfigError
from treecall.learning.data.rows import read_rows
from treecall.learning.model.sequences import Tokenized, merged
from treecall.retriever.templates import Templates, fill

TEMPLATES = {
    "pools": {"item": [{"id": n, "name": f"No. {n}"} for n in (101, 102, 103, 104)]},
    "templates": [
        {
            "tasks": ["What does {item.name} cost?", "Price of {item.name}, please."],
            "calls": {"tool": "get_item", "arguments": {"id": "{item.id}"}, "take": {"price": "price"}},
            "answer": "It costs {price}.",
        }
    ],
}


@pytest.fixture
def data(rig, monkeypatch):
    """Runs a command, and gives its report and the rows that it wrote."""
    monkeypatch.chdir(rig.folder)
    rig.model.clears_runs = True
    (rig.folder / "templates.yaml").write_text(yaml.safe_dump(TEMPLATES))

    async def run(*words, out="out.jsonl", group=("data",), **settings):
        (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings(retries=0, **settings)))
        arguments = [*group, *map(str, words), "--out", out]
        result = await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)
        lines = (rig.folder / out).read_text().splitlines() if out.endswith(".jsonl") else ()
        return result.stdout, [json.loads(line) for line in lines]

    return run


def item(n):
    return call("get_item", id=n)


def said(messages):
    [message] = messages
    return [tuple(made["function"].values()) for made in message.get("tool_calls", ())] or message["content"]


async def finished(rig, *script, task="Find item 3, or else item 4.", planner="dfsdt"):
    async with rig.runtime(retries=0) as runtime:
        return await runtime.wait(await rig.start(runtime, *script, planner=planner, task=task))


async def test_an_example_is_the_very_prompt_that_was_served_but_for_its_hints(rig, data):
    await finished(rig, item(4), item(999), GIVE_UP, item(3), say("30."))
    _, rows = await data("sft", "--from-runs")

    assert [said(row["completion"]) for row in rows] == [
        [("get_item", {"id": 4})],
        [("get_item", {"id": 3})],
        "30.",
    ]
    served = rig.model.requests[3]
    assert "already been tried" in served["messages"].pop()["content"]
    assert [m["content"] for m in rows[1]["prompt"]] == [m["content"] for m in served["messages"]]
    assert json.loads(rows[1]["tools"]) == served["tools"]


@pytest.mark.parametrize(
    ("keys", "dated"), [({}, True), ({"worked_example": False}, False), ({"date": False}, False)]
)
async def test_rows_have_a_date_if_prompts_do_and_the_setting_is_pinned(rig, data, keys, dated):
    model = rig.settings("json")["model"] | keys
    report, rows = await data("templates", "templates.yaml", "--count", 1, top={"model": model})

    assert {"Today is" in json.dumps(row["prompt"]) for row in rows} == {dated}
    assert f'"date": {json.dumps(dated)}' in report


async def test_a_fork_gives_a_pair_unless_the_other_branch_met_an_outage(rig, data):
    rig.shop.faults["/items/4"] = [status(503)]
    planner = {"name": "dfsdt", "width": 3}
    await finished(rig, item(4), GIVE_UP, item(999), GIVE_UP, item(3), say("30."), planner=planner)
    report, [pair] = await data("pairs", "--from-runs", "--dialect", "json")

    ids = [json.loads(said(pair[side]))["calls"][0]["arguments"]["id"] for side in ("chosen", "rejected")]
    assert (ids, pair["prompt"][-1]["content"].endswith("or else item 4.")) == ([3, 999], True)
    assert "1 pairs: the other branch only met an outage" in report


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([item(3), say("Sorry, that is beyond me.")], "tasks: the answer is an apology"),
        ([call("get_thing"), say("Hm.")], "examples: an unknown tool"),
        ([call("get_item"), say("Hm.")], "examples: invalid arguments"),
        ([item(345), say("Hm.")], "examples: a value that is not in the dialog"),
        ([item(3), say("It costs 7,777.")], "examples: a value that is not in the dialog"),
        ([item(3), item(3), say("30.")], "examples: a repeated call"),
        ([item(3), say("30.")], "examples: a duplicate"),
    ],
)
async def test_rejects_are_reported_by_cause(rig, data, script, cause):
    await finished(rig, item(3), say("30."))
    await finished(rig, *script)

    assert cause in (await data("sft", "--from-runs"))[0]


async def test_a_judge_is_the_second_layer(rig, data):
    await finished(rig, item(3), say("Blue."))
    await finished(rig, item(3), say("30."))
    rig.model.script += [say(json.dumps({"reason": "", "verdict": one})) for one in ("solved", "unsolved")]
    report, rows = await data("sft", "--from-runs", "--judge", "scripted")

    assert (said(rows[-1]["completion"]), "1 tasks: the judge did not pass it" in report) == ("30.", True)


async def test_a_path_that_is_too_long_for_the_judge_is_left_out(rig, data):
    await finished(rig, item(3), say("Blue."))
    await finished(rig, item(3), say("30."))
    overflow = {"error": {"message": "This model's maximum context length is 4096 tokens."}}
    rig.model.script += [say('{"reason": "", "verdict": "solved"}'), web.json_response(overflow, status=400)]
    assert (
        "1 tasks: the judge did not pass it" in (await data("sft", "--from-runs", "--judge", "scripted"))[0]
    )


async def test_the_recorded_toolbench_trees(data, data_dir):
    report, rows = await data("pairs", "--toolbench", data_dir / "toolbench/trees")

    # Of the 18 trees, 6 have no answer and 3 end in an apology. The other 9 have 8 failed siblings on their
    # paths. Both of G3 3's met outages. G1 588's better side made an id up, and two of G3 15's got an error.
    # That leaves G2 52, which twice went on calling when it could have answered, and a call of G3 15's.
    assert [said(row["rejected"])[0][0].partition("_for_")[0] for row in rows] == [
        "retorna_dados_do_endere_o_atrav_s_do_cep",
        "companies",
        "search_basic_free",
    ]
    assert said(rows[0]["chosen"]).startswith("The address details for the postal code 75094080")
    assert said(rows[2]["chosen"])[0][1]["services"] == "netflix,hbo,hulu"
    assert "disney_plus" in said(rows[2]["rejected"])[0][1]["services"]
    assert "6 tasks: no path succeeded" in report and "3 tasks: the answer is an apology" in report
    assert "previous" not in json.dumps([row["prompt"] for row in rows]).lower()


async def test_templates_are_really_called_and_the_held_out_part_shares_nothing(rig, data):
    _, rows = await data("templates", "templates.yaml", "--hold-out", "0.25", "--count", "99")
    await data("suite", "templates.yaml", "--hold-out", "0.25", out="suite.json")
    [task] = json.loads((rig.folder / "suite.json").read_text())["tasks"]
    number = task["expect"]["calls"][0]["arguments"]["id"]

    assert (len(rows), len(rig.shop.received), task["expect"]["answer"]) == (6, 4, {"holds": [f"{number}0"]})
    assert str(number) not in json.dumps(rows) and task["input"][:5] not in [row["task"][:5] for row in rows]
    assert said(rows[1]["completion"]) == f"It costs {json.loads(rows[1]['prompt'][-1]['content'])['price']}."


async def test_overlap_with_a_suite_is_found_and_removed(rig, data):
    _, rows = await data("templates", "templates.yaml", out="all.jsonl")
    (rig.folder / "suite.yaml").write_text("tasks: [{id: a, input: 'what does NO 101 cost'}]")
    report, clean = await data("overlap", "all.jsonl", "--suite", "suite.yaml")

    assert (len(rows), len(clean), "2 of 16 rows overlap" in report) == (16, 14, True)


async def test_a_template_that_writes_needs_leave_twice(rig, data):
    template = {
        "tasks": "Order 1.",
        "calls": {"tool": "create_order", "arguments": {"item": 1}},
        "answer": "Done.",
    }
    (rig.folder / "writes.yaml").write_text(yaml.safe_dump({"templates": [template]}))
    for flags, policy in (((), "allow"), (("--allow-writes",), "ask")):
        with pytest.raises(ConfigError, match="is a write"):
            await data("templates", "writes.yaml", *flags, writes=policy)
    await data("templates", "writes.yaml", "--allow-writes", writes="allow")

    assert len(rig.shop.writes) == 1


async def test_data_that_comes_to_nothing_leaves_the_old_file_alone(rig, data):
    (rig.folder / "out.jsonl").write_text("precious")
    (rig.folder / "other.json").write_text("[]")
    with pytest.raises(ConfigError, match="not a ToolBench answer tree"):
        await data("sft", "--toolbench", "other.json")

    assert (rig.folder / "out.jsonl").read_text() == "precious"


async def test_the_same_templates_serve_as_demonstrations(rig, data):
    async with rig.runtime(
        top={"retrieval": {"demonstrations": str(rig.folder / "templates.yaml")}}
    ) as runtime:
        await runtime.wait(await rig.start(runtime, task="What does the lamp cost?"))

    assert '-> {"id":10' in rig.model.prompt(0)


async def test_a_teacher_writes_five_kinds_of_task_and_resumes(rig, data):
    def task(text):
        return say(json.dumps({"task": text}))

    rig.model.script += [
        *(task("Price of 3?"), item(999), GIVE_UP, item(3), say("30.")),
        *(
            task("Prices of 3 and 4?"),
            calls(("get_item", {"id": 3}), ("get_item", {"id": 4})),
            say("30, 40."),
        ),
        *(task("Order the first."), call("create_order", item=1), say("Ordered.")),
        *(task("What does it cost?"), call("ask_user", question="Which item?")),
        *(task("Is it raining?"), GIVE_UP),
    ]
    words = "teach", "--count", "5", "--concurrency", "1", "--pairs", "pairs.jsonl"
    settings = {"writes": "allow", "top": {"retrieval": {"encoder": str(rig.folder / "none")}}}
    report, rows = await data(*words, **settings)
    asked = len(rig.model.requests)

    assert ("Wrote 6 examples and 1 pairs" in report, "kind `dependent`" in report) == (True, True)
    assert [said(row["completion"])[0][0] for row in rows[-2:]] == ["ask_user", "give_up"]
    assert ((await data(*words, **settings))[1], len(rig.model.requests), rig.shop.writes) == (
        rows,
        asked,
        [],
    )


async def test_an_evaluations_checks_tell_its_paths_apart(rig, data):
    (rig.folder / "suite.yaml").write_text(
        "tasks: [{id: a, input: 'Item 3, not 4.', expect: {answer: {holds: 30}}}]"
    )
    rig.model.script += [item(4), say("40."), item(3), say("30.")]
    planners = "--planner", "react", "--planner", "dfsdt", "--concurrency", "1"
    await data("eval", "suite.yaml", *planners, out="scores", group=())
    _, [pair] = await data("pairs", "--evaluation", "scores")

    assert [said(pair[side])[0][1] for side in ("chosen", "rejected")] == [{"id": 3}, {"id": 4}]


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ([item(1), item(3)], [item(4)], "the better side found nothing"),
        ([item(4), item(3)], [item(3)], "the successful path makes the same call later"),
    ],
)
async def test_a_detour_is_not_preferred_to_a_sound_step(rig, data, good, bad, cause):
    rig.shop.faults["/items/1"] = [lambda _: web.json_response([])]
    await finished(rig, *bad, GIVE_UP, *good, say("30."), task="Find item 3, 4 or 1.")
    with pytest.raises(ConfigError, match=cause):
        await data("pairs", "--from-runs")


async def test_an_answer_that_only_a_hint_made_possible_is_not_taught(rig, data):
    await finished(rig, item(3), GIVE_UP, say("It costs 30."), planner="adaptive")
    with pytest.raises(ConfigError, match="the answer rests on another branch"):
        await data("sft", "--from-runs")


async def test_a_step_with_a_statement_is_taught(rig, data):
    await finished(rig, call("run_sql", sql="SELECT COUNT(*) AS n FROM items"), say("There they are."))
    await data("sft", "--from-runs")

    assert "SELECT COUNT(*) AS n" in (rig.folder / "out.jsonl").read_text()


async def test_runs_whose_tools_the_config_lacks_are_not_taught(rig, data):
    await finished(rig, item(3), say("30."))
    with pytest.raises(ConfigError, match="pass the --config"):
        await data("sft", "--from-runs", exclude={"paths": "/items/*"})


async def test_a_suite_expects_the_field_that_the_answer_names(rig, data):
    calls = {"tool": "get_item", "arguments": {"id": 3}, "take": {"item": ""}}
    template = {"tasks": "Price of 3?", "calls": calls, "answer": "It costs {item.price}."}
    (rig.folder / "dotted.yaml").write_text(yaml.safe_dump({"templates": [template]}))
    await data("suite", "dotted.yaml", out="suite.json")

    assert json.loads((rig.folder / "suite.json").read_text())["tasks"][0]["expect"]["answer"] == {
        "holds": ["30"]
    }


@given(st.integers(0, 999), st.floats(0.1, 0.9))
def test_a_value_in_two_pools_is_held_out_of_both_or_neither(seed, share):
    pools = {"item": list("abcdef"), "other": list("cdefgh")}
    parts = Templates.model_validate(TEMPLATES | {"pools": pools}).split(share, seed)

    training, held = ({value for pool in part.pools.values() for value in pool} for part in parts)
    assert (training & held, training | held) == (set(), set("abcdefgh"))


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        ({"role": "user", "content": "Hi."}, "'assistant'"),
        ({"role": "assistant", "text": "Hi."}, "`content`"),
    ],
)
def test_a_reply_is_something_that_the_assistant_says(tmp_path, reply, fix):
    record = {"prompt": [{"role": "user", "content": "Hello."}], "completion": [reply]}
    (tmp_path / "rows.jsonl").write_text(json.dumps(record))
    with pytest.raises(ConfigError, match=fix):
        read_rows(tmp_path / "rows.jsonl")


@given(st.text())
def test_a_value_is_never_read_as_a_template(value):
    assert fill({"a": ["<{x}> {{x}}"]}, {"x": value}) == {"a": [f"<{value}> {{x}}"]}


def test_a_slot_that_nothing_fills_is_named():
    with pytest.raises(ValueError, match=r"templates\[0\]: nothing fills \{prize\}"):
        Templates.model_validate(
            TEMPLATES | {"templates": [TEMPLATES["templates"][0] | {"answer": "{prize}"}]}
        )


@given(st.lists(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=5), max_size=8))
def test_merging_sequences_teaches_the_same_tokens_after_the_same_prefixes(rows):
    def taught(sequences):
        return {tuple(one.tokens[: at + 1]) for one in sequences for at, on in enumerate(one.taught) if on}

    sequences = [Tokenized(*map(list, zip(*row, strict=True))) for row in rows]
    assert taught(merged(sequences)) == taught(sequences)


@pytest.mark.parametrize(
    ("dialect", "first"),
    [
        ("native", [[("run_program", {"code": "print(get_item(3))"})], [("get_item", {"id": 4})]]),
        ("code", ["<code>\nprint(get_item(3))\n</code>", "<code>\nprint(get_item(id=4))\n</code>"]),
        ("json", ['{"calls": [{"name": "get_item", "arguments": {"id": 4}}]}']),
    ],
)
async def test_programs_and_calls_become_rows_in_each_dialect_that_can_say_them(rig, data, dialect, first):
    await finished(rig, call("run_program", code="print(get_item(3))"), say("It costs 30."))
    await finished(rig, item(4), say("It costs 40."))
    _, rows = await data("sft", "--from-runs", "--dialect", dialect)

    assert len(rows) == 2 * len(first)
    assert sorted(str(said(row["completion"])) for row in rows[::2]) == sorted(map(str, first))
    assert ("run_program" in json.dumps(rows)) == (dialect == "native")
