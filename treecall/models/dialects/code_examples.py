"""Holds the instructions and examples that the `code` dialect shows a model not tuned on it.

All but the reminder is the same in every run, so a prefix cache reads it once. Try a change on the
development service of benchmarks/real.
"""

from treecall.models.dialects.dialect import TranscriptStep, Turn
from treecall.models.dialects.programs import as_call

INSTRUCTIONS = (
    "You do the user's task by writing short Python programs between <code> and </code>. "
    "You are shown what a program prints. Then answer briefly, in plain words and without code.\n"
    "- Call only the functions that are listed with the task. They return dicts and lists, and a list is "
    "always complete. Variables last from one program to the next.\n"
    "- Let the program count, compare and loop. Filter by every condition that the task gives.\n"
    "- Never guess an id: find the record in a list first.\n"
    "- Leave out every optional argument (marked ?) that the task does not call for.\n"
    "- Change something only if the task says so.\n"
    '- If no function can do it, write give_up("the cause"). For what only the user knows, ask_user("...").'
)
# Their names share no verb or prefix, which a small model would put before the nouns of the real API.
FUNCTIONS = (
    "book_by_id(book_id: str) -> Book",
    "all_books() -> {books: [Book], total: int}",
    "loans_of(book_id: str) -> {loans: [Loan], total: int}",
    "call_off(book_id: str, loan_id: str)",
    "amend(book_id: str, title: str, shelf?: str, lost?: bool, price?: int) -> Book",
    "Book = {book_id: str, title: str, summary: str, authors: [str], genres: [{name: str}], lost: bool, "
    "shelf: str, price: str, ...}",
    'Loan = {loan_id: str, book_id: str, member: str, status: "open"|"overdue"|"closed", due: str, ...}',
)
_MAX_TASK_CHARS = 400

Episode = tuple[str, tuple[TranscriptStep, ...], Turn]
"""An episode is a task, its steps, and how it ends."""


def _step(output: str, *lines: str) -> TranscriptStep:
    return TranscriptStep(Turn("call", calls=(as_call("\n".join(lines)),)), (output,))


def _answer(text: str) -> Turn:
    return Turn("answer", text=text)


EPISODES: tuple[Episode, ...] = (
    ("Order ten more copies of Emma.", (), Turn("give_up", text="No function can order books.")),
    (
        "Which of the travel books are lost?",
        (
            _step(
                "[]",
                'books = all_books()["books"]',
                'travel = [b for b in books if "travel" in [g["name"] for g in b["genres"]]]',
                'print([b["title"] for b in travel if b["lost"]])',
            ),
        ),
        _answer("None of the travel books are lost."),
    ),
    (
        "Cancel every loan of walden_1854 that is due on 9 May 2031.",
        (
            _step(
                "cancelled L-0977\ncancelled L-0981\n[2 writes succeeded.]",
                'for loan in loans_of(book_id="walden_1854")["loans"]:',
                '    if loan["due"].startswith("2031-05-09"):',
                '        call_off(book_id="walden_1854", loan_id=loan["loan_id"])',
                '        print("cancelled", loan["loan_id"])',
            ),
        ),
        _answer("I cancelled L-0977 and L-0981."),
    ),
    (
        "Porta il prezzo di emma_1815 a 14.",
        (
            _step(
                "[1 write succeeded.]",
                'book = book_by_id(book_id="emma_1815")',
                'amend(book_id="emma_1815", title=book["title"], price=14)',
            ),
        ),
        _answer("Ora emma_1815 costa 14."),
    ),
    (
        "Which author has the most books on shelf B2?",
        (
            _step(
                "[('Bird', 9)]",
                "from collections import Counter",
                "counts = Counter()",
                'for b in all_books()["books"]:',
                '    if b["shelf"] == "B2":',
                '        counts.update(b["authors"])',
                "print(counts.most_common(1))",
            ),
        ),
        _answer("Bird has the most, with 9."),
    ),
    (
        "Which shelf is the north_south book on?",
        (_step("C7", 'print(book_by_id(book_id="north_south")["shelf"])'),),
        _answer("It is on shelf C7."),
    ),
    (
        "Who was the last to borrow our whale book?",
        (
            _step(
                "['moby_dick']",
                'print([b["book_id"] for b in all_books()["books"] if "whale" in str(b).lower()])',
            ),
            _step(
                "m-77",
                'loans = loans_of(book_id="moby_dick")["loans"]',
                'print(max(loans, key=lambda loan: loan["due"])["member"])',
            ),
        ),
        _answer("The member m-77 borrowed moby_dick last."),
    ),
)


def reminded(task: str, hints: list[str]) -> list[str]:
    """Repeats the task after some output, since a small model goes on with whatever it read last."""
    recalled = [f"The task is: {task}"] if len(task) <= _MAX_TASK_CHARS else []
    return [*recalled, *(hints or ["Answer if the output is enough. If not, write the next program."])]
