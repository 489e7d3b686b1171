from collections import Counter

import pytest

from tests.support.scripted import say
from treecall.errors import ConfigError
from treecall.evaluation.benchmarks.apibench.matching import calls_in
from treecall.evaluation.loading import load_suite
from treecall.evaluation.results import Result


def document(domain, model, description):
    call = f"torch.hub.load(repo_or_dir='acme/zoo', model='{model}', pretrained=True)"
    return {"domain": domain, "api_name": model, "api_call": call, "description": description}


BIRDS = document("Audio", "chirpnet", "Recognises birdsong.")
WHALES = document("Audio", "whalenet", "Recognises whales.")
MOSS = document("Vision", "mossnet", "Segments photographs of moss.")


@pytest.fixture
def questions(write_lines):
    write_lines("api/torchhub_api.jsonl", [BIRDS, WHALES, MOSS, MOSS | {"domain": "Botany"}])
    asked = [("Which birdsong is this?", WHALES), ("Find the moss.", MOSS | {"domain": "Botany"})]
    records = [
        {"code": f"###Instruction: {text}\n###Output: SECRET", "api_call": api["api_call"], "api_data": api}
        for text, api in asked
    ]
    return write_lines("apibench/torchhub_eval.json", records)


async def test_a_question_is_put_with_the_retrieved_document_and_the_right_one(
    rig, run, questions, by_keywords, capsys
):
    rig.model.script += [
        say("Here's how:\n```python\nmodel = torch.hub.load('acme/zoo:v2', \"chirpnet\").eval()\n```"),
        say("torch.hub.load('acme/zoo', 'squidnet')"),
        say(MOSS["api_call"]),
        say(BIRDS["api_call"]),
    ]
    report = await run(suite=questions.parents[1], source=by_keywords)

    assert "chirpnet" in rig.model.prompt(0) and "whalenet" in rig.model.prompt(1)
    assert "SECRET" not in rig.model.prompt(0)
    figures = [
        (one.variant, one.solved, *(m.count for m in one.measures.values())) for one in report.all.variants
    ]
    assert figures == [("retrieved", 2, 1, 0), ("oracle", 0, 0, 1)]
    assert run.lines[3]["misses"] == ["the API is for Audio, not for Botany"]
    assert "Invented API, %" in capsys.readouterr().out
    assert await run(suite=questions, source=by_keywords) == report and len(rig.model.requests) == 4


@pytest.mark.parametrize(
    ("known", "reply", "matches"),
    [
        ("pipeline('fill-mask', model='a/b')", "transformers.pipeline(task='fill-mask', model='a/b')", True),
        ("pipeline('fill-mask', model='a/b')", "pipeline('fill-mask')  # model='a/b'", False),
        ("hub.load('a/b')", "hub.KerasLayer('a/b')", False),
        ("hub.load('a, (b)')", "Net([hub.load('a, (b)', tags=[1, (2, 3)],)])", True),
        ("torch.hub.load(repo_or_dir='a', 'x', model='b')", "torch.hub.load('a', 'b')", True),
        ("hub.load('a/b')", "hub.load('a/b'", False),
        ("hub.load('a/b')", "hub.load(" * 5000, False),
        ("Forest()", "Forest()", False),
    ],
    ids=range(8),
)
def test_a_call_matches_by_its_function_and_its_values(known, reply, matches):
    assert any(call.is_call_to(next(calls_in(known))) for call in calls_in(reply)) == matches


async def test_what_cannot_be_evaluated_is_an_error(run, questions):
    with pytest.raises(ConfigError, match="leave out --planner"):
        await run(suite=questions, planners=["react"])
    with pytest.raises(ConfigError, match="is not a folder of API-Bank, APIBench"):
        load_suite(api := questions.parents[1] / "api")
    (api / "torchhub_api.jsonl").unlink()
    with pytest.raises(ConfigError, match="needs the list of its APIs"):
        load_suite(questions)


def test_published_calls_pass_if_they_identify_a_listed_api_and_no_empty_one_does(data_dir):
    questions, blank, outcomes = load_suite(data_dir / "apibench"), Result(task="", variant=""), Counter()
    for question in questions:
        gold, hub = question.gold.api_call, question.hub
        assert not question.scored("", blank).solved
        if question.scored(gold, blank).solved:
            outcomes[hub.name] += 1
        elif gold not in (document.api_call for document in hub.documents.values()):
            outcomes["not listed"] += 1
        else:
            assert not any(call.arguments for call in calls_in(gold)), question.id
            outcomes["no Python call with an argument"] += 1
    assert outcomes == {
        "torchhub": 186,
        "tensorflow": 688,
        "huggingface": 889,
        "not listed": 6,
        "no Python call with an argument": 16,
    }
