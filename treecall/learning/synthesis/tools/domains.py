"""Grows the tree of domains and abilities, which starts from API documents and grows where it is sampled."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from treecall.learning.synthesis.teacher import Job, Teacher, list_of
from treecall.retriever.text import summary
from treecall.tools import Tool
from treecall.tools.schema.json_schema import closed

_OPERATIONS_SHOWN = 5
_LINE_CHARS = 70
_PHRASE = {"type": "string", "minLength": 3, "maxLength": 80}
_DOMAIN = closed(domain=_PHRASE, abilities=list_of(_PHRASE, 3, 3))
# Left to itself, a small model names the same few domains again and again.
_SPHERES = (
    "the home, health, travel, money, school, science, engineering, sport, the arts, food, farming, law, "
    "transport, nature, the media, shopping, government, building, games, history"
)

_READ = Job(
    "reading documents",
    "You are shown operations of an API. Name its domain in a few words, and three different things that "
    "people would want done in that domain.",
    (
        (
            "List hives\nRecord an inspection\nGet a honey harvest",
            {
                "domain": "beekeeping",
                "abilities": ["log a hive visit", "estimate honey yield", "find a queen"],
            },
        ),
    ),
    80,
)
_WIDEN = Job(
    "adding domains",
    "Name one narrow domain within the given sphere, other than the known ones, and three different things "
    "that software could look up, work out or do for people in it.",
    (
        (
            "Sphere: crafts\nKnown: knitting",
            {"domain": "pottery", "abilities": ["book a kiln", "work out clay shrinkage", "look up a glaze"]},
        ),
    ),
    80,
)
_REFINE = Job(
    "refining abilities",
    "Split the ability into two narrower ones.",
    (("pottery: book a kiln", {"abilities": ["find a free firing slot", "cancel a firing"]}),),
    50,
)


@dataclass(slots=True)
class Branch:
    """A branch is a domain, or an ability within its parent."""

    name: str
    children: list["Branch"] = field(default_factory=list)
    is_used: bool = False

    def outline(self) -> dict[str, object]:
        return {"name": self.name, "abilities": [child.outline() for child in self.children]}


def passages_of(tools: Iterable[Tool], seed: int) -> list[str]:
    """Gives passages of a few related operations. Documents take turns, so a large one is no likelier."""
    documents: defaultdict[tuple[str, str], defaultdict[str, list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for tool in tools:
        line = (summary(tool) or tool.name)[:_LINE_CHARS]
        documents[tool.source, tool.document][tool.tags[0] if tool.tags else ""].append(line)
    draw, ranked = random.Random(seed), []
    for groups in documents.values():
        for rank, lines in enumerate(draw.sample(list(groups.values()), len(groups))):
            ranked.append((rank, draw.random(), draw.sample(lines, min(len(lines), _OPERATIONS_SHOWN))))
    return ["\n".join(lines) for _, _, lines in sorted(ranked)]


async def new_domain(
    teacher: Teacher, number: int, passages: Sequence[str], known: Sequence[str], draw: random.Random
) -> Branch:
    """Has the teacher name a domain. Every other one comes from a document, for as long as there are any."""
    if number % 2 == 0 and number // 2 < len(passages):
        job, text = _READ, passages[number // 2]
    else:
        spheres, some = _SPHERES.split(", "), draw.sample(known, min(len(known), 3))
        job, text = (
            _WIDEN,
            f"Sphere: {spheres[number // 2 % len(spheres)]}\nKnown: {', '.join(some) or 'none'}",
        )
    reply = await teacher.ask(job, text, _DOMAIN, draw.random(), 0.9)
    return Branch(reply["domain"].strip().lower(), _branches(reply["abilities"]))


async def subtree(teacher: Teacher, domain: Branch, draw: random.Random) -> tuple[str, ...]:
    """Picks an ability that has no tool yet, or else one or two narrower ones below one that has."""
    unused = [one for one in domain.children if not one.is_used]
    ability = draw.choice(unused or domain.children)
    if unused:
        ability.is_used = True
        return (ability.name,)
    schema = closed(abilities=list_of(_PHRASE, 2, 2))
    reply = await teacher.ask(_REFINE, f"{domain.name}: {ability.name}", schema, draw.random(), 0.9)
    ability.children += (narrower := _branches(reply["abilities"]))
    return tuple(one.name for one in draw.sample(narrower, draw.randint(1, len(narrower))))


def _branches(names: Iterable[str]) -> list[Branch]:
    return [Branch(name) for name in dict.fromkeys(name.strip() for name in names)]
