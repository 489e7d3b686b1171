"""The runs that a recorded store holds."""

from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.support.scripted import GIVE_UP, call, calls, say

PLANNERS = ("adaptive", "react", "dfsdt", "surveyor")
FILE = "THE-UPLOAD"
"""A script has this in place of the id of its run's upload."""
PHOTO = b"\x89PNG\r\n\x1a\n\x00\xffphoto"
LABEL = b"\x89PNG\r\n\x1a\n\x00\xfflabel"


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
    sends: list | None = None
    """These writes go out after the upgrade, in this order. None stands for the one that is pending."""
    follows_up: bool = False
    """It continues the run that was recorded just before it."""
    recalls: tuple = ()
    """After the upgrade, the model has to see these texts: in this run, or in a follow-up if it ended."""
    note: str = ""
    """The run gets this text as an upload and PHOTO inline, and reading its item downloads LABEL."""
    token: str = ""
    """The caller passes this credential, which the store keeps encrypted."""

    @property
    def task(self):
        return f"Order item {self.item} for the shop."

    @property
    def answer(self):
        return f"Item {self.item} is ordered."


def killed_twice():
    return Scenario("killed twice", "dfsdt", 100, "running", _after_a_dead_end(100), branches=True)


def scenarios(*, every):
    """Yield the runs in order. Logs are alike in both stores, so one does without what only tests a log."""
    items = count(101)
    for planner in PLANNERS:
        # The others add only their own way of resuming, which one run that waits and one that runs will show.
        ones = list(_under_each_planner(planner, items))
        if planner == PLANNERS[0]:
            yield from ones
        elif every:
            yield from (one for one in ones if one.name.endswith(("after a branch", "after a write")))
    if every:
        yield from _planners_own_moves(items)
    yield from _other_endings(items)
    yield from _several_writes(items)
    yield from _follow_ups(items)
    yield from _with_files(items)


def _error(message):
    return web.json_response({"error": {"message": message}}, status=400)


def _read(item):
    return call("get_item", id=item)


def _order(item):
    return call("create_order", item=item)


def _program(*lines):
    return call("run_program", code="\n".join(lines))


def _orders(*items):
    return [["POST", "/orders", {"item": item}] for item in items]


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
    script = call("list_items"), _read(n)
    down = "/items", f"/items/{n}"
    yield waiting("adaptive: two outages", "adaptive", n, *script, down=down, branches=True, events=True)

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


def _several_writes(items):
    """Yield programs, and turns with several writes. A run owns the items n, n + 1000 and n + 2000."""

    def waiting(name, item, *script, **more):
        return Scenario(name, "adaptive", item, "waiting_approval", list(script), **more)

    def loop(item):
        return f"for item in ({item}, {item + 1000}, {item + 2000}):", "    create_order(item=item)"

    def turn(item):
        return calls(*(("create_order", {"item": item + more}) for more in (0, 1000, 2000)))

    n = next(items)
    yield waiting("turn: three writes wait", n, turn(n), sends=_orders(n, n + 1000, n + 2000), events=True)

    n = next(items)
    yield waiting("turn: one of three sent", n, turn(n), decisions=(True,), sends=_orders(n + 1000, n + 2000))

    # Its writes need a variable of the earlier program, and the restocking has gone out already.
    n = next(items)
    first = _program(f"wanted = get_item(id={n})['id']", "print(wanted)")
    second = _program(
        "restock(item=wanted)", "for more in (0, 1000):", "    create_order(item=wanted + more)"
    )
    yield waiting("program: writes wait", n, first, second, sends=_orders(n, n + 1000), events=True)

    n = next(items)
    sends = _orders(n + 1000, n + 2000)
    yield waiting("program: one of three sent", n, _program(*loop(n)), decisions=(True,), sends=sends)

    n = next(items)
    program = _program(f"if create_order(item={n})['done']:", f"    create_order(item={n + 1000})")
    yield waiting("program: asks again", n, program, sends=_orders(n, n + 1000), background=False)

    n = next(items)
    program = _program(f"restock(item={n})", f"restock(item={n + 1000})")
    yield Scenario("program: killed in a write", "adaptive", n, "running", [program], in_flight="/restocks")


def _follow_ups(items):
    """Yield a conversation of runs, and a chain of responses, whose runs share their stored messages."""
    for route in ("/v1/runs", "/v1/responses"):
        first, second, third = next(items), next(items), next(items)
        told = f"Order item {first} for the shop.", f"It costs {first}0.", f"And that costs {second}0."
        name, more = f"{route} conversation", {"route": route}
        script = [_read(first), say(told[1])]
        yield Scenario(f"{name}: start", "adaptive", first, "completed", script, **more)
        more |= {"follows_up": True, "recalls": told}
        yield Scenario(f"{name}: follow-up", "adaptive", second, "completed", [say(told[2])], **more)
        yield Scenario(f"{name}: approval", "adaptive", third, "waiting_approval", [_order(third)], **more)


def _with_files(items):
    n = next(items)
    script = [_read(n), _program(f"print(new_file('copy.txt', read_file('{FILE}')))"), say("It is copied.")]
    note = "Leave it at the café ☕"
    yield Scenario(
        "files", "adaptive", n, "completed", script, note=note, recalls=("note.txt", "Leave it at")
    )

    n, note = next(items), "Ring twice."
    yield Scenario(
        "approval of a file, with the caller's token",
        "adaptive",
        n,
        "waiting_approval",
        [call("file_note", item=n, text=FILE)],
        note=note,
        token="token-of-ana",
        sends=[["POST", "/notes", {"item": n, "text": note}]],
    )
