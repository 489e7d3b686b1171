"""The runs that a recorded store holds."""

from dataclasses import dataclass, field, replace
from itertools import count

from aiohttp import web

from tests.support.scripted import GIVE_UP, call, calls, say

PLANNERS = ("adaptive", "react", "dfsdt", "surveyor")


@dataclass
class Scenario:
    name: str
    planner: str | dict
    item: int
    """Its own, so that its task and its writes can be told from the others'."""
    status: str
    """When the process is killed."""
    script: list
    branches: bool = False
    decisions: tuple = ()
    """On its writes, before the kill."""
    supplied: bool = False
    """The client brings its tool's result before the kill."""
    in_flight: str = ""
    """The path of a write that gets no reply."""
    down: tuple = ()
    """Paths that answer 503."""
    afterwards: list = field(default_factory=list)
    """What the model does after the upgrade, before it answers."""
    route: str = "/v1/runs"
    background: bool = True
    owner: str = "ana"
    rating: str | None = None
    events: bool = False
    """Its event stream is recorded too."""

    @property
    def task(self):
        return f"Order item {self.item} for the shop."

    @property
    def answer(self):
        return f"Item {self.item} is ordered."


def killed_twice():
    return Scenario("killed twice", "dfsdt", 100, "running", _after_a_dead_end(100), branches=True)


def scenarios(*, every):
    """Logs are alike in both stores, so one of them can do without what only tests a log."""
    items = count(101)
    for planner in PLANNERS:
        yield from (one for one in _under_each_planner(planner, items) if every or one.branches)
    if every:
        yield from _planners_own_moves(items)
    yield from (replace(one, events=one.events and every) for one in _other_endings(items))


def _error(message):
    return web.json_response({"error": {"message": message}}, status=400)


def _read(item):
    return call("get_item", id=item)


def _order(item):
    return call("create_order", item=item)


def _after_a_dead_end(item):
    return [_read(900), GIVE_UP, _read(item)]


def _under_each_planner(planner, items):
    def branched(name, item, status, *script, **more):
        script = [*_after_a_dead_end(item), *script]
        return Scenario(f"{planner}: {name}", planner, item, status, script, branches=True, **more)

    n = next(items)
    answer = say(f"Item {n} is ordered.")
    yield branched("finished", n, "completed", _order(n), answer, decisions=(True,))

    n = next(items)
    yield Scenario(f"{planner}: approval", planner, n, "waiting_approval", [_read(n), _order(n)])

    n = next(items)
    yield branched("approval after a branch", n, "waiting_approval", _order(n), background=False)

    n = next(items)
    asking = call("restock", item=n), call("notify", text="Ordered.")
    yield branched("client's tool", n, "waiting_client", *asking, route="/v1/chat/completions")

    # In the next two, the model tries the write again after the upgrade.
    restock = call("restock", item=(n := next(items)))
    yield branched("killed after a write", n, "running", restock, afterwards=[restock])

    restock = call("restock", item=(n := next(items)))
    yield branched("killed in a write", n, "running", restock, in_flight="/restocks", afterwards=[restock])


def _planners_own_moves(items):
    """Logs with moves that the planner chose by its own rules, which a later one may not share."""

    def waiting(name, planner, item, *script, **more):
        return Scenario(name, planner, item, "waiting_approval", [*script, _order(item)], **more)

    n = next(items)
    yield waiting("adaptive: detour", "adaptive", n, _read(n), down=(f"/items/{n}",), branches=True)

    n = next(items)
    script = call("list_items"), _read(n)
    yield waiting(
        "adaptive: retired tool", "adaptive", n, *script, down=("/items",), branches=True, events=True
    )

    n = next(items)
    script = _read(900), _read(901), _read(n)
    yield waiting("adaptive: two wrong calls", "adaptive", n, *script, branches=True)

    n = next(items)
    script = _read(n), say(f"Item {n} is ordered.")
    yield waiting("adaptive: doubted answer", "adaptive", n, *script, branches=True)

    n = next(items)
    ranked = {"name": "dfsdt", "ranked": True, "batch": True}
    yield waiting("dfsdt: ranked", ranked, n, _read(n), _read(900), _order(n), events=True)


def _other_endings(items):
    n = next(items)
    yield Scenario(
        "killed in an approved write",
        "react",
        n,
        "running",
        [_order(n)],
        decisions=(True,),
        in_flight="/orders",
    )

    n = next(items)
    yield Scenario("killed in the foreground", "react", n, "running", [_read(n)], background=False)

    n = next(items)
    both = calls(("restock", {"item": n}), ("create_order", {"item": n}), thought="Both at once: café ☕")
    yield Scenario("approval in mid-turn", "react", n, "waiting_approval", [both], owner="bo", events=True)

    n = next(items)
    script = [_read(n), call("notify", text="Ordered.")]
    yield Scenario("response", "react", n, "waiting_client", script, route="/v1/responses", events=True)

    n = next(items)
    script = [call("notify", text="Ordering."), _order(n)]
    chat = {"route": "/v1/chat/completions", "supplied": True, "events": True}
    yield Scenario("approval after a client's tool", "react", n, "waiting_approval", script, **chat)

    n = next(items)
    overflow = _error("This model's maximum context length is 4096 tokens.")
    script = [call("list_items"), overflow, say("There are many.")]
    yield Scenario("cut reply", "react", n, "completed", script, rating="good", events=True)

    n = next(items)
    script = [_order(n), say("It was refused.")]
    yield Scenario(
        "refused", "adaptive", n, "incomplete", script, decisions=(False,), rating="bad", events=True
    )

    n = next(items)
    yield Scenario("question", "react", n, "incomplete", [call("ask_user", question="How many?")])

    yield Scenario("cancelled", "react", next(items), "cancelled", [])
    yield Scenario("failed", "react", next(items), "failed", [_error("No.")])
