"""Each comparison with a release names the breaks, and lets additions pass."""

from typing import Annotated, Literal

import httpx
import pytest
import typer
from fastapi import FastAPI, Header
from pydantic import BaseModel, Field, create_model

import treecall.errors
import treecall.runtime
from tests.release.releases import differences
from tests.release.surface import commands, config, documented, python, replies, routes
from treecall import Agent


class Proposal:
    """As if it had moved here, and gained an optional argument."""

    def __init__(self, parent, turn, note=""):
        self.parent, self.turn, self.note = parent, turn, note


def test_python(monkeypatch):
    async def decide(self, run, *, accept, reason=""): ...

    def can_extend(self, node, strictly): ...

    def retire(self, tool): ...

    then = python.describe()
    monkeypatch.setattr(Agent, "decide", decide)
    monkeypatch.setattr(treecall.runtime.Moves, "can_extend", can_extend)
    monkeypatch.setattr(treecall.runtime.Moves, "retire", retire)
    monkeypatch.setattr(treecall.errors, "ContextOverflow", treecall.errors.StoreError)
    monkeypatch.delattr(treecall.errors, "Busy")

    found = python.breaks(then, python.describe())
    assert {
        "treecall.Agent.decide(accept): Parameter was added as required",
        "treecall.Agent.decide(approve): Parameter was removed",
        "treecall.errors.Busy: Public object was removed",
        "treecall.errors.ContextOverflow: No longer a ModelError",
        "treecall.runtime.Moves.can_extend(strictly): Parameter was added as required",
        "treecall.runtime.Moves.retire: Changed between async and plain",
    } <= set(found)


def test_python_lets_a_definition_move_and_grow_but_not_lose_an_attribute(monkeypatch):
    monkeypatch.setattr(treecall.runtime, "Proposal", Proposal)
    now = python.describe()
    stub = ["class Proposal():", "    def __init__(parent, turn): ...", "    parent: object"]

    assert python.breaks({"treecall.runtime": stub}, now) == []
    assert python.breaks({"treecall.runtime": [*stub, "    old: object"]}, now) == [
        "treecall.runtime.Proposal.old: Public object was removed"
    ]


def test_python_lets_a_parameter_that_was_passed_by_position_be_renamed():
    then = {"treecall": ["def load(path, /): ..."]}

    assert python.breaks(then, {"treecall": ["def load(file, more=None): ..."]}) == []
    assert python.breaks(then, {"treecall": ["def load(): ..."]}) != []


def test_only_the_listed_names_and_parameters_are_recorded():
    stub = [
        "class Run(BaseModel):",
        "    def end(self, why='', *, now=False, inner=0): ...",
        "    task: object",
    ]
    flags = [{"names": ["argument 1"]}, {"names": ["--config", "-c"]}, {"names": ["--seed"]}]
    surface = {"python": {"treecall": stub}, "commands": {"run": flags}, "routes": {}, "replies": {}}
    listed = {"python": {"treecall": {"Run": "end(now)"}}, "commands": {"run": "--config"}}

    kept = documented.cut_down(surface, listed | {"hidden_fields": {}, "hidden_replies": []})

    assert kept["python"] == {"treecall": ["class Run():", "    def end(self, *, now=False): ..."]}
    assert kept["commands"] == {"run": [{"names": ["argument 1"]}, {"names": ["--config"]}]}
    assert documented.not_in_docs(kept | {"config": {}}, {"Run", "end"}) == ["--config"]


def test_commands():
    old, new = typer.Typer(add_completion=False), typer.Typer(add_completion=False)

    @old.command("run")
    def before(
        task: str,
        out: Annotated[str, typer.Option("--out", "-o")],
        planner: list[str] | None = None,
        part: Literal["a", "b"] = "a",
        quiet: bool = False,
        port: int = 0,
    ): ...

    @new.command("run")
    def after(
        renamed: str,
        out: Annotated[str, typer.Option("--output", "--out")],
        port: Annotated[int, typer.Option()],
        planner: str = "",
        part: Literal["a", "c"] = "a",
        quiet: Annotated[bool, typer.Option("--quiet")] = False,
        added: int = 0,
    ): ...

    old.command("serve")(lambda: None)
    new.command("added")(lambda: None)

    assert commands.breaks(commands.describe(old), commands.describe(new)) == [
        "treecall run: --no-quiet is gone",
        "treecall run: --part VALUE no longer takes every value (enum ['a', 'b'])",
        "treecall run: --planner VALUE, repeated, is gone",
        "treecall run: --port is now required",
        "treecall run: -o VALUE is gone",
        "treecall serve is gone",
    ]


def test_config():
    def schema(**fields):
        return create_model(
            "Config", sources=(list[create_model("Source", **fields)], [])
        ).model_json_schema()

    then = schema(url=(str, ""), name=(str, ""), k=(int, Field(1, le=9)), mode=(Literal["a", "b"], "a"))
    now = schema(
        address=(str, ""),
        name=(str, ...),
        k=(int, Field(1, le=5)),
        mode=(Literal["a", "b", "c"], "a"),
        added=(create_model("Added", needed=(str, ...)) | None, None),
    )

    assert config.breaks(then, now) == [
        "sources[].k no longer takes every integer (maximum 9)",
        "sources[].name is now required",
        "sources[].url is gone",
    ]


def test_routes():
    old, new = FastAPI(), FastAPI()

    class Task(BaseModel):
        input: str
        stream: bool = False

    class Run(BaseModel):
        id: str
        status: Literal["running", "done"]
        answer: str

    class NewTask(BaseModel):
        input: str
        planner: str
        added: int = 0

    class NewRun(BaseModel):
        id: str | None
        status: Literal["running", "finished"]
        added: int

    @old.post("/runs/{run}")
    def before(run: str, body: Task, limit: int = 1) -> Run: ...

    @new.post("/runs/{renamed}")
    def after(renamed: str, body: NewTask, key: Annotated[str, Header()], added: int = 1) -> NewRun: ...

    old.get("/tools")(lambda: None)
    new.get("/added")(lambda: None)

    assert routes.breaks(old.openapi(), new.openapi()) == [
        "GET /tools is gone",
        "POST /runs/{run}: body.planner is now required",
        "POST /runs/{run}: body.stream is gone",
        "POST /runs/{run}: header key is now required",
        "POST /runs/{run}: query limit is gone",
        "POST /runs/{run}: response 200.answer is gone",
        "POST /runs/{run}: response 200.id may now be null",
        "POST /runs/{run}: response 200.status is never 'done' now",
    ]


def test_replies():
    def described(**body):
        return {"GET /": list(replies.facts_of(httpx.Response(200, json=body)))}

    then = described(usage={"tokens": 1}, choices=[{"text": "a", "refusal": None}])
    now = described(usage={"tokens": "1"}, choices=[{"text": "b", "added": 1}])

    assert replies.breaks(then, now) == [
        "GET /: .usage.tokens (number) is gone",
        "GET /: .choices[].refusal is gone",
    ]


@pytest.mark.parametrize(
    ("now", "found"),
    [
        ({"a": [{"b": 1, "new": 2}], "new": 3}, []),
        ({"a": [{}]}, [".a[0].b is gone"]),
        ({"a": [{"b": True}]}, [".a[0].b was 1, and is True"]),
        ({"a": []}, [".a was [{'b': 1}], and is []"]),
    ],
)
def test_stored_values(now, found):
    assert differences({"a": [{"b": 1}]}, now) == found
