"""Who "me" is. The forge's `GET /me` always answers with ada, who stands for the bot."""

import pytest

from tests.support.people import provider, sign_in_settings
from treecall.retriever.errands import words_for_the_speaker
from treecall.runtime.context.selves import Self, called
from treecall.runtime.grounding.rewording import reworded
from treecall.runtime.log.events import Alias

MINE = "How many issues in acme/billing are assigned to me?"
COUNT = "SELECT COUNT(*) FROM issues WHERE repo = 'acme/billing' AND assignee = '{}';"


@pytest.mark.parametrize("user", ["bo", "BO@x.test"])
async def test_a_named_person_is_found_among_the_users_and_is_never_the_bot(service, forge, user):
    run = await service.ask("What's on my plate?", user=user)
    assert f'The user is "{user}"' in service.prompts and "shared account" in service.prompts
    assert 'At shop, "me" is the user with login = "bo"' in service.prompts
    assert "GET /me" not in forge.shop.requests and not [one for one in run["tools"] if "_me_" in one]


def test_somebody_whose_display_name_is_the_person_s_is_not_taken_for_them():
    with_login, without = Self("cy", {"login": "cy", "name": "dee"}), Self("dee", {"name": "dee"})
    assert called("dee", [with_login], is_given=False) == []
    assert called("dee", [with_login], is_given=True) == [with_login]
    assert called("dee", [without], is_given=False) == [without]


async def test_the_source_says_who_it_is_where_nobody_is_named(service):
    await service.ask(MINE, key="app")
    assert 'login = "ada"' in service.prompts and "shared account" not in service.prompts


async def test_the_source_says_who_it_is_where_the_credentials_are_ones_own(serve):
    async with serve(auth={"bearer": {"from_header": "X-Token"}}) as service:
        await service.ask(MINE, **{"X-Token": "token-0123456789"})
        assert 'login = "ada"' in service.prompts and "shared account" not in service.prompts


async def test_a_person_signs_in_before_their_own_record_is_looked_up(serve):
    with provider() as issuer:
        top = {"server": {"public_url": "http://localhost"}}
        async with serve(top, auth=sign_in_settings(issuer)) as service:
            assert (await service.ask(MINE))["status"] == "waiting_sign_in"


async def test_a_way_of_asking_looks_nobody_up(service, forge):
    await service.ask("Show me the articles", user="u-17")
    assert 'The user is "u-17"' in service.prompts and not forge.shop.requests
    await service.ask("Show me the articles", key="app")
    assert "About the user" not in service.prompts


@pytest.mark.parametrize("user", ["2", "bo@elsewhere.test"])
async def test_an_unknown_person_is_asked_once(service, user):
    asked = await service.ask(MINE, user=user)
    assert (asked["stop_reason"], asked["answer"][:20]) == ("needs_input", "Who are you at shop?")
    again = await service.ask("nobody-17", asked, user=user)
    assert again["answer"].startswith("I could not find") and await service.facts(user=user) == []
    run = await service.ask("I'm cy", again, user=user)
    assert 'login = "cy"' in service.prompts and "I will remember: At shop, I am cy." in run["answer"]
    assert (await service.ask(MINE, user=user))["answer"] == "Fine." and 'login = "cy"' in service.prompts
    assert (await service.ask(MINE, user="u-18"))["stop_reason"] == "needs_input"
    await service.ask("Forget who I am at shop", user=user)
    assert await service.facts(user=user) == []


async def test_a_new_task_is_no_reply_and_a_task_may_need_none(service):
    asked = await service.ask(MINE, user="u-17")
    assert (await service.ask("List the issues assigned to cy", asked, user="u-17"))["answer"] == "Fine."
    assert await service.facts(user="u-17") == []
    service.verdict = "no"
    assert (await service.ask(MINE, user="u-17"))["answer"] == "Fine."


async def test_a_guided_run_finds_me_and_an_alias_as_names(guided):
    await guided.send("POST /facts", {"text": "the app is acme/billing"})
    guided.statement = COUNT.format("bo")
    run = await guided.ask("How many issues in the app are assigned to me?")
    assert (run["status"], run["result"]["rows"]) == ("completed", [[5]])
    assert "Task: How many issues in acme/billing are assigned to bo?" in guided.prompts
    assert "Found: repo = 'acme/billing'" in guided.prompts and "= 'bo'" in guided.model.prompt(-1)

    guided.statement = "SELECT COUNT(*) FROM issues WHERE repo = 'acme/docs';"
    await guided.ask("How many issues does the handbook have?")
    assert "Task: How many issues does acme/docs have?" in guided.prompts


