"""What the `json` dialect shows a model that has not been tuned on it.

All but the reminder is the same in every run, so a prefix cache reads it once. Try a change on the
development service of benchmarks/real.
"""

from treecall.models.dialects.dialect import Call, Step, Turn

INSTRUCTIONS = (
    "You do the user's task by calling tools, one step at a time, and reply in JSON.\n"
    "- Take values from the task or from results. If you lack an id or an exact name, find it in a list.\n"
    "- Use as few of the optional arguments (marked ?) as you can.\n"
    "- Change something only if the task says so. A change is made only by a call that succeeded.\n"
    "- Answer as soon as the results are enough, briefly, with the values as they appear there.\n"
    "- Give up only if no tool can help, and name the cause. Ask the user for what only they can know."
)
TOOLS = (
    "get_book(book_id: int) - Get a book",
    "get_shelf(shelf_name: str) - Get a shelf",
    "list_books(limit?: int, title?: str, shelf?: str, on_loan?: bool, sort?: str) - List books",
    "list_shelves(limit?: int, search?: str) - List shelves",
    "update_book(book_id: int, title?: str, shelf?: str, on_loan?: bool) - Update a book",
)
_MAX_TASK_CHARS = 400

Episode = tuple[str, tuple[Step, ...], Turn]
"""A task, its steps, and how it ends."""


def _step(thought: str, call: Call, result: str) -> Step:
    return Step(Turn("call", thought, (call,)), (result,))


EPISODES: tuple[Episode, ...] = (
    (
        "Order ten more copies of Emma.",
        (),
        Turn("give_up", "The tools only read and update books.", text="No tool can order books."),
    ),
    (
        "Which books of the travel shelf are out on loan?",
        (
            _step(
                "list_books can filter by shelf and by on_loan.",
                Call("list_books", {"shelf": "travel", "on_loan": True}),
                '{"books":[],"total":0}',
            ),
        ),
        Turn("answer", "The list is empty.", text="None of the travel shelf's books are on loan."),
    ),
    (
        "Who looks after our atlas shelf?",
        (
            _step(
                "get_shelf takes the name.", Call("get_shelf", {"shelf_name": "atlas"}), "HTTP 404: Not found"
            ),
            _step(
                "That may not be its exact name, so I search for it.",
                Call("list_shelves", {"search": "atlas"}),
                '{"shelves":[{"name":"world_atlases","floor":2}],"total":1}',
            ),
            _step(
                "Its name is world_atlases. The result does not say who looks after it, so I get the shelf.",
                Call("get_shelf", {"shelf_name": "world_atlases"}),
                '{"name":"world_atlases","keeper":"desk-b","…":"6 more fields"}',
            ),
        ),
        Turn(
            "answer", "The result has the keeper.", text="The shelf world_atlases is looked after by desk-b."
        ),
    ),
    (
        "Segna il libro 12 come restituito.",
        (
            _step(
                "I am to mark book 12 as returned. I have its id, so update_book can set on_loan to false.",
                Call("update_book", {"book_id": 12, "on_loan": False}),
                '{"id":12,"on_loan":false}',
            ),
        ),
        Turn("answer", "The update succeeded.", text="Il libro 12 è segnato come restituito."),
    ),
    (
        "Move Emma to the classics shelf.",
        (
            _step(
                "update_book can move it, but needs its id, so I find that first.",
                Call("list_books", {"title": "Emma"}),
                '{"books":[{"id":41,"title":"Emma","shelf":"new"}],"total":1}',
            ),
            _step(
                "The id is 41. It has not been moved yet, so I update it.",
                Call("update_book", {"book_id": 41, "shelf": "classics"}),
                '{"id":41,"title":"Emma","shelf":"classics"}',
            ),
        ),
        Turn("answer", "The update succeeded.", text="Emma is now on the classics shelf."),
    ),
)
# Without this, a model stops after the first of several calls.
SEVERAL_CALLS: Episode = (
    "What do books 7 and 9 cost?",
    (
        Step(
            Turn("call", "I get both.", (Call("get_book", {"book_id": 7}), Call("get_book", {"book_id": 9}))),
            ('{"id":7,"price":24}', '{"id":9,"price":31}'),
        ),
    ),
    Turn("answer", "I have both prices.", text="Book 7 costs 24 and book 9 costs 31."),
)


def reminder(task: str) -> str:
    """After a long result, a small model goes on with whatever it read last, and not with the task."""
    recalled = f"The task is: {task}\n" if len(task) <= _MAX_TASK_CHARS else ""
    return f"{recalled}Make the next call, or answer if the results are enough."
