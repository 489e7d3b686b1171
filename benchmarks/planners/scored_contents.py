"""What Kinto and Jupyter Server hold for test.yaml. Frozen with it: nothing is developed on these."""

_WINES = [
    f"{region} {grape}"
    for region in ("coastal", "valley", "highland", "island")
    for grape in ("merlot", "syrah", "malbec", "fiano", "gamay", "muscat", "barbera", "pinot", "cava", "port")
]
_FABRICS = [
    f"{pattern} {cloth}"
    for pattern in ("plain", "striped", "checked", "dotted")
    for cloth in ("linen", "wool", "silk", "denim", "velvet", "satin", "tweed", "canvas", "felt", "muslin")
]


def _journal(events, line, needle):
    lines = [
        f"{n // 60:02}:{n % 60:02} INFO {events[n % len(events)]} after {15 + n * 11 % 80} ms"
        for n in range(400)
    ]
    lines.insert(line, f"{line // 60:02}:{line % 60:02} ERROR {needle}")
    return "\n".join(lines)


FILES = {
    "welcome.txt": "Visitors sign in at the front desk.",
    "office/printer.txt": "The upstairs printer unlocks with PIN 7094.",
    "office/lease.md": "The tenant keeps the stairs clear. " * 19,
    "weather/rainfall.csv": "station,mm\n" + "ridge,14\n" * 48 + "ford,9\n",
    "weather/sources.txt": "Gauges are read at dawn. " * 7,
    "recipes/flatbread.md": "Knead, rest, and roll it thin. " * 27,
    "recipes/chutney.md": "Simmer until it is thick. " * 12,
    "exports/contacts-copy.csv": "name\nOdile\n",
    "exports/invoices.csv": "number,due\n1,40\n",
    "thesis/chapter2.md": "# Methods\n\nWe counted the nests twice.",
    "thesis/outline.md": "# Outline",
    "site/theme.json": '{"margins": [' + "8, " * 96 + "4]}",
    "jobs/importer.log": _journal(
        ["parsed a batch", "stored a row"], 241, "table pelican is locked, import aborted"
    ),
    "jobs/mailer.log": _journal(["queued a letter", "emptied a tray"], 118, "relay osprey timed out"),
}

OBJECTS = {
    "marina": {"title": "Westcove moorings"},
    "marina/groups/skippers": {"members": ["account:halyard"]},
    "marina/groups/divers": {"members": ["account:snorkel"]},
    "marina/collections/boats": {"title": "Registered vessels"},
    "marina/collections/boats/records/petrel": {"berth": 58, "owner": "Okonkwo"},
    "marina/collections/boats/records/marlin": {"berth": 132, "owner": "Lindqvist"},
    "marina/collections/boats/records/puffin": {"berth": 407, "owner": "Barreto"},
    "bistro": {"title": "Juniper kitchen"},
    "bistro/groups/cooks": {"members": ["account:skillet"]},
    "bistro/collections/bookings": {"title": "Evening reservations"},
    "bistro/collections/bookings/records/b31": {"guests": 14, "name": "Haddad"},
    "bistro/collections/bookings/records/b32": {"guests": 6, "name": "Moreau"},
    "bistro/collections/bookings/records/b33": {"guests": 22, "name": "Tanaka"},
    "bistro/collections/cellar": {},
    **{
        f"bistro/collections/cellar/records/w{n}": {"name": name, "bottles": 112 + n * 23 % 41 * 19}
        for n, name in enumerate(_WINES)
    },
    "theatre": {"title": "Lantern playhouse"},
    "theatre/groups/ushers": {"members": ["account:aisle4"]},
    "theatre/collections/shows": {"title": "Autumn programme"},
    "theatre/collections/shows/records/tempest": {"minutes": 155, "director": "Varga"},
    "theatre/collections/shows/records/medea": {"minutes": 95, "director": "Quinlan"},
    "tailor": {"title": "Thimble workshop"},
    "tailor/collections/fabrics": {},
    **{
        f"tailor/collections/fabrics/records/f{n}": {"name": name, "metres": 105 + n * 11}
        for n, name in enumerate(_FABRICS)
    },
}
