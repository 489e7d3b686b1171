"""A library whose records can all be created and deleted: by a name, by a number, and under another."""

from itertools import count

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel


class Shelf(BaseModel):
    name: str
    room: str = ""


class ShelfEdit(BaseModel):
    name: str | None = None
    room: str | None = None


class NewBook(BaseModel):
    title: str
    pages: int = 0


class Book(NewBook):
    id: int
    is_lent: bool = False


class BookEdit(BaseModel):
    title: str | None = None
    pages: int | None = None
    is_lent: bool | None = None


class Note(BaseModel):
    text: str
    colour: str = "white"


class Library:
    """`faults` answers a request with a status, and `late_faults` does so after carrying it out."""

    def __init__(self):
        self.shelves = {"fiction": {"name": "fiction", "room": "east"}, "maps": {"name": "maps", "room": ""}}
        titles = enumerate(["Emma", "Ulysses", "Beloved"], 1)
        books = {
            at: {"id": at, "title": title, "pages": 100 * at, "is_lent": at == 3} for at, title in titles
        }
        self.books = {"fiction": books, "maps": {}}
        self.notes = {"door": {"text": "Shut it.", "colour": "red"}}
        self.requests, self.faults, self.late_faults = [], {}, {}
        self._ids = count(10)
        self.app = FastAPI()
        self.app.middleware("http")(self._note)
        for add in (self._add_shelves, self._add_books, self._add_notes):
            add(self.app)

    @property
    def writes(self):
        return [one for one in self.requests if not one.startswith("GET")]

    async def _note(self, request: Request, call_next):
        line = f"{request.method} {request.url.path}"
        if request.url.path != "/openapi.json":
            self.requests.append(line)
        if status := self.faults.get(line):
            return JSONResponse({"message": "No."}, status)
        reply = await call_next(request)
        return JSONResponse({"message": "No."}, status) if (status := self.late_faults.get(line)) else reply

    def _add_shelves(self, app):
        @app.get("/shelves")
        def list_shelves() -> list[Shelf]:
            return list(self.shelves.values())

        @app.post("/shelves", status_code=201, operation_id="add_shelf")
        def add_shelf(shelf: Shelf) -> Shelf:
            if shelf.name in self.shelves:
                raise HTTPException(409)
            self.shelves[shelf.name], self.books[shelf.name] = shelf.model_dump(), {}
            return shelf

        @app.get("/shelves/{name}")
        def get_shelf(name: str) -> Shelf:
            return _at(self.shelves, name)

        @app.patch("/shelves/{name}", operation_id="edit_shelf")
        def edit_shelf(name: str, edit: ShelfEdit) -> Shelf:
            shelf = get_shelf(name) | edit.model_dump(exclude_unset=True)
            del self.shelves[name]
            self.shelves[shelf["name"]], self.books[shelf["name"]] = shelf, self.books.pop(name)
            return shelf

        @app.delete("/shelves/{name}", status_code=204, operation_id="delete_shelf")
        def delete_shelf(name: str) -> None:
            get_shelf(name)
            del self.shelves[name], self.books[name]

    def _add_books(self, app):
        books, book = "/shelves/{shelf}/books", "/shelves/{shelf}/books/{id}"

        @app.get(books)
        def list_books(shelf: str) -> list[Book]:
            return list(_at(self.books, shelf).values())

        @app.post(books, status_code=201, operation_id="add_book")
        def add_book(shelf: str, new: NewBook):
            """Its reply has no body, and only says where the book is."""
            number = next(self._ids)
            _at(self.books, shelf)[number] = {"id": number, **new.model_dump(), "is_lent": False}
            return Response(status_code=201, headers={"Location": f"/shelves/{shelf}/books/{number}"})

        @app.get(book)
        def get_book(shelf: str, id: int) -> Book:
            return _at(_at(self.books, shelf), id)

        @app.patch(book, status_code=204, operation_id="edit_book")
        def edit_book(shelf: str, id: int, edit: BookEdit) -> None:
            get_book(shelf, id).update(edit.model_dump(exclude_unset=True))

        @app.delete(book, status_code=204, operation_id="delete_book")
        def delete_book(shelf: str, id: int) -> None:
            get_book(shelf, id)
            del self.books[shelf][id]

    def _add_notes(self, app):
        @app.get("/notes/{key}")
        def get_note(key: str) -> Note:
            return _at(self.notes, key)

        @app.put("/notes/{key}", status_code=204, operation_id="put_note")
        def put_note(key: str, note: Note) -> None:
            self.notes[key] = note.model_dump()

        @app.delete("/notes/{key}", status_code=204, operation_id="delete_note")
        def delete_note(key: str) -> None:
            get_note(key)
            del self.notes[key]


def _at(records, key):
    if key not in records:
        raise HTTPException(404)
    return records[key]