async def test_a_guided_change_assigns_to_the_person(guided, forge):
    guided.statement = "UPDATE issues SET assignee = 'cy' WHERE repo = 'acme/billing' AND number = 1;"
    run = await guided.ask("Assign issue 1 in acme/billing to me", user="cy@x.test")
    assert (run["status"], forge.shop.issue(1)["assignee"]["login"]) == ("completed", "cy")


async def test_a_guided_run_goes_on_with_the_task_after_the_reply(guided):
    guided.statement = COUNT.format("cy")
    run = await guided.ask("cy", await guided.ask(MINE, user="u-17"), user="u-17")
    assert (run["status"], run["result"]["rows"]) == ("completed", [[5]])


async def test_guided_prompts_stay_the_same_for_a_task_that_nothing_applies_to(guided):
    guided.statement, task = COUNT.format("cy"), "Show me how many issues the owner gave cy in acme/billing"
    await guided.ask(task, key="app")
    plain = list(guided.model.requests)
    await guided.send("POST /facts", {"text": "the owner is Away"})
    await guided.ask(task)
    assert [one["messages"] for one in guided.model.requests] == [one["messages"] for one in plain]
    assert f"Task: {task}" in guided.prompts and "Be brief" not in guided.prompts


async def test_a_reply_that_only_mentions_a_user_does_not_make_the_person_that_user(service):
    asked = await service.ask(MINE, user="u-17")
    for reply in ("Who is cy?", "I am not cy", "for cy"):
        await service.ask(reply, asked, user="u-17")
    assert await service.facts(user="u-17") == []
    await service.ask("My user name at shop is cy.", asked, user="u-17")
    assert await service.facts(user="u-17") == ["cy"]


async def test_a_key_that_names_nobody_is_not_asked_who_it_is(serve):
    async with serve(exclude={"paths": "/me"}) as service:
        assert (await service.ask(MINE, key="app"))["answer"] == "Fine."
        assert (await service.ask(MINE, user="u-17"))["stop_reason"] == "needs_input"


async def test_a_source_that_the_task_can_do_without_asks_for_no_sign_in(serve, forge):
    with provider() as issuer:
        (shop,) = forge.settings()["sources"]
        other = shop | {"name": "other", "auth": sign_in_settings(issuer), "include": {"paths": "/me"}}
        top = {"server": {"public_url": "http://localhost"}, "sources": [shop, other]}
        async with serve(top) as service:
            tools = (await service.send("GET /tools"))["data"]
            names = [one["name"] for one in sorted(tools, key=lambda one: one["source"] == "other")]
            run = await service.send("POST /runs", {"input": MINE, "tools": names})
            assert run["answer"] == "Fine." and 'login = "bo"' in service.prompts


@pytest.mark.parametrize(
    ("task", "meant"),
    [
        ("Set the title of my issue to Fix my login", "Set the title of bo's issue to Fix my login"),
        ("Comment on issue 4: I am working on it", None),
        ("Comment on issue 4 that the app is down for me", None),
        ("Add a comment to my issues saying ask me", "Add a comment to bo's issues saying ask me"),
        (
            "Create an issue in the app titled Reset my key",
            "Create an issue in acme/billing titled Reset my key",
        ),
        ("Move issue 4 to My Project", None),
        ("Label it \u2018not my job\u2019", None),
        ("Label it 'I can't open my inbox'", None),
        (
            'Open an issue titled "my key" and assign it to me',
            'Open an issue titled "my key" and assign it to bo',
        ),
        ("Comment on the issues that I opened", "Comment on the issues that bo opened"),
        ("Rename the issues assigned to me to Old", "Rename the issues assigned to bo to Old"),
    ],
)
def test_a_text_to_be_written_stays_as_it_was_typed(task, meant):
    aliases = [Alias("the app", "acme/billing")]
    assert reworded(task, aliases, words_for_the_speaker(task), "bo", is_change=True).text == (meant or task)
