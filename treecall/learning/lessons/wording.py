"""Has a model put a statement into the words of somebody who wants its result."""

from random import Random

from treecall.learning.lessons.lesson import Lesson
from treecall.learning.lessons.sampling import Drawn
from treecall.learning.synthesis.teacher import Job, Teacher
from treecall.tools.schema.json_schema import closed

_STYLES = ("plain", "terse", "polite")
_HEAT = 0.5

_WORDING = Job(
    "wording tasks",
    "Write what a colleague would type into a chat to have this done, in the given style. Use everyday words "
    "for tables and columns. Keep every name and value as it is, and add no condition.",
    (
        ("SELECT owner FROM pets WHERE name = 'Luna';\nplain", {"task": "Who does Luna belong to?"}),
        (
            "SELECT COUNT(*) FROM visits WHERE pet = 'Rex' AND status = 'missed';\npolite",
            {"task": "Could you tell me how many visits Rex has missed?"},
        ),
        (
            "UPDATE reminders SET is_active = false WHERE name = 'Flea drops';\nplain",
            {"task": "Switch off the Flea drops reminder."},
        ),
        (
            "SELECT name FROM drugs WHERE supplier = 'Medivet' ORDER BY unit_price DESC LIMIT 1;\nterse",
            {"task": "most expensive drug from Medivet"},
        ),
    ),
    max_tokens=96,
)


async def worded(drawn: Drawn, teacher: Teacher, seed: int) -> Lesson:
    """Has the teacher write the task for a drawn statement. Raises `Discarded`."""
    style = Random(f"{seed} {drawn.sql}").choice(_STYLES)
    schema = closed(task={"type": "string", "minLength": 8})
    reply = await teacher.ask(_WORDING, f"{drawn.sql}\n{style}", schema, seed, _HEAT)
    return Lesson(task=" ".join(reply["task"].split()), sql=drawn.sql, kind=drawn.kind)
