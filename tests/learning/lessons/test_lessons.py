"""Lessons are drawn, verified and examined on a real server, with a scripted model."""

import inspect
import json
import re
import stat
from pathlib import Path
from random import Random

import pytest

from tests.support.depot import Depot
from tests.support.forge import serving_app
from tests.support.scripted import say
from tests.support.tiny import build_model, tokenizer_for
from treecall import Agent
from treecall.cli.learning import learn_sources, open_classroom
from treecall.config import parse_config
from treecall.errors import ConfigError
from treecall.evaluation.command import Flags, evaluate
from treecall.learning.lessons.exams import Exam, balanced_pairs
from treecall.learning.lessons.lesson import Lesson
from treecall.learning.lessons.rows import rows_of
from treecall.learning.lessons.sampling import draw
from treecall.models.engines.embedded.files import adapter_base
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime
from treecall.runtime.access import Access
from treecall.runtime.guide import questions
from treecall.runtime.guide.options import opening_of
from treecall.runtime.guide.simple import opening_in
from treecall.runtime.prompting.lessons import file_for

MILEAGE = Lesson(
    task="What is the mileage of van-012?", sql="SELECT mileage FROM vans WHERE name = 'van-012'"
)


def small(rig, **source):
    settings = rig.settings(dialect="json", **{"writes": "allow"} | source)
    settings["model"]["profile"] = "small"
    return settings


def student(statement_for):
    """Words a statement as itself, and answers the narrow questions by the statement that it is given."""

    def reply(request):
        instructions, question = (request["messages"][at]["content"] for at in (0, -1))
        if "colleague" in instructions:
            return say(json.dumps({"task": question.partition(";\n")[0]}))
        task = re.search(r"^(?:Task|Question): (.*)", question, re.MULTILINE)
        sql = statement_for(task[1] if task else question.partition("\n")[0], request)
        if not task:
            return say("question" if sql.startswith("SELECT") else "change")
        return say(sql if question.startswith("Table ") else opening_of(*opening_in(sql)))

    return reply


def shots_in(request):
    replies = (one["content"] for one in request["messages"] if one["role"] == "assistant")
    return [one for one in replies if "FROM vans" in one]


@pytest.fixture
async def classroom(depot):
    async with open_classroom(parse_config(small(depot))) as opened:
        yield opened


async def test_a_write_is_verified_by_its_plan_and_never_sent(classroom, depot):
    played = await classroom.play(
        Lesson(task="Delete van-012.", sql="DELETE FROM vans WHERE name = 'van-012'")
    )

    assert (played.problem, played.outcome.split()[0], depot.shop.writes) == ("", "DELETE", [])
    assert depot.model.requests == []


@pytest.mark.parametrize(
    ("sql", "problem"),
    [
        ("SELECT colour FROM vans WHERE name = 'van-012'", "the grammar ends at"),
        ("SELECT name FROM lorries", "not on offer"),
        ("SELECT mileage FROM vans WHERE name = 'van-012' AND status = 'retired'", "it ends as none"),
    ],
)
async def test_a_lesson_that_does_not_run_as_it_says_gives_no_rows(classroom, sql, problem):
    played = await classroom.play(Lesson(task="What is the mileage of van-012, if retired?", sql=sql))
    assert (problem in played.problem, list(rows_of([played]))) == (True, [])


async def test_a_row_has_the_prompt_that_a_run_sends(classroom, depot):
    (*_, row) = rows_of([await classroom.play(MILEAGE)])
    depot.model.models.append({"id": "treecall-tables"})
    depot.model.otherwise = student(lambda *_: MILEAGE.reply)
    async with Agent(small(depot)) as agent:
        await agent.run(MILEAGE.task)

    assert (row["prompt"], row["completion"][0]["content"]) == (
        depot.model.requests[-1]["messages"],
        MILEAGE.reply,
    )


async def test_only_a_statement_with_another_result_makes_a_pair(classroom, depot):
    known, exams = await classroom.play(MILEAGE), []
    for sql in (MILEAGE.sql.replace("= 'van-012'", "IN ('van-012')"), MILEAGE.sql.replace("mileage", "vin")):
        depot.model.otherwise = student(lambda *_, sql=sql: sql)
        exams.append(Exam(known, await classroom.examine(MILEAGE)))
    (pair,) = balanced_pairs(exams)

    assert [one.is_solved for one in exams] == [True, False]
    assert (pair["chosen"][0]["content"], pair["rejected"][0]["content"]) == (MILEAGE.reply, sql)
    assert len(balanced_pairs(exams * 20)) == 4  # One kind of mistake cannot fill the data.


async def test_every_drawn_query_finds_rows(classroom):
    scene = await classroom.scene()
    view = await scene.enter(scene.looks.tables.named("vans")[0].resource)
    drawn = draw(view, scene, 14, Random(0))
    played = [await classroom.play(Lesson(task=one.sql, sql=one.sql)) for one in drawn]

    assert len({one.kind for one in drawn}) >= 10
    assert [(one.lesson.sql, one.problem) for one in played if one.problem] == []


