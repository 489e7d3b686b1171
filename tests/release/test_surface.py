"""Whatever a program could use in a release, it can still use. Additions are fine."""

import json

from tests.release.surface import commands, config, python, replies, routes


def released(release, name):
    return json.loads((release / "surface" / f"{name}.json").read_text())


def test_python_names_and_signatures(release):
    found = python.breaks(released(release, "python"), python.describe())
    assert not found, "\n".join(found)


def test_commands_arguments_and_flags(release):
    found = commands.breaks(released(release, "commands"), commands.describe())
    assert not found, "\n".join(found)


def test_config_keys(release, tmp_path):
    found = config.breaks(released(release, "config"), config.describe(tmp_path))
    assert not found, "\n".join(found)


def test_routes_with_their_parameters_and_fields(release, tmp_path):
    found = routes.breaks(released(release, "routes"), routes.describe(tmp_path))
    assert not found, "\n".join(found)


async def test_replies_that_the_openapi_document_does_not_describe(release, tmp_path):
    found = replies.breaks(released(release, "replies"), await replies.describe(tmp_path))
    assert not found, "\n".join(found)
