"""Decides under which host names a service without keys answers.

Any other name could be an attacker's, pointed at this machine after its page has loaded (DNS rebinding).
"""

from contextlib import suppress
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from treecall.config.service import ServerConfig
from treecall.errors import Forbidden

_NOT_FOR_SALE = (".localhost", ".internal")


class Hosts:
    def __init__(self, server: ServerConfig) -> None:
        urls = filter(None, (server.public_url, *server.origins))
        self._patterns = [*server.hosts, *(urlsplit(url).hostname or "" for url in urls)]

    def check(self, host: str) -> None:
        """Refuses a host name that an outsider could own.

        A name without a dot, such as a Compose service's, is not in the public DNS.
        """
        name = _name_in(host)
        if not (self.is_ours(host) or "." not in name or name.endswith(_NOT_FOR_SALE)):
            message = f"This service has no API keys, and does not answer as {name[:80]!r}. "
            raise Forbidden(f"{message}List that name in server.hosts, or set api_keys.", code="foreign_host")

    def is_ours(self, host: str) -> bool:
        """Says whether a page with this host, which has reached us under the same one, is our console."""
        name = _name_in(host).removesuffix(".")
        with suppress(ValueError):
            return bool(ip_address(name))
        return name == "localhost" or any(fnmatchcase(name, pattern) for pattern in self._patterns)


def _name_in(host: str) -> str:
    host = host.lower()
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
