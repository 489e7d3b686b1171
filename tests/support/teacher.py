"""A scripted teacher for synthesis. It fills in any schema, and knows a job by its prompt."""

import json
import re
from zlib import crc32

from tests.support.scripted import say

JOBS = {
    "You are shown operations": "domain",
    "Name one narrow domain": "domain",
    "Split the ability": "refine",
    "Design one function": "tool",
    "Extend the function": "vary",
    "You play a person": "user",
    "Write what a person": "second try",
    "Make the calls": "calls",
    "Write a short Python": "program",
    "You are the assistant": "words",
    "You play a function": "reply",
    "Read the material": "check",
    "You assess": "verdict",
}


def job_of(request):
    return next(job for start, job in JOBS.items() if request["messages"][0]["content"].startswith(start))


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def filled(schema, salt):
    number = crc32(salt.encode())
    if "enum" in schema:
        return schema["enum"][number % min(len(schema["enum"]), 2)]
    match schema["type"]:
        case "object":
            return {name: filled(one, salt + name) for name, one in schema["properties"].items()}
        case "array":
            return [filled(schema["items"], f"{salt}{at}") for at in range(schema["minItems"])]
        case "string":
            return "w" + "".join(chr(ord("a") + int(digit)) for digit in str(number))
    return number % 2 == 0 if schema["type"] == "boolean" else schema.get("minimum", number % 90)


class ScriptedTeacher:
    """`changes` maps a job to a function from its right reply, and the request, to the one that is given."""

    def __init__(self):
        self.changes = {}
        self.meant = {}

    def __call__(self, request):
        job, text = job_of(request), request["messages"][-1]["content"]
        if job in ("calls", "program", "words", "check", "verdict"):
            reply = getattr(self, job)(text, schema_of(request))
        else:
            reply = filled(schema_of(request), f"{request['seed']}{text}")
        reply = self.worded(reply, text) if job == "user" else reply
        reply = self.changes.get(job, lambda reply, _: reply)(reply, request)
        return say(json.dumps(reply)) if isinstance(reply, dict) else reply

    def worded(self, reply, text):
        names = re.findall(r"\d\. (\w+) with", text)
        values = [reply[str(at + 1)] for at in range(len(names))]
        message = f"Please see to {json.dumps(values)} {reply['message']}"
        self.meant[message] = list(zip(names, values, strict=True))
        return reply | {"message": message}

    def calls(self, text, schema):
        *earlier, last = re.findall(r"^User: (.*)", text, re.MULTILINE)
        meant, results = self.meant[last], re.findall(r"-> (\{.*\})", text.rpartition("User: ")[2])
        options = (one["properties"] for one in schema["properties"]["calls"]["items"]["anyOf"])
        required = {one["name"]["const"]: one["arguments"]["required"] for one in options}
        known = json.loads(results[0]) if results else self.meant[earlier[0]][0][1] if earlier else {}
        meant = meant[len(results) :][: schema["properties"]["calls"]["maxItems"]]
        return {
            "calls": [
                {
                    "name": name,
                    "arguments": {key: known[key] for key in required[name] if key in known} | given,
                }
                for name, given in meant
            ]
        }

    def program(self, text, _):
        meant = self.meant[text.rpartition("User: ")[2]]
        calls = (f"{name}({', '.join(f'{k}={v!r}' for k, v in given.items())})" for name, given in meant)
        return {"code": f"print([{', '.join(calls)}])"}

    def words(self, text, _):
        return {
            "text": {"Ans": "It is done.", "Ask": "Which one?", "Say": "No tool does that."}[
                text.split("\n")[-1][:3]
            ]
        }

    def check(self, text, _):
        return {"answer": "yes" if "Do these calls" in text else "no"}

    def verdict(self, *_):
        return {"reason": "", "verdict": "solved"}
