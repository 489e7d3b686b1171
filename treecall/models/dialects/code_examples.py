"""What the `code` dialect shows a model that has not been tuned on it.

All but the reminder is the same in every run, so a prefix cache reads it once. Try a change on the
development service of benchmarks/real.
"""

from treecall.models.dialects.dialect import Step, Turn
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
FUNCTIONS = (
    "get_book(book_id: str) -> Book",
    "get_books(lost?: bool) -> {books: [Book], total: int}",
    "get_loans(book_id: str) -> {loans: [Loan], total: int}",
    "cancel_loan(book_id: str, loan_id: str)",
    "update_book(book_id: str, title: str, shelf?: str, lost?: bool, price?: int) -> Book",
    "Book = {book_id: str, title: str, summary: str, authors: [str], genres: [{name: str}], shelf: str, "
    "price: str, ...}",
    'Loan = {loan_id: str, book_id: str, member: str, status: "open"|"overdue"|"closed", due: str, ...}',
)
_MAX_TASK_CHARS = 400

Episode = tuple[str, tuple[Step, ...], Turn]
"""A task, its steps, and how it ends."""


def _step(output: str, *lines: str) -> Step:
    return Step(Turn("call", calls=(as_call("\n".join(lines)),)), (output,))


def _answer(text: str) -> Turn:
    return Turn("answer", text=text)


EPISODES: tuple[Episode, ...] = (
    ("Order ten more copies of Emma.", (), Turn("give_up", text="No function can order books.")),
    (
        "Which of the books by Defoe are lost?",
        (
            _step(
                "[]",
                'books = get_books(lost=True)["books"]',
                'print([b["title"] for b in books if "Defoe" in b["authors"]])',
            ),
        ),
        _answer("None of the books by Defoe are lost."),
    ),
    (
        "Which author has the most travel books?",
        (
            _step(
                "[('Bird', 9)]",
                "from collections import Counter",
                'books = [b for b in get_books()["books"] if "travel" in [g["name"] for g in b["genres"]]]',
                'print(Counter(a for b in books for a in b["authors"]).most_common(1))',
            ),
        ),
        _answer("Bird has the most, with 9."),
    ),
    (
        "There is a book about a captain who hunts a whale. Who was the last to borrow it?",
        (
            _step(
                "['moby_dick']",
                'print([b["book_id"] for b in get_books()["books"] if "whale" in str(b).lower()])',
            ),
            _step(
                "{'loan_id': 'L-0412', 'member': 'm-77', 'status': 'closed', 'due': '2031-05-09T12:00:00Z'}",
                'loans = get_loans(book_id="moby_dick")["loans"]',
                'print(max(loans, key=lambda l: l["due"]))',
            ),
        ),
        _answer("The member m-77 borrowed moby_dick last."),
    ),
    (
        "Who wrote our garden book?",
        (
            _step(
                "Error at line 1: RuntimeError: get_book: HTTP 404\n\n"
                "If an id was a guess, look it up: book_id with get_books.",
                'print(get_book(book_id="garden")["authors"])',
            ),
            _step(
                "['secret_garden_1911']",
                'print([b["book_id"] for b in get_books()["books"] if "garden" in str(b).lower()])',
            ),
            _step("['Burnett']", 'print(get_book(book_id="secret_garden_1911")["authors"])'),
        ),
        _answer("Burnett wrote secret_garden_1911."),
    ),
    (
        "Cancel every loan of walden_1854 that is due on 9 May 2031.",
        (
            _step(
                "cancelled L-0977\ncancelled L-0981\n[2 writes succeeded.]",
                'for l in get_loans(book_id="walden_1854")["loans"]:',
                '    if l["due"].startswith("2031-05-09"):',
                '        cancel_loan(book_id="walden_1854", loan_id=l["loan_id"])',
                '        print("cancelled", l["loan_id"])',
            ),
        ),
        _answer("I cancelled L-0977 and L-0981."),
    ),
    (
        "Porta il prezzo di emma_1815 a 14.",
        (
            _step(
                "14\n[1 write succeeded.]",
                'b = get_book(book_id="emma_1815")',
                'print(update_book(book_id="emma_1815", title=b["title"], price=14)["price"])',
            ),
        ),
        _answer("Ora emma_1815 costa 14."),
    ),
    (
        "Which shelf is the north_south book on?",
        (_step("C7", 'print(get_book(book_id="north_south")["shelf"])'),),
        _answer("It is on shelf C7."),
    ),
)


def reminded(task: str, hints: list[str]) -> list[str]:
    """After some output, a small model goes on with whatever it read last, and not with the task."""
    recalled = [f"The task is: {task}"] if len(task) <= _MAX_TASK_CHARS else []
    if hints:
        return [*recalled, *hints, "Reply with the next program in <code>, or else with the answer."]
    return [*recalled, "Answer if the output is enough. If not, write the next program."]
