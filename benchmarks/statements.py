"""Times a group-by over many rows, through `POST /v1/runs` of a real server. No model runs here.

python -m benchmarks.statements [--rows 100000 1000000] [--page 1000]

The API is another process, which sends generated rows of eight fields, one of them a nested record. CPU time
and peak memory are those of the whole server.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psutil
from aiohttp import web

from tests.support.servers import free_port
from tests.support.services import HOST, running

STATEMENT = "SELECT region, customer, count(*), sum(total) FROM orders WHERE state != 'void' GROUP BY 1, 2"


def serve_orders(port: int, rows: int, page: int) -> None:
    number = {"type": "integer"}
    parameters = [
        {"name": "offset", "in": "query", "schema": number},
        {"name": "limit", "in": "query", "schema": number | {"maximum": page}},
    ]
    key = {"name": "id", "in": "path", "required": True, "schema": number}
    listing = {"parameters": parameters, "responses": {"200": {"description": "OK"}}}
    document = {
        "openapi": "3.0.3",
        "info": {"title": "", "version": "1"},
        "paths": {"/orders": {"get": listing}, "/orders/{id}": {"get": listing | {"parameters": [key]}}},
    }

    def order(at):
        return {
            "id": at,
            "region": f"region {at % 7}",
            "state": ("paid", "open", "void")[at % 3],
            "total": at % 997 / 4,
            "customer": {"id": at % 50, "name": f"Customer {at % 50}"},
            "placed": f"2026-{1 + at % 12:02}-{1 + at % 28:02}",
            "is_gift": at % 11 == 0,
            "note": None,
        }

    async def orders(request):
        start, size = int(request.query.get("offset", 0)), min(int(request.query["limit"]), page)
        return web.json_response(
            {"total": rows, "data": list(map(order, range(start, min(start + size, rows))))}
        )

    async def one_order(request):
        return web.json_response(order(int(request.match_info["id"])))

    async def openapi(_):
        return web.json_response(document)

    app = web.Application()
    app.add_routes([web.get("/orders", orders), web.get("/orders/{id}", one_order)])
    app.router.add_get("/openapi.json", openapi)
    web.run_app(app, host=HOST, port=port, print=None, access_log=None)


def measure(rows: int, page: int) -> None:
    api_port, port = free_port(), free_port()
    api, url = f"http://{HOST}:{api_port}", f"http://{HOST}:{port}"
    serve_api = [
        sys.executable,
        "-m",
        __spec__.name,
        "--api",
        str(api_port),
        "--rows",
        str(rows),
        "--page",
        str(page),
    ]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(serve_api) as orders:
        source = {"name": "shop", "openapi": f"{api}/openapi.json", "base_url": api}
        config = {"sources": [source], "model": {"url": f"{api}/v1"}, "budget": {"tool_calls": 20_000}}
        (Path(folder) / "treecall.yaml").write_text(json.dumps(config))
        try:
            httpx.Client(transport=httpx.HTTPTransport(retries=8)).get(f"{api}/openapi.json")
            serve = [sys.executable, "-m", "treecall", "serve", "--port", port]
            with running(serve, Path(folder), f"{url}/healthz"):
                [server] = [one for one in psutil.Process().children() if one.pid != orders.pid]
                httpx.post(
                    f"{url}/v1/tools/search", json={"query": "orders"}, timeout=600
                )  # Its start is over.
                httpx.post(f"{url}/v1/runs", json={"sql": "SELECT 1"}, timeout=60)
                before, idle = sum(server.cpu_times()[:2]), server.memory_info().rss
                run = httpx.post(f"{url}/v1/runs", json={"sql": STATEMENT}, timeout=600).json()
                seconds, peak = sum(server.cpu_times()[:2]) - before, _peak_bytes(server)
        finally:
            orders.terminate()
    assert run["status"] == "completed", run["error"] or run["answer"]
    assert sum(row[2] for row in run["result"]["rows"]) == rows - len(range(2, rows, 3))
    print(
        f"{rows:,} rows in {run['usage']['tool_calls']:,} requests: {seconds:.2f} s of CPU; "
        f"the server's peak is {peak >> 20} MB, from {idle >> 20} MB at rest"
    )


def _peak_bytes(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--page", type=int, default=1000, help="The most rows that a page has.")
    parser.add_argument("--api", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    for rows in options.rows:
        serve_orders(options.api, rows, options.page) if options.api else measure(rows, options.page)


if __name__ == "__main__":
    main()