async def test_learned_examples_reach_only_those_who_may_read_them(depot, capsys):
    config = parse_config(small(depot))
    depot.model.otherwise = student(lambda task, _: task)
    await learn_sources(config, None, [], 16, 0, tune=False)

    assert depot.shop.writes == []
    assert "holds records of shop" in capsys.readouterr().out
    assert stat.S_IMODE((config.data_dir / "lessons").stat().st_mode) == 0o700
    assert not (config.data_dir / "runs.sqlite").exists()

    depot.model.otherwise = student(lambda *_: MILEAGE.reply)
    async with open_classroom(config) as classroom:
        runtime = classroom.runtime

        async def shots(**options):
            await runtime.wait(await runtime.start([Message("user", MILEAGE.task)], **options))
            return shots_in(depot.model.requests[-1])

        assert len(await shots(access=Access("ana"))) == 1
        lessons = runtime.examples.lessons
        lessons.solved = [one for one in lessons.solved if re.search("FROM vans .*garage = ", one.sql)]
        assert (len(await shots()), await shots(tools=["vans_list"])) == (1, [])


async def test_another_server_under_the_same_name_gets_no_examples(depot):
    depot.model.otherwise = student(lambda task, _: task)
    await learn_sources(parse_config(small(depot)), None, [], 16, 0, tune=False)
    depot.model.otherwise, shown = student(lambda *_: MILEAGE.reply), []

    async with serving_app(Depot().app) as other:
        for url in (depot.shop_url, other):
            async with Agent(small(depot, base_url=url)) as agent:
                assert (await agent.run(MILEAGE.task)).status == "completed"
            shown.append(len(shots_in(depot.model.requests[-1])))

    assert shown == [1, 0]


async def test_an_evaluation_is_run_again_with_what_was_learned(depot):
    config, suite = parse_config(small(depot)), depot.folder / "suite.json"
    suite.write_text(json.dumps({"tasks": [{"id": "mileage", "input": MILEAGE.task}]}))

    async def shots():
        depot.model.otherwise = student(lambda *_: MILEAGE.reply)
        depot.model.requests.clear()
        await evaluate(Flags(suite, depot.folder / "out"), lambda _: config, open_runtime)
        return shots_in(depot.model.requests[-1])

    assert await shots() == []
    depot.model.otherwise = student(lambda task, _: task)
    await learn_sources(config, None, [], 16, 0, tune=False)
    assert len(await shots()) == 1


async def test_tuning_hands_over_an_adapter_that_scores_better(depot, capsys):
    tokenizer = tokenizer_for(inspect.getsource(questions))
    folder = build_model(depot.folder / "model", backend=tokenizer, max_position_embeddings=2048)
    depot.model.models[0]["id"] = str(folder)
    depot.model.otherwise = student(lambda task, _: task)
    await learn_sources(parse_config(small(depot, writes="deny")), None, [], 16, 0, tune=True)

    said = capsys.readouterr().out
    assert "The best is sft." in said
    assert adapter_base(Path(re.search(r'table_adapter: "(.*)"', said)[1])) == str(folder)


async def test_learning_resumes_and_once_it_has_finished_starts_anew(depot, monkeypatch):
    config = parse_config(small(depot))
    depot.model.otherwise = student(lambda task, _: task)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("treecall.learning.lessons.command.writing", lambda _: 1 / 0)
        await learn_sources(config, None, [], 6, 0, tune=False)
    asked = len(depot.model.requests)

    await learn_sources(config, None, [], 6, 0, tune=False)
    assert len(depot.model.requests) == asked
    assert list((config.data_dir / "lessons").iterdir()) == [file_for("shop", config.data_dir)]

    await learn_sources(config, None, [], 6, 0, tune=False)
    assert len(depot.model.requests) == 2 * asked


async def test_examples_that_do_harm_are_not_kept(depot, capsys):
    def confused(task, request):
        is_shown = re.match(r"Task: [A-Z]+ ", request["messages"][-3]["content"])
        return "SELECT COUNT(*) FROM nowhere" if is_shown else task

    config = parse_config(small(depot, writes="deny"))
    depot.model.otherwise = student(confused)
    await learn_sources(config, None, [], 10, 0, tune=False)

    assert "did harm" in capsys.readouterr().out
    assert list((config.data_dir / "lessons").glob("*.examples.json")) == []

    file_for(config.sources[0].name, config.data_dir).write_text("[]")
    await learn_sources(config, None, [], 10, 0, tune=False)

    assert "kept earlier stay in use" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "names", "cause"),
    [
        ({}, ["shed"], "no source `shed`"),
        ({"auth": {"bearer": {"from_header": "X-Token"}}}, ["shop"], "their own records"),
    ],
)
async def test_what_cannot_be_learned_is_refused_before_any_request(depot, change, names, cause):
    with pytest.raises(ConfigError, match=cause):
        await learn_sources(parse_config(small(depot, **change)), None, names, 8, 0, tune=False)
    assert depot.shop.requests == []


async def test_a_model_under_examination_cannot_choose_a_get_that_acts(classroom, depot):
    lesson = Lesson(task="Which garage has ended its session?", sql="SELECT ok FROM logout")
    depot.model.otherwise = student(lambda *_: lesson.sql)
    classroom.keep_to_records()
    await classroom.examine(lesson)

    assert depot.model.requests and "GET /logout" not in depot.shop.requests
