"""What Kinto and Jupyter Server hold for test.yaml. Frozen with it: nothing is developed on these."""

_CANDLES = [
    f"{scent} {shape}"
    for scent in ("cedar", "lemon", "vanilla", "heather")
    for shape in ("taper", "pillar", "votive", "cube", "globe", "cone", "spiral", "star", "disc", "egg")
]
_FINDS = [
    f"{period} {thing}"
    for period in ("roman", "saxon", "norman", "tudor")
    for thing in ("comb", "buckle", "brooch", "ladle", "flask", "bell", "chisel", "goblet", "spur", "tile")
]


def _trace(events, line, needle):
    lines = [
        f"{13 + n // 60}:{n % 60:02} INFO {events[n % len(events)]}, took {12 + n * 17 % 85} ms"
        for n in range(400)
    ]
    lines.insert(line, f"{13 + line // 60}:{line % 60:02} ERROR {needle}")
    return "\n".join(lines)


FILES = {
    "motto.txt": "Leave it tidier than you found it.",
    "cabin/lockbox.txt": "The lockbox on the porch opens with 3816.",
    "cabin/directions.md": "Turn left at the old sawmill. " * 21,
    "choir/rehearsals.txt": "From May on we rehearse in studio 214.",
    "choir/repertoire.csv": "piece,bars\n" + "canon,56\n" * 61,
    "grants/proposal.md": "We ask for two years of funding. " * 28,
    "grants/costing.csv": "post,euros\n" + "travel,90\n" * 37,
    "podcast/transcript.txt": "Thanks for listening, everyone. " * 24,
    "podcast/cues.json": '{"seconds": [' + "30, " * 68 + "45]}",
    "wedding/seating-v1.csv": "seat,guest\n1,Ilse\n",
    "wedding/toast.md": "# Toast\n\nI first met the groom on a night train.",
    "newsletter/untitled3.txt": "asdf",
    "newsletter/editorial.md": "# From the editor\n\nIt has been a busy spring.",
    "daemons/billing.log": _trace(
        ["priced a basket", "posted a receipt"], 287, "gateway marmot rejected our certificate"
    ),
    "daemons/indexer.log": _trace(["scanned a page", "merged a segment"], 152, "shard tamarind is corrupt"),
}

OBJECTS = {
    "apiary": {"title": "Foxglove honey farm"},
    "apiary/groups/beekeepers": {"members": ["account:smoker"]},
    "apiary/groups/bottlers": {"members": ["account:funnel"]},
    "apiary/collections/hives": {"title": "Active colonies"},
    "apiary/collections/hives/records/orchard": {"frames": 27, "queen": "Beatrix"},
    "apiary/collections/hives/records/meadow": {"frames": 44, "queen": "Ottilie"},
    "apiary/collections/hives/records/hedgerow": {"frames": 18, "queen": "Zenobia"},
    "apiary/collections/candles": {"title": "Wax goods"},
    **{
        f"apiary/collections/candles/records/c{n}": {"name": name, "boxes": 124 + n * 17 % 43 * 14}
        for n, name in enumerate(_CANDLES)
    },
    "museum": {"title": "Saltmarsh heritage centre"},
    "museum/groups/curators": {"members": ["account:vitrine"]},
    "museum/collections/loans": {"title": "Borrowed exhibits"},
    "museum/collections/loans/records/astrolabe": {"lender": "Pemberton", "weeks": 36},
    "museum/collections/loans/records/tapestry": {"lender": "Nakagawa", "weeks": 52},
    "museum/collections/finds": {"title": "Excavated objects"},
    **{
        f"museum/collections/finds/records/a{n}": {"name": name, "grams": 137 + n * 29 % 47 * 16}
        for n, name in enumerate(_FINDS)
    },
    "depot": {"title": "Northgate couriers"},
    "depot/groups/dispatchers": {"members": ["account:radio7"]},
    "depot/groups/mechanics": {"members": ["account:ratchet"]},
    "depot/collections/vans": {"title": "Delivery fleet"},
    "depot/collections/vans/records/v61": {"mileage": 48210, "driver": "Adeyemi"},
    "depot/collections/vans/records/v62": {"mileage": 91375, "driver": "Kowalczyk"},
    "depot/collections/vans/records/v63": {"mileage": 15840, "driver": "Ferreira"},
    "clinic": {"title": "Bramble veterinary practice"},
    "clinic/groups/nurses": {"members": ["account:gauze"]},
    "clinic/collections/patients": {"title": "Animals in our care"},
    "clinic/collections/patients/records/biscuit": {"breed": "beagle", "kennel": 73},
    "clinic/collections/patients/records/waffles": {"breed": "whippet", "kennel": 29},
}
