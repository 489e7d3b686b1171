"""Random programs of creates, edits, renames and deletes, each of which an undo has to take back."""

import random

from tests.support.desk import program


def random_program(rng, api, serial):
    shelves = {name: list(books) for name, books in api.books.items()}
    notes, lines = list(api.notes), []
    for step in range(rng.randint(1, 7)):
        shelf, word = rng.choice(list(shelves)), f"w{serial}x{step}"
        books, kind = shelves[shelf], rng.randrange(8)
        if kind == 0:
            lines.append(f"add_shelf(name='{word}')")
            shelves[word] = []
        elif kind == 1:
            lines.append(f"sql(\"UPDATE shelves SET name = '{word}' WHERE name = '{shelf}'\")")
            shelves[word] = shelves.pop(shelf)
        elif kind == 2:
            lines.append(f"add_book(shelf='{shelf}', title='{word}', pages={step})")
        elif kind == 3 and books:
            lines.append(f"edit_book(shelf='{shelf}', id={rng.choice(books)}, pages={rng.randrange(3)})")
        elif kind == 4 and books:
            lines.append(f"delete_book(shelf='{shelf}', id={books.pop(rng.randrange(len(books)))})")
        elif kind == 5 and notes:
            lines.append(f"delete_note(key='{notes.pop()}')")
        else:
            notes = sorted({*notes, key := rng.choice(["door", "desk"])})
            lines.append(f"put_note(key='{key}', text='{word}')")
    return "\n".join(lines)


def without_ids(state):
    books = {
        shelf: sorted((one["title"], one["pages"]) for one in own.values())
        for shelf, own in state["books"].items()
    }
    return state | {"books": books}


async def test_an_undo_brings_back_the_starting_state(at_library):
    rng = random.Random(7)
    at_library.api.books["fiction"][3]["is_lent"] = False
    start = without_ids(at_library.state())
    for serial in range(15):
        code = random_program(rng, at_library.api, serial)
        undo = await at_library.undo(await at_library.calls(program(code)))
        assert (undo.status, without_ids(at_library.state())) == ("completed", start), (
            f"{code}\n{undo.answer}"
        )
