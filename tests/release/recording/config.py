"""Proves that the config has every key of the release's schema, and notes the values that it loads with."""

import inspect
import json
import re
from importlib.metadata import distribution

from tests.release.config_values import load_every_key, values_of
from tests.release.surface.schemas import fields_of


async def record(release, scratch):
    config = load_every_key(release)
    schema = type(config).model_json_schema()
    # A key that is given its default would load the same if it were ignored.
    given = {_plain(path) for path in _paths(values_of(config, release, exclude_defaults=True))}
    keys = {_plain(path) for path in fields_of(schema, schema) if not path.endswith(("*", "[]"))} - {""}
    # `listing_auth` has the schema of `auth`, so one example of it is enough.
    keys = {key for key in keys if ".listing_auth." not in key}
    keys.discard(".retrieval.multilingual_encoder")  # It cannot stand beside `encoder_url`.
    missing = [key for key in keys if not any(re.fullmatch(key.replace("*", "[^.]+"), one) for one in given)]
    assert not missing, f"every-key.yaml lacks these keys, or gives them their defaults: {sorted(missing)}"

    planners = distribution("treecall").entry_points.select(group="treecall.planners")
    options = {
        one.name: {name: p.default for name, p in inspect.signature(one.load()).parameters.items()}
        for one in planners
    }
    for name, value in ("values", values_of(config, release, exclude_unset=True)), ("planners", options):
        (release / "config" / f"{name}.json").write_text(json.dumps(value, indent=1) + "\n")


def _plain(path):
    return path.replace("[]", "")


def _paths(value, path=""):
    yield path
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, path)
