import re

import pytest

from treecall.config import RetrievalConfig
from treecall.retriever import Retriever
from treecall.tools import Tool


def operation(name, method, path):
    required = re.findall(r"{(\w+)}", path)
    schema = {"type": "object", "properties": {one: {"type": "string"} for one in required}}
    return Tool(name=name, source="api", method=method, path=path, schema=schema | {"required": required})


def resource(noun, parent=""):
    """As generated documents have it: names, and no descriptions."""
    many = f"{parent}/{noun}s"
    yield from (operation(f"{verb}_{noun}s", verb.upper(), many) for verb in ("get", "delete"))
    yield operation(f"create_{noun}", "POST", many)
    for verb, method in {"get": "GET", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}.items():
        yield operation(f"{verb}_{noun}", method, many + "/{id}")


REST = [*resource("bucket"), *resource("group", "/buckets/{bucket_id}"), *resource("account")]


@pytest.fixture
def rest(tmp_path):
    return Retriever(REST, RetrievalConfig(k=5), tmp_path)


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("Which buckets are there?", "get_buckets"),
        ("Who may write to the bucket blog?", "get_bucket"),
        ("Remove the account bob", "delete_account"),
        ("Create a bucket called blog", "create_bucket"),
        ("Lösche bitte das Konto von bob", "delete_account"),
        ("List the groups of the bucket blog", "get_groups"),
    ],
)
async def test_the_kind_of_action_picks_among_a_resources_operations(rest, task, name):
    assert name in [hit.tool.name for hit in await rest.search(task, 3)]


async def test_each_intent_gets_a_tool(rest):
    tools = await rest.select(["List the accounts and delete the bucket blog"])
    assert {"get_accounts", "delete_bucket"} <= {tool.name for tool in tools}


async def test_a_follow_up_takes_its_object_from_the_conversation(rest):
    assert "delete_account" in [
        tool.name for tool in await rest.select(["Show the account bob", "Delete it"])
    ]


async def test_a_prerequisite_is_explained_and_offered_first(tmp_path):
    tools = [
        operation("reviews", "GET", "/movies/{id}/reviews"),
        operation("lookup", "GET", "/search/movies"),
        *resource("account"),
    ]
    retriever = Retriever(tools, RetrievalConfig(k=2), tmp_path)
    _, second = await retriever.search("reviews of Alien", 2)
    assert second.reason == "finds id for reviews"
    assert [tool.name for tool in await retriever.select(["reviews of Alien"])] == ["lookup", "reviews"]


async def test_a_post_is_judged_by_its_name(tmp_path):
    tools = [operation(name, "POST", f"/{name}") for name in ("deleteInvoice", "createInvoice", "getInvoice")]
    [hit] = await Retriever(tools, RetrievalConfig(), tmp_path).search("What is on invoice 7?", 1)
    assert hit.tool.name == "getInvoice"
