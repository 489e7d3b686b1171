"""Where each release's fixtures are, and how what it returned is compared with what is returned today."""

import json
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent / "fixtures"
RELEASES = sorted(folder for folder in FIXTURES.iterdir() if folder.is_dir())

ENCODER = FIXTURES / "0.1.0" / "retriever" / "encoder"
"""Every release is served with this tiny encoder, so that the repository needs no further weights."""

SHOP = "http://shop.invalid"
"""Stands in the fixtures for the shop's URL, whose port differs each time."""


def recorded_surface(release, name):
    return json.loads((release / "surface" / f"{name}.json").read_text())


def read_lines(path, shop_url=SHOP):
    return [json.loads(line) for line in path.read_text().replace(SHOP, shop_url).splitlines()]


def write_lines(path, records, shop_url=SHOP):
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    path.write_text(text.replace(shop_url, SHOP))


def differences(then, now, place=""):
    """Each value of `then` that `now` lacks or has changed. New keys are no difference."""
    if isinstance(then, dict) and isinstance(now, dict):
        found = [f"{place}.{key} is gone" for key in then if key not in now]
        kept = (key for key in then if key in now)
        return found + [line for key in kept for line in differences(then[key], now[key], f"{place}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = enumerate(zip(then, now, strict=True))
        return [line for at, (old, new) in pairs for line in differences(old, new, f"{place}[{at}]")]
    same = then == now and isinstance(then, bool) == isinstance(now, bool)
    return [] if same else [f"{place} was {then!r}, and is {now!r}"]
