"""Works out where a URL leads, and by which proxy."""

import ipaddress
import urllib.request
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int | None


def origin(url: str) -> Origin:
    parts = urlsplit(url)
    port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    return Origin(parts.scheme, parts.hostname or "", port)


def is_upgrade(old: Origin, new: Origin) -> bool:
    """Says whether a move is from http to https on one host's standard ports.

    Another port may be another service.
    """
    return (old, new) == (("http", new.host, 80), ("https", old.host, 443))


def proxy_for(url: str, proxies: Mapping[str, str]) -> str | None:
    """Chooses the proxy for a URL. `proxies` is what `urllib.request.getproxies_environment` gives."""
    if not proxies:
        return None
    scheme, host, port = origin(url)
    proxy = proxies.get(scheme)
    if not proxy or _is_loopback(host):
        return None
    if urllib.request.proxy_bypass_environment(f"{host}:{port}", proxies):  # type: ignore[attr-defined]
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
