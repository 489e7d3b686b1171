"""A peer's script talks to `peer.py` through this module. It runs in the peers' environment.

Each side writes lines of JSON. The first that comes in is the order, and the last that goes out the outcome.
"""

import json
import sys

from openai import APIConnectionError

GIVE_UP = "Say that the task cannot be done."
# The peers ask the model as treecall does: greedily and without thinking.
DECODING = {"temperature": 0, "extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}


def take_order():
    """Return the task, the tools and the model's server. What is printed from now on goes to stderr."""
    sys.stdout = sys.stderr
    return _heard()


def client_settings(order):
    """Return the arguments for OpenAI's client. Only `peer.py` limits the time."""
    return {"base_url": order["url"], "api_key": order["key"], "timeout": None, "max_retries": 0}


def say(**fields):
    print(json.dumps(fields), file=sys.__stdout__, flush=True)


def call(name, arguments):
    """Have a call made, with its arguments as JSON text. Return whether it succeeded, and the reply."""
    say(call=name, arguments=arguments)
    return _heard()


def say_failure(error):
    """Report an error as the peer's failure, unless it shows that there is no server to ask."""
    if isinstance(error, APIConnectionError) or getattr(error, "status_code", None) in (401, 403, 404, 503):
        say(no_server=type(error).__name__)
    else:
        say(error=f"{type(error).__name__}: {error}")


def _heard():
    # It blocks, so that each reply goes to the call that asked for it.
    return json.loads(input())
