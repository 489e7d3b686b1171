"""Loads a release's config with every key, as plain values."""

import json

import pytest
from pydantic import SecretStr

from treecall.config import load_config


def load_every_key(release):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELEASE_TEST_KEY", "from-the-environment")
        patch.delenv("RELEASE_TEST_UNSET", raising=False)
        return load_config(release / "config" / "every-key.yaml")


def values_of(config, release, **options):
    """Secrets are shown, and paths start at FOLDER."""

    def plain(value):
        return value.get_secret_value() if isinstance(value, SecretStr) else str(value)

    text = json.dumps(config.model_dump(by_alias=True, **options), default=plain)
    return json.loads(text.replace(json.dumps(str(release / "config"))[1:-1], "FOLDER"))
