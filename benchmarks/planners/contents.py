"""What Kinto and Jupyter Server hold at the start of every task. The two sets of tasks share none of it.

The dev set's contents are here. Their order shows in listings, so changing it misses the cache of replies.
"""

import httpx

from benchmarks.planners import scored_contents

_PARTS = [
    f"{metal} {part}"
    for metal in ("brass", "steel", "nylon", "copper")
    for part in ("bolt", "nut", "washer", "rivet", "hinge", "spring", "valve", "clamp", "gasket", "pin")
]
_PLANTS = [
    f"{colour} {plant}"
    for colour in ("red", "white", "wild", "dwarf")
    for plant in ("basil", "clover", "onion", "poppy", "radish", "sage", "tulip", "bean", "kale", "mint")
]


def _log(events, needle):
    lines = [
        f"{8 + n // 60:02}:{n % 60:02} INFO {events[n % len(events)]} in {20 + n * 7 % 90} ms"
        for n in range(400)
    ]
    return "\n".join([*lines[:263], needle, *lines[263:]])


FILES = {
    "notes.txt": "Deliver 42 crates on Monday.",
    "data/prices.csv": "item,price\nspade,12\nrake,19\n" + "seed,1\n" * 31,
    "data/readme.md": "Prices are in euros. " * 17,
    "reports/march.md": "# March\n\nWe sold 318 crates.",
    "reports/draft.md": "# Draft",
    "logs/backup.log": _log(["copied a file", "checked a sum"], "12:23 ERROR disk sdb7 is full"),
    "team/rota.txt": "The night shift on Friday is covered by badge 5521.",
    "team/handbook.md": "Be kind, and write things down. " * 23,
    "survey/answers.csv": "question,score\n" + "comfort,4\n" * 57,
    "survey/summary.txt": "Most people were comfortable. " * 9,
    "maps/route.json": '{"stops": [' + "1, " * 143 + "2]}",
    "scratch/old.tmp": "obsolete",
    "scratch/keep.txt": "still needed",
    "audit/gateway.log": _log(
        ["served a page", "renewed a lease"], "12:23 ERROR upstream kestrel refused the connection"
    ),
}

OBJECTS = {
    "library": {"title": "Town library"},
    "library/groups/librarians": {"members": ["account:shelver"]},
    "library/collections/books": {"title": "Lending stock"},
    "library/collections/books/records/dune": {"title": "Dune", "shelf": "K14", "copies": 7},
    "library/collections/books/records/ulysses": {"title": "Ulysses", "shelf": "B92", "copies": 3},
    "garden": {"title": "Riverside allotment"},
    "garden/groups/gardeners": {"members": ["account:weeder"]},
    "garden/collections/tools": {},
    "garden/collections/tools/records/spade": {"weight": 1850},
    "garden/collections/tools/records/hoe": {"weight": 940},
    "garden/collections/seeds": {},
    **{
        f"garden/collections/seeds/records/s{n}": {"name": name, "packets": 101 + n * 13}
        for n, name in enumerate(_PLANTS)
    },
    "shop": {"title": "Corner hardware"},
    "shop/groups/cashiers": {"members": ["account:till2"]},
    "shop/collections/orders": {"title": "Open orders"},
    "shop/collections/orders/records/o17": {"total": 284, "carrier": "Swiftpost"},
    "shop/collections/orders/records/o18": {"total": 63, "carrier": "Parcelbee"},
    "shop/collections/orders/records/o19": {"total": 917, "carrier": "Roadline"},
    "shop/collections/parts": {},
    **{
        f"shop/collections/parts/records/p{n}": {"name": name, "stock": 203 + n * 17}
        for n, name in enumerate(_PARTS)
    },
    "school": {"title": "Hillside academy"},
    "school/groups/tutors": {"members": ["account:chalk"]},
    "school/groups/porters": {"members": ["account:keyring"]},
    "school/collections/rooms": {"title": "Bookable spaces"},
    "school/collections/rooms/records/lab": {"seats": 26, "wing": "north"},
    "school/collections/rooms/records/hall": {"seats": 340, "wing": "east"},
}

_SETS = {"dev": (FILES, OBJECTS), "test": (scored_contents.FILES, scored_contents.OBJECTS)}


def fill(name, service, part):
    files, objects = _SETS[part]
    if name == "jupyter":
        for path, text in files.items():
            (service.folder / path).parent.mkdir(exist_ok=True)
            (service.folder / path).write_text(text)
    if name == "kinto":
        account = tuple(service.source["auth"]["basic"].values())
        with httpx.Client(base_url=f"{service.url}/v1/buckets/", auth=account, trust_env=False) as client:
            for path, data in objects.items():
                client.put(path, json={"data": data}).raise_for_status()
