"""A release's run store opens whole, and its runs go on. tests/live/test_release.py adds PostgreSQL."""

import asyncio
import json
from urllib.parse import urlsplit

import pytest

from tests.release.harness import documented_part_of
from tests.release.releases import differences
from tests.release.upgrade import upgrade

WAITING = "waiting_approval", "waiting_client"
ENDED = "completed", "incomplete", "failed", "cancelled"


def calls_of(run):
    """Return the run's calls, with those that a program made in place of the program."""
    return [inner for node in run["nodes"] for call in node["calls"] for inner in call.get("calls") or [call]]


def writes_due(case):
    if case.sends is not None:
        return case.sends
    if not case.run["pending"]:
        return []
    request = case.run["pending"]["request"]
    return [[request["method"], urlsplit(request["url"]).path, json.loads(request["body"])]]


def is_in_flight(case):
    return any(call["effect"] == "unknown" and call["ok"] is None for call in calls_of(case.run))


def was_in_the_background(case):
    return case.start["body"].get("background")


def history_lost(case, run):
    """Where a run that has gone on no longer starts as the release showed it. Open calls may have ended."""

    def settled(call):
        return call if call["ok"] is not None else {key: call[key] for key in ("name", "arguments")}

    then = {key: case.run[key] for key in ("id", "input", "planner", "budget", "created", "rating")}
    then["nodes"] = [node | {"calls": list(map(settled, node["calls"]))} for node in case.run["nodes"]]
    then["tools"] = case.run["tools"]
    now = run | {key: run.get(key, [])[: len(then[key])] for key in ("nodes", "tools")}
    spent = run.get("usage", {})
    fewer = [f".usage.{key} fell" for key, count in case.run["usage"].items() if spent.get(key, -1) < count]
    return differences(then, now) + fewer


def events_lost(then, now):
    """New kinds of event may come between the old."""
    kinds = {event["type"] for event in then}
    return differences(documented_part_of(then), [event for event in now if event["type"] in kinds])


def problems(cases, check):
    """By the run's name, so that one failure shows every run that it concerns."""
    return {case.name: found for case in cases if (found := check(case))}


def not_completed(case):
    return differences({"status": "completed", "answer": case.answer, "error": None}, case.ended)


class StorePromises:
    """The module of a subclass gives the fixture `upgraded`."""

    def test_ended_and_waiting_runs_are_shown_as_the_release_showed_them(self, upgraded):
        cases = upgraded.with_status(*ENDED, *WAITING)
        assert problems(cases, lambda case: differences(case.run, case.shown)) == {}

    def test_running_runs_are_shown_with_all_that_they_had_done(self, upgraded):
        assert problems(upgraded.with_status("running"), lambda case: history_lost(case, case.shown)) == {}

    def test_events_whole_replies_files_and_responses_are_returned_as_they_were(self, upgraded):
        def changes(case):
            for path, then in case.also.items():
                compare = events_lost if path.endswith("/events") else differences
                yield from (path + line for line in compare(then, case.also_shown[path]))

        assert problems(upgraded.cases, lambda case: list(changes(case))) == {}

    def test_each_run_is_listed_for_its_own_api_key_alone(self, upgraded):
        assert problems(upgraded.cases, lambda case: differences([case.owner], case.listed_for)) == {}

    def test_an_idempotency_key_still_leads_to_its_run(self, upgraded):
        def check(case):
            if case.start["path"] == "/v1/runs":
                return differences(case.run, case.repeated)
            return differences({"treecall": {"run_id": case.run["id"]}}, case.repeated)

        assert problems(upgraded.with_status("completed"), check) == {}

    def test_each_write_is_in_the_audit_log_once(self, upgraded):
        def check(case):
            due, found = (
                sorted(json.dumps([one["effect"], one["request"]]) for one in writes)
                for writes in (case.ended["effects"], case.audited)
            )
            return differences(due, found)

        assert any(case.audited for case in upgraded.with_status(*ENDED))
        assert problems(upgraded.cases, check) == {}

    def test_opening_the_store_sends_no_write(self, upgraded):
        assert upgraded.writes_at_opening == []

    def test_background_runs_are_finished_and_foreground_runs_cancelled(self, upgraded):
        def check(case):
            if not was_in_the_background(case):
                return differences({"status": "cancelled"}, case.ended)
            if is_in_flight(case) and case.ended["status"] == "incomplete":  # A planner may not vouch for it.
                return differences({"error": None}, case.ended)
            return not_completed(case)

        assert problems(upgraded.with_status("running"), check) == {}

    def test_a_write_that_was_in_flight_stays_unknown_and_is_never_sent_again(self, upgraded):
        def check(case):
            effects = [call["effect"] for call in calls_of(case.ended) if call["effect"]]
            return differences(
                {"effects": ["unknown"], "sent": []}, {"effects": effects, "sent": case.writes}
            )

        cases = list(filter(is_in_flight, upgraded.cases))
        assert cases
        assert problems(cases, check) == {}

    def test_an_approval_sends_the_stored_writes_once_and_the_run_is_finished(self, upgraded):
        def check(case):
            return differences(writes_due(case), case.writes, "writes") + not_completed(case)

        assert problems(upgraded.with_status("waiting_approval"), check) == {}

    def test_the_clients_result_finishes_the_same_run(self, upgraded):
        def check(case):
            told = case.reply is not None and case.reply.is_success and case.answer in case.reply.text
            taken = [call["ok"] for call in calls_of(case.ended) if call["origin"] == "client"]
            found = differences({"told": True, "taken": [True]}, {"told": told, "taken": taken})
            return found + not_completed(case)

        assert problems(upgraded.with_status("waiting_client"), check) == {}

    def test_no_write_is_sent_but_the_approved_ones(self, upgraded):
        assert problems(upgraded.cases, lambda case: not case.run["pending"] and case.writes) == {}
        assert len(upgraded.writes) == sum(len(writes_due(case)) for case in upgraded.cases)

    def test_a_write_carries_the_token_that_its_own_caller_passed(self, upgraded):
        def check(case):
            due = f"Bearer {case.token}" if case.token else None
            return differences([due] * len(writes_due(case)), case.credentials)

        assert problems(upgraded.cases, check) == {}

    def test_conversations_go_on_with_their_messages_and_files(self, upgraded):
        def forgotten(case):
            return [text for text in case.recalls if text not in case.prompt]

        assert problems(upgraded.cases, forgotten) == {}

    def test_runs_that_went_on_keep_their_history(self, upgraded):
        cases = upgraded.with_status("running", *WAITING)
        assert problems(cases, lambda case: history_lost(case, case.ended)) == {}


@pytest.fixture(scope="module")
def upgraded(release, tmp_path_factory):
    return asyncio.run(upgrade(release, tmp_path_factory.mktemp("upgrade")))


class TestSqlite(StorePromises):
    pass
