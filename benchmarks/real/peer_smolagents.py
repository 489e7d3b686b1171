"""This script does one task in smolagents' `CodeAgent`, with its defaults. `peer.py` makes its calls."""

import json
import keyword
import re
from typing import ClassVar

from openai import APIError
from smolagents import AgentError, CodeAgent, LogLevel, OpenAIModel, Tool

from benchmarks.real.peer_link import DECODING, GIVE_UP, call, client_settings, say, say_failure, take_order

# A reply holds a thought and a program, so it needs more room than a tool call.
REPLY_TOKENS = 512


class MeteredModel(OpenAIModel):
    def generate(self, *arguments, **options):
        try:
            message = super().generate(*arguments, **options)
        except APIError as error:
            say_failure(error)  # After its last step, the agent would pass the error off as an answer.
            raise
        usage = message.raw.usage
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
        say(tokens=[usage.prompt_tokens, cached, usage.completion_tokens])
        return message


class Relayed(Tool):
    """An API's operation as a Python function, which returns parsed JSON and raises if the call fails."""

    output_type = "any"
    skip_forward_signature_validation = True

    def __init__(self, name, operation, description, parameters):
        super().__init__()
        fields, required = parameters.get("properties", {}), parameters.get("required", ())
        self.name, self.description = name, description
        self._operation, self._fields = operation, python_names(fields)
        self.inputs = {name: input_of(fields[one], one in required) for name, one in self._fields.items()}

    def forward(self, *values, **named):
        if len(values) > len(self.inputs):
            raise TypeError(f"{self.name}() takes {len(self.inputs)} arguments but {len(values)} were given")
        given = dict(**dict(zip(self.inputs, values, strict=False)), **named)
        # In Python, None is the usual way to leave an optional argument out.
        arguments = {self._fields.get(name, name): one for name, one in given.items() if one is not None}
        ok, text = call(self._operation, json.dumps(arguments, default=str))
        if not ok:
            raise RuntimeError(text)
        try:
            return json.loads(text)
        except ValueError:
            return text


class GiveUp(Tool):
    name = "give_up"
    description = GIVE_UP
    inputs: ClassVar = {"reason": {"type": "string", "description": "Why it cannot be done."}}
    output_type = "string"

    def forward(self, reason):
        say(gave_up=str(reason))
        return reason


def python_names(names):
    """Map a distinct Python identifier to each of the names, in their order."""
    found = {}
    for name in names:
        identifier = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
        while keyword.iskeyword(identifier) or identifier in found or identifier == "self":
            identifier += "_"
        found[identifier] = name
    return found


def input_of(schema, is_required):
    """The agent's prompt shows only an input's type and description, so the latter has to say the rest."""
    words = [schema.get("description", "")]
    if not is_required:
        words.insert(0, "(optional)")
    if rest := {key: part for key, part in schema.items() if key not in ("type", "description")}:
        words.append(json.dumps(rest, ensure_ascii=False))
    description = " ".join(filter(None, words))
    return {"type": schema.get("type", "any"), "description": description, "nullable": not is_required}


def main():
    order = take_order()
    settings = client_settings(order)
    model = MeteredModel(
        "embedded",
        api_base=settings.pop("base_url"),
        api_key=settings.pop("api_key"),
        client_kwargs=settings,
        max_tokens=REPLY_TOKENS,
        **DECODING,
    )
    names = python_names(name for name, _, _ in order["tools"])
    tools = [Relayed(name, *tool) for name, tool in zip(names, order["tools"], strict=True)]
    agent = CodeAgent([*tools, GiveUp()], model, verbosity_level=LogLevel.OFF)
    try:
        say(answer=str(agent.run(order["task"])))
    except AgentError as error:
        say_failure(error)


if __name__ == "__main__":
    main()
