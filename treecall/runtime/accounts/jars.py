"""Keeps a run's cookies in its log, encrypted, so that a session outlasts a wait for approval."""

from collections.abc import Iterator
from contextlib import contextmanager

from treecall.runtime.accounts.vault import Vault
from treecall.runtime.log.events import CookiesKept
from treecall.runtime.log.journal import Journal
from treecall.tools.http.cookies import Jar


class RunJars:
    def __init__(self, journal: Journal, vault: Vault) -> None:
        self._journal = journal
        self._vault = vault
        self._jars: dict[str, Jar] = {}

    @contextmanager
    def __call__(self, source: str) -> Iterator[Jar]:
        purpose = f"cookies {self._journal.run} {source}"
        if source not in self._jars:
            kept = self._journal.recall(CookiesKept, source)
            self._jars[source] = Jar(self._vault.open(purpose, kept.sealed) if kept else None)
        jar = self._jars[source]
        before = jar.saved
        yield jar
        if jar.saved != before:
            self._journal.record(CookiesKept(source, self._vault.seal(purpose, jar.saved)))
