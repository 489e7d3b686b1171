"""A load test to aim at your own deployment. Its runs are real: give it tasks that only read.

locust -f deploy/locustfile.py --host URL --tasks FILE [--api-key KEY] [--model treecall/react]
"""

import json
import random
import time
from pathlib import Path

from locust import FastHttpUser, between, events, task


@events.init_command_line_parser.add_listener
def add_options(parser):
    parser.add_argument("--tasks", dest="task_file", required=True, help="a file with one task on each line")
    parser.add_argument("--api-key", env_var="TREECALL_API_KEY", default="", include_in_web_ui=False)
    parser.add_argument("--model", default="treecall")


class Client(FastHttpUser):
    wait_time = between(0.5, 2)
    network_timeout = 900
    max_retries = 0

    def on_start(self):
        self.options = self.environment.parsed_options
        self.questions = [
            line for line in Path(self.options.task_file).read_text().splitlines() if line.strip()
        ]
        self.headers = {"Authorization": f"Bearer {self.options.api_key}"}

    @task(3)
    def chat(self):
        messages = [{"role": "user", "content": random.choice(self.questions)}]
        body = {"model": self.options.model, "messages": messages, "stream": True}
        with self.client.post(
            "/v1/chat/completions", json=body, headers=self.headers, catch_response=True
        ) as reply:
            chunks = [line[6:] for line in (reply.text or "").splitlines() if line.startswith("data: {")]
            if reply.status_code == 200 and "error" in (last := json.loads(chunks[-1])):
                reply.failure(last["error"]["message"])

    @task
    def in_the_background(self):
        body = {"input": random.choice(self.questions), "background": True}
        reply = self.client.post("/v1/runs", json=body, headers=self.headers)
        while reply.ok and reply.json()["status"] == "running":
            time.sleep(1)
            reply = self.client.get(
                f"/v1/runs/{reply.json()['id']}", name="/v1/runs/{id}", headers=self.headers
            )
