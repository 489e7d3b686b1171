"""Each kind of run is saved and runs again with no model, or is refused with the reason."""

from datetime import UTC, date, datetime, timedelta

import pytest
from aiohttp import web

from tests.support.scripted import call, calls, say
from treecall import Agent
from treecall.errors import RequestError
from treecall.runtime.saved.library import Library

USERS, USER = "list_users_users_get", "get_user_users__username__get"
COUNT = "SELECT COUNT(*) FROM issues WHERE repo = 'acme/billing' AND state = 'open' AND title LIKE '%refund%'"


def sql(text):
    return call("run_sql", sql=text)


def day_of_week(run):
    today = datetime.fromtimestamp(run.created, UTC).date()
    return today - timedelta(days=today.weekday())


async def test_the_values_of_a_statement_that_the_task_gave_become_arguments(agent, asked, forge):
    turns = sql("DESCRIBE issues"), sql("SELECT wrong FROM users"), sql(COUNT)
    saved = await agent.save(
        "refunds", await asked("How many refund issues in acme/billing?", *turns, answer="3")
    )
    same, other = await agent.run_saved("refunds"), await agent.run_saved("refunds", {"repo": "ada/docs"})

    assert {name: one.default for name, one in saved.arguments.items()} == {
        "repo": "acme/billing",
        "title": "refund",
    }
    assert (same.answer, other.answer, same.usage.model_calls, forge.model.requests) == ("3", "1", 0, [])
    assert (await agent.get_saved("refunds")).last_run.id == other.id


async def test_a_program_keeps_its_whole_output_and_its_labels_follow_its_arguments(agent, asked):
    code = "user = " + USER + '(username="bo")\nprint(f"Mail for bo: {user[\'email\']}")\nprint("x" * 9000)'
    await agent.save(
        "mail", await asked("What is the email of bo?", call("run_program", code=code), tools=[USER])
    )
    run = await agent.run_saved("mail", {"username": "cy"})

    assert run.answer == f"```\nMail for cy: cy@x.test\n{'x' * 9000}\n```" and run.status == "completed"


async def test_this_week_stays_relative(agent, asked, monkeypatch):
    monday = day_of_week(await agent.sql("SELECT 1")) - timedelta(weeks=1)
    statement = f"SELECT '{monday}T00:00:00Z' AS since, login FROM users WHERE id = 1"
    code = (
        f"from datetime import date\nprint(date({monday.year}, {monday.month}, {monday.day}), len({USERS}()))"
    )
    await agent.save("a", await asked("Who joined last week?", sql(statement)))
    await agent.save("b", await asked("Who joined last week?", call("run_program", code=code), tools=[USERS]))
    monkeypatch.setattr(Library, "today", lambda _: date(2031, 5, 8))

    assert (await agent.run_saved("a")).result.rows == [["2031-04-28T00:00:00Z", "ada"]]
    assert "2031-04-28 4" in (await agent.run_saved("b")).answer
    assert "2030-01-01 4" in (await agent.run_saved("b", {"day": "2030-01-01"})).answer


async def test_a_date_that_cannot_be_traced_has_to_be_explained(agent, asked):
    monday = str(day_of_week(await agent.sql("SELECT 1")))
    run = await asked("Wer kam diese Woche?", sql(f"SELECT login FROM users WHERE email > '{monday}'"))

    with pytest.raises(RequestError, match=f"what the date {monday} stood for"):
        await agent.save("a", run)
    with pytest.raises(RequestError, match="On the day of the run"):
        await agent.save("a", run, dates={monday: "today +9 days"})
    assert (await agent.save("a", run, dates={monday: "start of week"})).arguments["email"].relative
    assert (await agent.save("b", run, dates={monday: "fixed"})).arguments == {}


async def test_plain_calls_run_again_and_show_their_replies(agent, asked, forge):
    turn = calls((USERS, {}), (USER, {"username": "bo"}))
    saved = await agent.save("people", await asked("List everyone, and show bo.", turn, tools=[USERS, USER]))
    forge.shop.users[0]["email"] = "new@x.test"
    run = await agent.run_saved("people", {"username": "cy"})

    assert "| 1 | ada | new@x.test |" in run.answer and '"login": "cy"' in run.answer
    assert not saved.match and "without the model's words" in saved.notes[0]


@pytest.mark.parametrize("more", [0, 150, 2000])
async def test_an_id_that_was_found_by_a_name_is_looked_up_again(rig, more):
    rig.model.clears_runs = True
    rig.model.script += [call("list_items"), call("create_order", item=7), say("Ordered.")]
    stock = [{"id": 7, "name": "spade"}, {"id": 8, "name": "rake"}]
    stock += [{"id": 100 + at, "name": f"p{at}"} for at in range(more)]
    rig.shop.faults["/items"] = [lambda _: web.json_response(stock)] * 3
    async with Agent(rig.settings(writes="allow")) as agent:
        await agent.save("order", await agent.run("Order a spade.", tools=["list_items", "create_order"]))
        rake, hoe = [await agent.run_saved("order", {"name": name}) for name in ("rake", "hoe")]

    assert [body for *_, body in rig.shop.writes] == [{"item": 7}, {"item": 8}]
    assert (rake.status, hoe.status) == ("completed", "failed")


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ([], "no call to an API"),
        (
            [sql("SELECT assignee FROM issues LIMIT 1"), sql("SELECT email FROM users WHERE login = 'ada'")],
            "took 'ada' from an earlier reply",
        ),
        (
            [
                sql("SELECT COUNT(*) FROM users"),
                sql("INSERT INTO issues (repo, title) VALUES ('acme/docs', 'Busy')"),
            ],
            "decided on a write",
        ),
    ],
)
async def test_a_run_that_needed_the_models_judgement_is_refused(agent, forge, turns, reason):
    forge.model.script += [*turns, say("Hello.")]
    run = await agent.run("Hello! If it is busy, say so in acme/docs.", tools=["run_sql"])

    with pytest.raises(RequestError, match=reason):
        await agent.save("no", run)


