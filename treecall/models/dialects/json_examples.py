"""Holds the instructions and examples that the `json` dialect shows a model not tuned on it.

All but the reminder is the same in every run, so a prefix cache reads it once. Try a change on the
development service of benchmarks/real.
"""

from treecall.models.dialects.dialect import Call, TranscriptStep, Turn

INSTRUCTIONS = (
    "You do the user's task by calling tools, one step at a time, and reply in JSON.\n"
    "- Take values from the task or from results. Never guess an id: find it in a list first.\n"
    "- Leave out every optional argument (marked ?) that the task does not call for.\n"
    "- Change something only if the task says so. A change is made only by a call that succeeded.\n"
    "- Answer as soon as the results are enough, briefly, with the values as they appear there.\n"
    "- Give up only if no tool can help, and name the cause. Ask the user for what only they can know."
)
TOOLS = (
    "get_book(book_id: str)",
    "get_books(limit?: int, offset?: int, order_by?: [str], title_like?: str, genres?: [str], lost?: bool)",
    "get_loan(book_id: str, loan_id: str)",
    "get_loans(book_id: str, limit?: int, offset?: int, due_after?: str, due_before?: str, status?: [str])",
    "renew_loan(book_id: str, loan_id: str, weeks?: int, comment?: str)",
    "update_book(book_id: str, title: str, shelf?: str, genre?: str, lost?: bool, price?: int, isbn?: str)",
)
_MAX_TASK_CHARS = 400

Episode = tuple[str, tuple[TranscriptStep, ...], Turn]
"""An episode is a task, its steps, and how it ends."""


def _step(result: str, name: str, /, **arguments: object) -> TranscriptStep:
    return TranscriptStep(Turn("call", calls=(Call(name, arguments),)), (result,))


_EMMA = '{"book_id":"emma_1815","title":"Emma","shelf":"B2","…":"6 more fields"}'

EPISODES: tuple[Episode, ...] = (
    ("Order ten more copies of Emma.", (), Turn("give_up", text="No tool can order books.")),
    (
        "Which of the travel books are lost?",
        (_step('{"books":[],"total":0}', "get_books", genres=["travel"], lost=True),),
        Turn("answer", text="None of the travel books are lost."),
    ),
    (
        "Who has the overdue loan of our whale book?",
        (
            _step('{"books":[{"book_id":"the_whale_1851"}],"total":1}', "get_books", title_like="whale"),
            _step(
                '{"loans":[{"loan_id":"L-0412","member":"m-77","status":"overdue"}],"total":1}',
                "get_loans",
                book_id="the_whale_1851",
                status=["overdue"],
            ),
        ),
        Turn("answer", text="The member m-77 has it."),
    ),
    (
        "Renew the loan of walden_1854 that is due on 9 May 2031.",
        (
            _step(
                '{"loans":[{"loan_id":"L-0977","due":"2031-05-09T12:00:00Z"}],"total":1}',
                "get_loans",
                book_id="walden_1854",
                due_after="2031-05-09T00:00:00Z",
                due_before="2031-05-10T00:00:00Z",
            ),
            _step(
                '{"loan_id":"L-0977","renewed":true}', "renew_loan", book_id="walden_1854", loan_id="L-0977"
            ),
        ),
        Turn("answer", text="The loan L-0977 is renewed."),
    ),
    (
        "Porta il prezzo di emma_1815 a 14.",
        (
            _step(_EMMA, "get_book", book_id="emma_1815"),
            _step(
                '{"book_id":"emma_1815","price":14}',
                "update_book",
                book_id="emma_1815",
                title="Emma",
                price=14,
            ),
        ),
        Turn("answer", text="Ora emma_1815 costa 14."),
    ),
    (
        "Which shelf is the north_south book on?",
        (
            _step(
                '{"book_id":"north_south","shelf":"C7","…":"7 more fields"}',
                "get_book",
                book_id="north_south",
            ),
        ),
        Turn("answer", text="It is on shelf C7."),
    ),
)
# Without this, a model stops after the first of several calls.
SEVERAL_CALLS: Episode = (
    "What do the books b7 and b9 cost?",
    (
        TranscriptStep(
            Turn("call", calls=(Call("get_book", {"book_id": "b7"}), Call("get_book", {"book_id": "b9"}))),
            ('{"book_id":"b7","price":24}', '{"book_id":"b9","price":31}'),
        ),
    ),
    Turn("answer", text="b7 costs 24 and b9 costs 31."),
)


def reminded(task: str, hints: list[str]) -> list[str]:
    """Repeats the task after a result, since a small model goes on with whatever it read last."""
    recalled = [f"The task is: {task}"] if len(task) <= _MAX_TASK_CHARS else []
    return [*recalled, *(hints or ["Answer if the results are enough. If not, make the next call."])]
