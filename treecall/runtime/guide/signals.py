"""Defines the exceptions for the ways in which a model's statement can turn out not to be the answer."""

MOST_TO_CHOOSE_FROM = 8
"""A user is not asked to choose among more records than this."""


class DeadEnd(Exception):
    """The statement cannot be right."""

    def __init__(self, reason: str = "", column: str = "") -> None:
        """Notes the reason. With a `column` to blame, the model may try again without that column."""
        super().__init__(reason)
        self.column = column


class Missing(DeadEnd):
    """The task names something that is not there. Its message is a whole answer."""


class Impossible(DeadEnd):
    """The API cannot do what the task asks. Its message is a whole answer."""


class Several(Exception):
    """More than one record fits what the task says. Its message is a question for the user."""
