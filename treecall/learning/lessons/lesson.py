"""A lesson is a task with its right statement, and how a run of it has to end."""

from typing import Literal, Self

from pydantic import model_validator

from treecall.config import Section
from treecall.errors import InvalidCall
from treecall.runtime.guide.grammars import CANNOT
from treecall.runtime.guide.options import opening_of
from treecall.runtime.guide.simple import opening_in

Ending = Literal["result", "none", "missing", "asks", "cannot"]
"""`none` is a true "none", `missing` says that a named record is not there, and `asks` asks which one."""


class Lesson(Section):
    task: str
    sql: str
    """The statement is in the model's own terms, or is `CANNOT`."""
    choice: str = ""
    """With `CANNOT`, this is the tempting table or change that does not do the task, such as
    `DELETE FROM pets`."""
    ends: Ending = "result"
    follows: bool = False
    """This lesson follows up the lesson before it."""
    kind: str = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.sql == CANNOT) != bool(self.choice):
            raise ValueError(f"`choice` goes with `sql: {CANNOT}`, and only with that")
        try:
            self.chosen  # noqa: B018
        except InvalidCall as error:
            raise ValueError(str(error)) from None
        return self

    @property
    def reply(self) -> str:
        return CANNOT if self.choice else self.sql.strip().removesuffix(";") + ";"

    @property
    def chosen(self) -> str:
        """Gives the reply to the question of which table, and which verb, the task needs."""
        return self.choice or opening_of(*opening_in(self.sql))

    @property
    def is_change(self) -> bool:
        return " " in self.chosen

    @property
    def ending(self) -> Ending:
        return "cannot" if self.choice else self.ends
