"""Holds the prompts of the narrow questions. Their examples never change, so an engine reads them once.

Table adapters are trained on these very texts, so one that is changed makes them all worse.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Completion, Message, Prompt
from treecall.runtime.guide.grammars import CANNOT

_BEFORE_A_TABLE = frozenset({"FROM", "UPDATE", "INTO", "ON", "CALL"})
_AFTER_A_TABLE = frozenset({"WHERE", "SET", "GROUP", "ORDER", "(", "VALUES"})
_CLERICAL = frozenset({"SELECT", "INSERT", "DELETE", "WHERE", "AND", "SET", "VALUES"})
_LEAST_OF_THE_REST = 0.2
"""A grammar may force tokens on the way to an answer, whose low odds say nothing against it."""


@dataclass(frozen=True, slots=True)
class Form:
    instructions: str
    examples: Mapping[str, str]
    declined: Mapping[str, str] = field(default_factory=dict)
    """These are further examples for a model with a table adapter, which may reply that it cannot."""
    is_adapted: bool = True

    def prompt(
        self, question: str, grammar: str, shots: Sequence[tuple[str, str]] = (), *, is_taught: bool = False
    ) -> Prompt:
        """Builds the prompt. `shots` are tasks solved on the same table, each with its statement."""
        examples = list(self.examples.items())
        examples[1:1] = self.declined.items() if is_taught else ()
        fixed = [Message("system", self.instructions), *_as_turns(examples)]
        return Prompt(
            (*fixed, *as_shots(shots), Message("user", question)),
            grammar=grammar,
            sampling={"temperature": 0},
            fixed_messages=len(fixed),
            wants_odds=True,
            wants_adapter=self.is_adapted,
        )


def as_shots(solved: Iterable[tuple[str, str]]) -> list[Message]:
    return _as_turns((f"Task: {task}", statement) for task, statement in solved)


def _as_turns(pairs: Iterable[tuple[str, str]]) -> list[Message]:
    return [one for text, answer in pairs for one in (Message("user", text), Message("assistant", answer))]


def text_of(reply: Completion) -> str:
    return split_thinking(reply.text)[1].strip()


def odds_among(reply: Completion, answers: Sequence[str]) -> list[float]:
    """Gives a probability to each answer, from the odds of the first token and of the written answer.

    Without the engine's odds, it is all on the one that was written.
    """
    written = text_of(reply).strip("`.;\"' ")
    found = [float(one == written) for one in answers]
    if reply.reasoning or not reply.odds or written not in answers:
        return found
    opening, after = (
        reply.odds[0][0],
        max(math.exp(sum(odds for _, odds in reply.odds[1:])), _LEAST_OF_THE_REST),
    )
    shares = [0.0] * len(answers)
    for token, odds in dict([*reply.first_tokens, reply.odds[0]]).items():
        begun = [at for at, one in enumerate(answers) if token and one.startswith(token)]
        for at in begun:
            if token == opening and begun[1:]:
                share = after if found[at] else (1 - after) / (len(begun) - 1)
            else:
                share = 1 / len(begun)
            shares[at] += share * math.exp(min(odds, 0))
    return [one / sum(shares) for one in shares] if sum(shares) else found


def least_odds(reply: Completion) -> float | None:
    """Gives the probability of the least likely token among a statement's columns and values.

    Its keywords, its punctuation and its table are mostly forced by the grammar, and say little.
    """
    if reply.reasoning or not reply.odds:
        return None
    odds, is_table = [0.0], False
    for token, own in reply.odds:
        word = token.strip()
        is_table = word in _BEFORE_A_TABLE or (is_table and word not in _AFTER_A_TABLE)
        if not is_table and word not in _CLERICAL and any(map(str.isalnum, word)):
            odds.append(own)
    return math.exp(min(odds))


INTENT = Form(
    "Does the user ask for information (question), or tell you to create, change, delete or do something "
    "(change)? Answer with one word.",
    {
        "Which visits were cancelled last week?": "question",
        "Book Luna in for a check-up.": "change",
        "I need the phone number of Milo's owner.": "question",
        "Could you take the allergy flag off Rex?": "change",
        "Someone changed the fee for neutering. Show me what it is now.": "question",
        "Wir führen kein Rimadyl mehr, bitte raus damit.": "change",
        "List the pets that have been archived.": "question",
        "Room 2 is closed for painting, so its visits should go to room 4.": "change",
        "Ajoute un vaccin nommé Rabisin, 40 doses.": "change",
        "Bookmark every invoice from May for me.": "change",
        "¿Quién borró la factura 88?": "question",
        "Which invoices are overdue? / Send reminders for those": "change",
        "Close visit 31. / and how many are left?": "question",
    },
    is_adapted=False,
)

TABLE = Form(
    "Name the one table that has the answer to the question. Write only its name.",
    {
        "staff(name, role, email, room): List staff\n"
        "visits(vet, reason, status, starts_at): List a pet's visits\n"
        "pets(name = Luna, species, owner, weight): List pets\n"
        "Question: Which vet saw Luna last?": "visits",
        "owners(name, balance, city, phone): List owners\n"
        "pets(species = cat, name, owner, born): List pets\n"
        "Question: Which owner has the most cats?": "pets",
        "me(email, name, language, role): Get the current user\n"
        "owners(email, name, city, phone): List owners\n"
        "staff(email, name, role, room): List staff\n"
        "Question: Quelle est mon adresse e-mail ?": "me",
        "devices(room = Surgery B, name, size, maker): List devices\n"
        "visits(room = Surgery B, vet, status, fee): List visits\n"
        "rooms(name = Surgery B, size, floor, open): List rooms\n"
        "Question: How big is the room Surgery B?": "rooms",
        "members(name, role, email, since): List a team's members\n"
        "teams(name = night, lead, color, size): List teams\n"
        "Question: Who works on the night team?": "members",
        "payments(amount, method, invoice, paid_at): List payments\n"
        "invoices(paid, total, number, due): List invoices\n"
        "Question: How many invoices are unpaid?": "invoices",
    },
)

OPERATION = Form(
    "Write how the SQL statement that does the task begins. DELETE destroys whole records, so use it only "
    "if the task says to. To change a state or a list in a record, use UPDATE.",
    {
        "flags(name = allergy, color): List flags. Can INSERT, UPDATE, DELETE\n"
        "pets(flags = allergy, name = Rex, owner, weight): List pets. Can UPDATE, DELETE\n"
        "Task: Take the allergy flag off Rex.": "UPDATE pets",
        "visits(vet, reason, status, starts_at): List a pet's visits. Can INSERT, UPDATE, DELETE\n"
        "pets(name = Luna, species, owner, weight): List pets. Can UPDATE, DELETE\n"
        "Task: Book Luna a visit for her vaccination.": "INSERT INTO visits",
        "owners(name, balance, city, phone): List owners. Can UPDATE, DELETE\n"
        "invoices(paid, number, due, total): List invoices. Can INSERT, UPDATE, DELETE, CALL remind\n"
        "Task: Remind everyone whose invoice is unpaid.": "CALL remind ON invoices",
        "rooms(name = Surgery B, open, size): List rooms. Can UPDATE, DELETE\n"
        "visits(room = Surgery B, status, vet, reason): List visits. Can INSERT, UPDATE, DELETE\n"
        "Task: Call off all visits in Surgery B.": "UPDATE visits",
        "orders(drug, amount, status): List orders. Can INSERT, UPDATE\n"
        "drugs(expired, name, stock, price): List drugs. Can INSERT, UPDATE, DELETE\n"
        "Task: Lösche alle abgelaufenen Medikamente.": "DELETE FROM drugs",
        "members(name, role, since): List a team's members. Can INSERT, DELETE\n"
        "teams(name = night, lead, color): List teams. Can UPDATE, DELETE\n"
        "Task: Put dr-ito on the night team.": "INSERT INTO members",
        "reminders(active, owner, channel, text): List reminders. Can INSERT, UPDATE, DELETE\n"
        "Task: Stop m.haas's reminders for now.": "UPDATE reminders",
    },
)

_PETS = """Table pets
name: Luna
species: cat|dog|rabbit
owner: m.haas
flags: [allergy|senior|nervous]
weight: 4.2
insured: true|false
notes: Rescued from a barn, afraid of...
chip.code: K-2207
created_at: a date
Also: breed, color, photo
"""
_VISITS = """Table visits
pet: Rex
number: 31
reason: Limping after a fall
vet: dr-ito
status: booked|done|missed
fee: 60
starts_at: a date
"""

SELECT = Form(
    "Write one SQL query that answers the task. Use every condition that the task gives, and no other. "
    "A list column equals each value that it holds.",
    {
        f"{_PETS}Task: Who does Luna belong to, and how heavy is she?\nFound: name = 'Luna'": (
            "SELECT owner, weight FROM pets WHERE name = 'Luna';"
        ),
        "Task: How many of our dogs are flagged nervous?\nFound: species = 'dog', flags = 'nervous'": (
            "SELECT COUNT(*) FROM pets WHERE species = 'dog' AND flags = 'nervous';"
        ),
        "Task: Which of m.haas's pets are not insured?\nFound: owner = 'm.haas'": (
            "SELECT name FROM pets WHERE owner = 'm.haas' AND insured = false;"
        ),
        "Task: We have a cat that was found in a barn. What's her chip?\nFound: species = 'cat'": (
            "SELECT chip.code FROM pets WHERE species = 'cat' AND notes LIKE '%found in a barn%';"
        ),
        "Task: Which owner has the most rabbits, and how many? Just one name, please.\n"
        "Found: species = 'rabbit'": (
            "SELECT owner, COUNT(*) FROM pets WHERE species = 'rabbit' "
            "GROUP BY owner ORDER BY COUNT(*) DESC LIMIT 1;"
        ),
        "Task: Wie viele Tiere haben keinen Besitzer?": "SELECT COUNT(*) FROM pets WHERE owner IS NULL;",
        "Task: Of the pets whose chips start with K-, which is the heaviest?": (
            "SELECT name, weight FROM pets WHERE chip.code LIKE 'K-%' ORDER BY weight DESC LIMIT 1;"
        ),
        f"{_VISITS}Task: Why did Rex come in the last time that he turned up?\nFound: pet = 'Rex'": (
            "SELECT reason FROM visits WHERE pet = 'Rex' AND status = 'done' ORDER BY starts_at DESC LIMIT 1;"
        ),
        "Task: What did Luna's most recent visit cost?\nFound: pet = 'Luna'": (
            "SELECT fee FROM visits WHERE pet = 'Luna' ORDER BY starts_at DESC LIMIT 1;"
        ),
        "Task: Somebody has to call back about visit 77. Who is its vet?\nFound: number = 77": (
            "SELECT vet FROM visits WHERE number = 77;"
        ),
        "Task: What do the visits of 3 June 2024 come to altogether?\nDate: '2024-06-03'": (
            "SELECT SUM(fee) FROM visits WHERE starts_at = '2024-06-03';"
        ),
        "Task: Leaving out Rex, how many visits cost over 100, including missed ones?\n"
        "Found: pet = 'Rex', status = 'missed'": (
            "SELECT COUNT(*) FROM visits WHERE pet != 'Rex' AND fee > 100;"
        ),
        "Before: SELECT number, reason FROM visits WHERE vet = 'dr-ito';\nTask: only the missed ones\n"
        "Found: status = 'missed'": (
            "SELECT number, reason FROM visits WHERE vet = 'dr-ito' AND status = 'missed';"
        ),
    },
    {"Task: What is Luna's blood group?\nFound: name = 'Luna'": CANNOT},
)

CHANGE = Form(
    "Write one SQL statement that makes the change. Set only what the task asks for. In WHERE, use every "
    "condition that the task gives, and no other. A list column equals each value that it holds.",
    {
        f"{_PETS}Task: Luna now weighs 4.5 kilos.\nFound: name = 'Luna'\nUse UPDATE": (
            "UPDATE pets SET weight = 4.5 WHERE name = 'Luna';"
        ),
        "Task: Flag all of m.haas's dogs as senior.\n"
        "Found: owner = 'm.haas', species = 'dog', flags = 'senior'\nUse UPDATE": (
            "UPDATE pets SET flags = list_add(flags, 'senior') WHERE owner = 'm.haas' AND species = 'dog';"
        ),
        "Task: Rex non è più allergico, togli il contrassegno.\nFound: name = 'Rex'\nUse UPDATE": (
            "UPDATE pets SET flags = list_remove(flags, 'allergy') WHERE name = 'Rex';"
        ),
        "Task: t.berg has moved away. Hand their pets over to j.roy.\n"
        "Found: owner = 't.berg', owner = 'j.roy'\nUse UPDATE": (
            "UPDATE pets SET owner = 'j.roy' WHERE owner = 't.berg';"
        ),
        "Task: Get rid of the pets whose names start with test_.\nUse DELETE": (
            "DELETE FROM pets WHERE name LIKE 'test_%';"
        ),
        "Task: Register a rabbit called \"Mr Ears\" for j.roy.\nFound: species = 'rabbit', owner = 'j.roy'\n"
        "Use INSERT. It takes name (required), species (required), owner, weight, insured": (
            "INSERT INTO pets (name, species, owner) VALUES ('Mr Ears', 'rabbit', 'j.roy');"
        ),
        f"{_VISITS}Task: Move visit 31 to 2 July 2024, and leave the rest.\nDate: '2024-07-02'\n"
        "Found: number = 31\nUse UPDATE": ("UPDATE visits SET starts_at = '2024-07-02' WHERE number = 31;"),
        "Task: Delete Rex's missed visits, but keep those that are done.\n"
        "Found: pet = 'Rex', status = 'missed', status = 'done'\nUse DELETE": (
            "DELETE FROM visits WHERE pet = 'Rex' AND status = 'missed';"
        ),
        "Task: Bill the visit about the swallowed sock.\nUse CALL bill. It takes discount, by_post": (
            "CALL bill() ON visits WHERE reason LIKE '%swallowed sock%';"
        ),
        "Before: SELECT number FROM visits WHERE vet = 'dr-ito' AND status = 'booked';\n"
        "Task: now mark them as done\nFound: status = 'done'\nUse UPDATE": (
            "UPDATE visits SET status = 'done' WHERE vet = 'dr-ito' AND status = 'booked';"
        ),
    },
    {"Task: Pause Luna's insurance, but keep her file.\nFound: name = 'Luna'\nUse DELETE": CANNOT},
)
