"""A code forge in the styles that real APIs have, for statements to read and to change."""

import asyncio
import socket
from contextlib import asynccontextmanager
from typing import Any, Literal

import uvicorn
from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel


class User(BaseModel):
    id: int
    login: str
    email: str


class Label(BaseModel):
    id: int
    name: str


class Milestone(BaseModel):
    id: int
    title: str


class Repo(BaseModel):
    id: int
    owner: User
    name: str
    full_name: str


class Repos(BaseModel):
    ok: bool
    data: list[Repo]


class Issue(BaseModel):
    id: int
    number: int
    title: str
    state: Literal["open", "closed"]
    comments: int
    is_locked: bool
    assignee: User | None
    milestone: Milestone | None
    labels: list[Label]


class IssueEdit(BaseModel):
    title: str | None = None
    state: Literal["open", "closed"] | None = None
    assignee: str | None = None
    milestone: int | None = None


class NewIssue(IssueEdit):
    title: str
    labels: list[int] = []


class Revision(BaseModel):
    words: int
    note: str


class Listed(BaseModel):
    id: int
    slug: str
    name: dict[str, str]
    author_id: int
    tags: list[str]
    revisions: list[Revision]


class Article(Listed):
    body: str
    token: str | None = None


class ArticleEdit(BaseModel):
    name: dict[str, str]
    author_id: int
    tags: list[str] = []
    body: str = ""
    token: str | None = None


class Sensor(BaseModel):
    id: int
    name: str


class Reading(BaseModel):
    id: int
    sensor_id: int
    celsius: float


class Readings(BaseModel):
    total: int
    items: list[Reading]