async def test_a_failed_run_is_refused(agent):
    with pytest.raises(RequestError, match="its status is `failed`"):
        await agent.save("no", await agent.sql("SELECT * FROM nothing"))


async def test_a_guided_run_is_saved_as_its_statement(depot):
    def reply(request):
        instructions = request["messages"][0]["content"]
        if "(question)" in instructions:
            return say("question")
        is_choice = instructions.startswith(("Name the one table", "Write how the SQL"))
        return say("vans" if is_choice else "SELECT COUNT(*) FROM vans;")

    depot.model.otherwise, settings = reply, depot.settings(dialect="json", top={"planner": "adaptive"})
    settings["model"]["profile"] = "small"
    async with Agent(settings) as agent:
        first = await agent.run("How many vans are there?")
        saved = await agent.save("vans", first)
        again = await agent.run("how many vans are there")

    assert first.is_guided and len(saved.steps) == 1 and again.result.rows == first.result.rows
    assert again.usage.model_calls == 0 and "saved task `vans`" in again.answer


async def test_a_file_brings_the_same_task_back(agent):
    steps = [{"sql": "SELECT :a, :b, :c"}, {"program": "for n in [1]:\n    print(arguments['a'])"}]
    arguments = {"a": "1e3", "b": 0.5, "c": {"relative": "start of week"}}
    schedule = {"cron": "0 9 * * mon", "approved_rows": 5}
    first = await agent.save("a", steps=steps, arguments=arguments, schedule=schedule, shared_with=["*"])
    text = await agent.export_saved("a")
    kept = await agent.import_saved(text)
    changed = await agent.import_saved(text.replace("[1]", "[2]"))
    await agent.delete_saved("a")
    fresh = await agent.import_saved(text)

    assert (fresh.steps, fresh.arguments, fresh.next_run) == (first.steps, first.arguments, first.next_run)
    assert [one.schedule.approved_rows for one in (kept, changed, fresh)] == [
        5,
        0,
        0,
    ] and not fresh.shared_with
    for wrong, complaint in [
        ("a: [", "not valid YAML"),
        ("[]", "keys and values"),
        (text + "  approved_rows: 9", "cannot approve"),
    ]:
        with pytest.raises(RequestError, match=complaint):
            await agent.import_saved(wrong)


async def test_a_task_that_no_longer_fits_fails_and_is_repaired_only_after_review(agent, forge):
    await agent.save("mail", sql="SELECT mail FROM users WHERE login = :who", arguments={"who": "bo"})
    broken = await agent.run_saved("mail")
    forge.model.script += [sql("SELECT email FROM users WHERE login = 'bo'"), say("bo@x.test")]
    repair = await agent.repair_saved("mail")

    assert "treecall saved repair mail" in broken.error and "`mail`" in broken.error
    assert "+- sql: SELECT email FROM users WHERE login = :who" in repair.diff
    assert (await agent.run_saved("mail")).status == "failed"
    await agent.change_saved("mail", **dict(repair.proposal))
    assert (await agent.run_saved("mail", {"who": "cy"})).answer == "cy@x.test"


async def test_a_repair_sends_no_write(agent, forge):
    await agent.save("close", sql="UPDATE issues SET status = 'closed' WHERE number = :n", arguments={"n": 2})
    forge.model.script += [sql("UPDATE issues SET state = 'closed' WHERE number = 2")]
    repair = await agent.repair_saved("close")

    assert repair.proposal.steps[0].sql == "UPDATE issues SET state = 'closed' WHERE number = :n"
    assert (repair.run.status, forge.shop.writes) == ("cancelled", [])


async def test_a_lost_operation_stops_a_task_before_its_first_write(rig):
    def stock() -> int:
        return 1

    async with Agent(rig.settings(writes="allow"), reads=[stock]) as agent:
        await agent.save("a", steps=[{"program": "create_order(item=1)"}, {"program": "print(stock())"}])
    async with Agent(rig.settings(writes="allow")) as agent:
        run = await agent.run_saved("a")

    assert "no longer has the operation stock" in run.error and not rig.shop.writes


async def test_no_model_is_asked_whether_a_write_was_requested(rig):
    async with Agent(rig.settings(writes="requested")) as agent:
        await agent.save("a", steps=[{"program": "create_order(item=1)"}, {"program": "print(get_item(2))"}])
        waiting = await agent.run_saved("a")
        done = await agent.decide(waiting, approve=True)
        refused = await agent.decide(await agent.run_saved("a"), approve=False)

    assert (done.status, len(rig.shop.writes), rig.model.requests) == (
        "completed",
        1,
        [],
    ) and "20" in done.answer
    assert refused.status == "incomplete" and "were not run" in refused.answer
