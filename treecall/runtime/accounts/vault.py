"""Encrypts what has to outlast a restart, or to pass through a browser."""

import base64
import hmac
import json
import logging
import os
import secrets
from functools import cached_property
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from filelock import FileLock

from treecall.config import Config
from treecall.errors import StoreError

logger = logging.getLogger(__name__)

KEY_FILE = "secret.key"


class Vault:
    def __init__(self, config: Config) -> None:
        self._config = config

    def seal(self, purpose: str, value: object) -> str:
        return self._cipher.encrypt(json.dumps([purpose, value]).encode()).decode().rstrip("=")

    def open(self, purpose: str, sealed: str, seconds: int | None = None) -> Any:
        """Decrypts a sealed value.

        It gives None if that is older than `seconds`, or was sealed for another purpose or with another
        secret.
        """
        try:
            meant_for, value = json.loads(self._cipher.decrypt(sealed + "=" * (-len(sealed) % 4), seconds))
        except (InvalidToken, ValueError):
            return None
        return value if meant_for == purpose else None

    def digests(self, value: object) -> list[str]:
        """Digests a value with each secret, the present one first.

        The digests are no help in guessing a password.
        """
        return [_derived(secret, json.dumps(["digest", value])).hex()[:32] for secret in self._secrets]

    @cached_property
    def _cipher(self) -> MultiFernet:
        return MultiFernet(Fernet(base64.urlsafe_b64encode(_derived(one, "seal"))) for one in self._secrets)

    @cached_property
    def _secrets(self) -> list[str]:
        """Gives the secrets of `store.secret`, and then that of the key file.

        The file is made only if there is no `store.secret`, and still decrypts once there is one.
        """
        store, file = self._config.store, self._config.data_dir / KEY_FILE
        given = [one.get_secret_value().strip() for one in store.secret]
        try:
            if given and not file.exists():
                return given
            if store.url and not given:
                logger.warning("Credentials are encrypted with %s; replicas need a shared store.secret", file)
            file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{file}.lock"), open(file, "a+", opener=_private) as kept:
                if not kept.tell():
                    print(secrets.token_hex(32), file=kept, flush=True)
                    os.fsync(kept.fileno())
                kept.seek(0)
                return [*given, kept.read().strip()]
        except OSError as error:
            raise StoreError(f"cannot use {file}: {error.strerror}; check data_dir") from error


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _derived(secret: str, label: str) -> bytes:
    return hmac.digest(secret.encode(), label.encode(), "sha256")