class Forge:
    """`requests` has each method with its path and query. `faults` answers a path with a status."""

    def __init__(self):
        names = ["ada", "bo", "cy", "acme"]
        self.users = [{"id": at, "login": one, "email": f"{one}@x.test"} for at, one in enumerate(names, 1)]
        self.labels = [{"id": 11, "name": "bug"}, {"id": 12, "name": "docs"}, {"id": 13, "name": "easy"}]
        self.milestones = [{"id": 21, "title": "v1"}, {"id": 22, "title": "v2"}, {"id": 23, "title": "21"}]
        self.repos = [
            {"id": at, "owner": owner, "name": name, "full_name": f"{owner['login']}/{name}"}
            for at, (owner, name) in enumerate(
                [(self.users[3], "billing"), (self.users[3], "docs"), (self.users[0], "docs")], 1
            )
        ]
        self.issues = {repo["full_name"]: [] for repo in self.repos}
        for at in range(30):  # In the first repository, an issue's id is some other issue's number.
            issues = self.issues[self.repos[at % 3 if at > 14 else 0]["full_name"]]
            issues.append(self._issue(at, len(issues) + 1))
        self.starred = ["acme/docs"]
        self.articles = [
            {
                "id": at,
                "slug": slug,
                "name": {"de": german, "en": english},
                "author_id": at,
                "tags": ["food", slug],
                "revisions": [{"words": 10 * at + step, "note": f"draft {step}"} for step in range(at)],
                "body": f"All about {slug}.",
                "token": None,
            }
            for at, (slug, english, german) in enumerate([("tea", "Tea", "Tee"), ("rye", "Rye", "Roggen")], 1)
        ]
        self.sensors = [{"id": 1, "name": "attic"}, {"id": 2, "name": "cellar"}]
        self.readings = [{"id": at, "sensor_id": 1 + at % 2, "celsius": at / 2} for at in range(1, 501)]
        self.gadgets = [{"id": 7, "no": 1, "colour": "red"}, {"id": 8, "no": 2, "colour": "=1+1"}]
        self.jobs = [{"id": 1}, {"id": 2}]
        self.requests, self.faults = [], {}
        self.app = FastAPI()
        self.app.middleware("http")(self._note)
        for add in (self._add_repos, self._add_issues, self._add_articles, self._add_others):
            add(self.app)

    @property
    def writes(self):
        return [one for one in self.requests if not one.startswith("GET")]

    def issue(self, number, repo="acme/billing"):
        return _one(self.issues.get(repo, ()), number=number)

    def _issue(self, at, number):
        return {
            "id": at + 2,
            "number": number,
            "title": f"{'Refund' if at % 5 == 0 else 'Task'} {at}",
            "state": "closed" if at % 4 == 3 else "open",
            "comments": at % 7,
            "is_locked": at % 10 == 9,
            "assignee": self.users[at % 4] if at % 4 < 3 else None,
            "milestone": self.milestones[at % 3] if at % 2 else None,
            "labels": [one for step, one in enumerate(self.labels, 2) if at % step == 0],
        }

    async def _note(self, request: Request, call_next):
        if request.url.path != "/openapi.json":
            self.requests.append(f"{request.method} {request.url.path}?{request.url.query}".rstrip("?"))
        if status := self.faults.get(f"{request.method} {request.url.path}"):
            return JSONResponse({"message": "No."}, status)
        return await call_next(request)

    def _add_repos(self, app):
        @app.get("/repos/search")
        def search_repos() -> Repos:
            return {"ok": True, "data": self.repos}

        @app.get("/repos/{owner}/{repo}")
        def get_repo(owner: str, repo: str) -> Repo:
            return _one(self.repos, full_name=f"{owner}/{repo}")

        @app.delete("/repos/{owner}/{repo}")
        def delete_repo(owner: str, repo: str):
            self.repos.remove(get_repo(owner, repo))

        @app.get("/repos/{owner}/{repo}/labels")
        def list_labels(owner: str, repo: str) -> list[Label]:
            return self.labels

        @app.get("/repos/{owner}/{repo}/milestones")
        def list_milestones(owner: str, repo: str) -> list[Milestone]:
            return self.milestones

        @app.get("/users")
        def list_users() -> list[User]:
            return self.users

        @app.get("/users/{username}")
        def get_user(username: str) -> User:
            return _one(self.users, login=username)

        @app.get("/me")
        def get_me() -> User:
            return self.users[0]

        @app.get("/me/starred")
        def list_starred() -> list[Repo]:
            return [one for one in self.repos if one["full_name"] in self.starred]

        @app.put("/me/starred/{owner}/{repo}", status_code=204)
        def star(owner: str, repo: str) -> None:
            self.starred.append(f"{owner}/{repo}")

        @app.delete("/me/starred/{owner}/{repo}", status_code=204)
        def unstar(owner: str, repo: str) -> None:
            self.starred.remove(f"{owner}/{repo}")

    def _add_issues(self, app):
        issues, issue = "/repos/{owner}/{repo}/issues", "/repos/{owner}/{repo}/issues/{index}"

        def of(owner, repo):
            return self.issues[_one(self.repos, full_name=f"{owner}/{repo}")["full_name"]]

        def edited(found, edit):
            for name, value in edit.model_dump(exclude_unset=True).items():
                if name == "assignee":
                    value = value and _one(self.users, login=value)
                elif name == "milestone":
                    value = value and _one(self.milestones, id=value)
                elif name == "labels":
                    value = [_one(self.labels, id=one) for one in value]
                found[name] = value
            return found

        @app.get(issues)
        def list_issues(
            owner: str,
            repo: str,
            response: Response,
            state: Literal["open", "closed", "all"] = "open",
            title: str | None = None,
            page: int = 1,
            limit: int = 10,
        ) -> list[Issue]:
            """Its `title` is a trap: it looks for words in the labels."""
            found = [one for one in of(owner, repo) if state in ("all", one["state"])]
            found = [one for one in found if title is None or title in str(one["labels"])]
            response.headers["X-Total-Count"] = str(len(found))
            return found[(page - 1) * min(limit, 10) :][: min(limit, 10)]

        @app.post(issues, status_code=201)
        def create_issue(owner: str, repo: str, new: NewIssue) -> Issue:
            made = self._issue(100 + len(of(owner, repo)), len(of(owner, repo)) + 1)
            of(owner, repo).append(made := made | {"assignee": None, "milestone": None, "labels": []})
            return edited(made, new)

        @app.get(issue)
        def get_issue(owner: str, repo: str, index: int) -> Issue:
            return _one(of(owner, repo), number=index)

        @app.patch(issue)
        def edit_issue(owner: str, repo: str, index: int, edit: IssueEdit) -> Issue:
            return edited(get_issue(owner, repo, index), edit)

        @app.delete(issue, status_code=204)
        def delete_issue(owner: str, repo: str, index: int) -> None:
            of(owner, repo).remove(get_issue(owner, repo, index))

        @app.post(issue + "/lock")
        def lock(owner: str, repo: str, index: int, reason: str = Body(""), dry_run: bool = Body(True)):
            get_issue(owner, repo, index)["is_locked"] |= not dry_run

        @app.get(issue + "/labels")
        def labels_of(owner: str, repo: str, index: int) -> list[Label]:
            return get_issue(owner, repo, index)["labels"]

        @app.post(issue + "/labels")
        def add_labels(owner: str, repo: str, index: int, labels: list[int] = Body(embed=True)):  # noqa: B008
            labels_of(owner, repo, index).extend(_one(self.labels, id=one) for one in labels)

        @app.delete(issue + "/labels/{id}", status_code=204)
        def remove_label(owner: str, repo: str, index: int, id: int) -> None:
            labels_of(owner, repo, index).remove(_one(self.labels, id=id))

    def _add_articles(self, app):
        @app.get("/articles")
        def list_articles() -> list[Listed]:
            return self.articles

        @app.get("/articles/{slug}.json")
        def get_article(slug: str) -> Article:
            return _one(self.articles, slug=slug)

        @app.put("/articles/{slug}.json")
        def replace_article(slug: str, edit: ArticleEdit) -> Article:
            get_article(slug).update(edit.model_dump())
            return get_article(slug)

    def _add_others(self, app):
        @app.get("/sensors")
        def list_sensors(near: str = "") -> list[Sensor]:
            return self.sensors[:1] if near else self.sensors

        @app.get("/readings")
        def list_readings(sensor_id: int, offset: int = 0, limit: int = 20) -> Readings:
            found = [one for one in self.readings if one["sensor_id"] == sensor_id]
            return {"total": len(found), "items": found[offset:][: min(limit, 50)]}

        @app.get("/gadgets")
        def list_gadgets():
            return {"gadgets": self.gadgets}

        @app.get("/gadgets/{id}")
        def get_gadget(id: int):
            """Its document is misleading: the path takes the `no`."""
            return {"gadget": _one(self.gadgets, no=id)}

        @app.patch("/gadgets/{id}")
        def edit_gadget(id: int, fields: dict[str, Any]):
            _one(self.gadgets, no=id).update(fields)

        @app.post("/orders/search")
        def search_orders() -> list[Sensor]:
            return [{"id": 1, "name": "first"}]

        @app.post("/jobs/next")
        def take_jobs() -> list[dict[str, int]]:
            return [self.jobs.pop()]


def _one(records, **fields):
    for record in records:
        if all(record[name] == value for name, value in fields.items()):
            return record
    raise HTTPException(404)


@asynccontextmanager
async def serving_app(app):
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            await serving
