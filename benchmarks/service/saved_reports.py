"""Measures the CPU time that a saved report costs a real server, its sandbox's processes included.

python -m benchmarks.service.saved_reports [--runs 100]

Each report is first asked of a scripted model, and saved from that run. The API is in this process, so its
own time is not counted. The figure includes the server's time for making the requests.
"""

import argparse
import asyncio
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from tests.support.forge import Forge, serving_app
from tests.support.replica import replica
from tests.support.rig import Rig
from tests.support.scripted import ScriptedModel, call, calls, say
from tests.support.servers import serving

BAR_MS = 50
TASK = "Report on the open issues of acme/billing."
ISSUES, USERS = "list_issues_repos__owner___repo__issues_get", "list_users_users_get"
LABELS = "list_labels_repos__owner___repo__labels_get"
STATEMENT = """SELECT assignee, COUNT(*), SUM(comments) FROM issues
WHERE repo = 'acme/billing' AND state = 'open' GROUP BY 1"""
PROGRAM = f"""issues = {ISSUES}(owner="acme", repo="billing", state="open")
counts = Counter((issue["assignee"] or {{}}).get("login") for issue in issues)
print(len(issues), "open issues")
for user in {USERS}():
    print(user["email"], counts[user["login"]])
print(sum(issue["comments"] for issue in issues), "comments")"""
REPORTS = {
    "statement": call("run_sql", sql=STATEMENT),
    "program": call("run_program", code=PROGRAM),
    "calls": calls((LABELS, {"owner": "acme", "repo": "billing"}), (USERS, {})),
}


def cpu_seconds(process):
    total = 0
    for one in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(one.cpu_times()[:4])  # With that of its children that have ended.
    return total


async def measure(runs, folder):
    model, forge = ScriptedModel(), Forge()
    model.clears_runs = True
    async with (
        serving(model.__call__) as model_url,
        serving_app(forge.app) as api_url,
        replica(Rig(model, forge, model_url, api_url, folder).settings(), folder) as server,
        httpx.AsyncClient(base_url=f"{server.url}/v1", trust_env=False, timeout=120) as client,
    ):

        async def post(path, **body):
            reply = await client.post(path, json=body)
            assert reply.is_success and reply.json().get("status", "completed") == "completed", reply.text
            return reply.json()

        process, is_met = psutil.Process(server.process.pid), True
        for name, turn in REPORTS.items():
            model.script += [turn, say("Here is the report.")]
            first = await post("/runs", input=TASK, tools=["run_sql", ISSUES, LABELS, USERS])
            await post("/saved", name=name, run=first["id"])
            await post(f"/saved/{name}/runs")
            model.requests.clear()
            before = cpu_seconds(process)
            made = [await post(f"/saved/{name}/runs") for _ in range(runs)]
            each = 1000 * (cpu_seconds(process) - before) / runs
            requests = made[-1]["usage"]["tool_calls"]
            print(f"{name}: {each:.1f} ms of CPU with {requests} requests; {len(model.requests)} model calls")
            is_met &= each < BAR_MS and not model.requests
    return is_met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    with TemporaryDirectory() as scratch:
        raise SystemExit(not asyncio.run(measure(parser.parse_args().runs, Path(scratch))))
