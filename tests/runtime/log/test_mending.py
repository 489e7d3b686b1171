import json

import pytest

from treecall.runtime.log import effects
from treecall.runtime.log.effects import WriteEffect, unsettled
from treecall.runtime.log.mending import does_the_job
from treecall.tools import Request


def write(line, body, effect, plan, status=None, complaint=""):
    method, path = line.split()
    request = Request(
        source="api", method=method, url=f"http://api.test{path}", body=body and json.dumps(body)
    )
    fields = {"node": plan, "call": 0, "plan": plan, "status": status, "complaint": complaint}
    return WriteEffect(tool=f"{method} {path.count('/')}", request=request, effect=effect, **fields)


@pytest.mark.parametrize(
    ("failed", "status", "complaint", "later", "is_mended"),
    [
        (("DELETE /a/1", None), 409, "", ("DELETE /a/2", None), False),
        (("DELETE /a/1", None), 409, "", ("PATCH /a/1", {"x": 1}), False),
        (("DELETE /a/1", None), 404, "", ("DELETE /a/2", None), True),
        (("DELETE /a?id=1", None), 409, "", ("DELETE /a?id=2", None), False),
        (("DELETE /a?id=1", None), 422, "1 is in use", ("DELETE /a?id=2", None), False),
        (("DELETE /a?id=1", None), 404, "No 1", ("DELETE /a?id=2", None), True),
        (("PATCH /a?id=1", {"x": 1}), 409, "", ("PATCH /a?id=2", {"x": 1}), False),
        (("PUT /a", {"id": 1, "x": 1}), 422, "", ("PUT /a", {"id": 2, "x": 1}), False),
        (("POST /close", {"card_id": 1}), 409, "1 is locked", ("POST /close", {"card_id": 2}), False),
        (("POST /close", {"card_id": 1}), 422, "", ("POST /close", {"card_id": 2}), False),
        (("PATCH /a/1", {"owner_id": 1}), 422, "", ("PATCH /a/1", {"owner_id": 2}), True),
        (("PATCH /a/1", {"x": 1}), 422, "", ("PATCH /a/1", {"x": 2}), True),
        (("PATCH /a/1", {"x": 1}), 422, "x is wrong", ("PATCH /a/1", {"y": 2}), False),
        (("PATCH /a/1", {"x": 1, "y": 2}), 422, "", ("PATCH /a/1", {"y": 2}), False),
        (("PATCH /a/1", {"x": 1, "y": 2}), 422, "x is unknown", ("PATCH /a/1", {"y": 2}), True),
        (("PATCH /a/1", {"x": 1}), 405, "", ("PUT /a/1", {"x": 1, "y": 2}), True),
        (("PATCH /a/1", {"x": 1}), 403, "", ("PATCH /a/1", {"x": 2}), False),
        (("POST /a", {"title": "A", "n": 1}), 422, "", ("POST /a", {"title": "B", "n": 1}), False),
        (("POST /a", {"title": "A", "n": 1}), 422, "", ("POST /a", {"title": "A", "n": 2}), True),
        (("POST /a", {"title": "A"}), 422, "title: too short", ("POST /a", {"title": "Aaa"}), True),
        (("POST /a", {"to": "bo", "sum": 1}), 422, "", ("POST /a", {"to": "cy", "sum": 2}), False),
        (("POST /a", {"key": "k", "value": 1}), 409, "", ("PATCH /a/k", {"value": 1}), True),
    ],
)
def test_a_failure_is_mended_only_by_a_write_that_does_its_job(failed, status, complaint, later, is_mended):
    both = [write(*failed, "failed", 1, status, complaint), write(*later, "succeeded", 2, 200)]
    assert unsettled(both) == ([] if is_mended else both[:1])


def test_one_write_mends_one_row_of_each_plan():
    failed = [write("POST /a", {"n": n}, "failed", plan, 422) for plan, n in ((1, 1), (2, 2), (2, 3))]
    assert unsettled([*failed, write("POST /a", {"n": 4}, "succeeded", 3)]) == failed[2:]


def test_a_long_plan_is_not_compared_with_every_row_of_another(monkeypatch):
    compared = []
    monkeypatch.setattr(effects, "does_the_job", lambda *pair: compared.append(1) or does_the_job(*pair))
    failed = [write("POST /a", {"title": f"t{n}", "x": 1}, "failed", 1, 422) for n in range(300)]
    later = [write("POST /a", {"title": f"t{n}", "x": 2}, "succeeded", 2) for n in range(599, 298, -1)]

    assert unsettled([*failed, *later]) == failed[:-1]
    assert len(compared) < 30 * len(failed)
