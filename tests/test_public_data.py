import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx

from benchmarks import public_data


def test_a_listed_file_is_fetched_from_its_commit(tmp_path):
    document = next(row for row in public_data.listed() if " " in row["path"])
    example = next(row for row in public_data.listed() if row["example_of"])
    reply = {"200": {"content": {"application/json": {"examples": {"response": {"value": [7]}}}}}}
    served = {"paths": {example["example_of"]: {"get": {"responses": reply}}}}
    for row in (document, example):
        file = tmp_path / row["repository"] / row["commit"] / row["path"]
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(served))

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with httpx.Client(base_url=f"http://127.0.0.1:{server.server_port}", trust_env=False) as client:
            fetched = [json.loads(public_data.download(row, client)) for row in (document, example)]
        server.shutdown()

    assert fetched == [served, [7]]
    assert len(public_data.listed_documents()) == 138
