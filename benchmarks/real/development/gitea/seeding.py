"""This module fills a new Gitea through its API, and then fixes the times that it took from the clock."""

import base64
import sqlite3
from datetime import UTC, datetime
from typing import Any

import httpx

from benchmarks.real.development.gitea import contents
from benchmarks.real.development.gitea.contents import ME

PASSWORD = "benchmark-only"

_START = datetime(2025, 1, 6, 9, tzinfo=UTC)
_HOUR = 3600
_UNITS = ("repo.code", "repo.issues", "repo.pulls", "repo.releases", "repo.wiki")


class Seeder:
    """A seeder sends the calls that create the contents, each as the user who is to be its author."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._ids: dict[tuple[str, str], int] = {}
        """A repository's name and the name of one of its labels or milestones map to the latter's id."""

    def seed(self) -> None:
        """Create everything in a server that has only its administrator."""
        self._add_accounts()
        for name, repository in contents.REPOSITORIES.items():
            self._add_repository(name, repository)
        self._add_access()
        for issue in contents.issues():
            self._add_issue(issue)
        for pull in contents.PULL_REQUESTS:
            self._add_pull_request(*pull)
        self._add_the_rest()

    def _send(self, method: str, path: str, by: str = ME, /, **body: Any) -> Any:
        reply = self._client.request(method, path, json=body, headers={"Sudo": by})
        if not reply.is_success:
            raise RuntimeError(f"{method} {path}: {reply.status_code} {reply.text[:500]}")
        return reply.json() if reply.content else None

    def _add_accounts(self) -> None:
        for handle, (name, location) in contents.USERS.items():
            if handle != ME:
                account = {"username": handle, "email": f"{handle}@example.com", "password": PASSWORD}
                self._send("POST", "admin/users", **account, must_change_password=False)
            # Every edit by an administrator has to set the login name, which must not count as a change.
            self._send("PATCH", f"admin/users/{handle}", login_name=handle, full_name=name, location=location)
        for handle, (name, text, website) in contents.ORGANIZATIONS.items():
            self._send("POST", "orgs", username=handle, full_name=name, description=text, website=website)

    def _add_repository(self, name: str, repository: contents.Repository) -> None:
        owner, short = name.split("/")
        path = "user/repos" if owner == ME else f"orgs/{owner}/repos"
        self._send("POST", path, name=short, description=repository.description, private=repository.private)
        self._commit(name, "README.md", f"# {short}\n\n{repository.description}.\n", "Add a README", ME)
        self._send("PUT", f"repos/{name}/topics", topics=repository.topics.split())
        for label, (color, text, _) in contents.LABELS.items():
            made = self._send("POST", f"repos/{name}/labels", name=label, color=color, description=text)
            self._ids[name, label] = made["id"]
        for position, (title, due, text) in enumerate(contents.MILESTONES.get(name, ())):
            fields = {"title": title, "description": text, "due_on": f"{due}T23:59:59Z"}
            made = self._send(
                "POST", f"repos/{name}/milestones", **fields, state="open" if position else "closed"
            )
            self._ids[name, title] = made["id"]

    def _commit(self, repository: str, file: str, text: str, message: str, by: str, **more: str) -> None:
        """Add a file with a fixed date, so that the commit's id is always the same."""
        dates = dict.fromkeys(("author", "committer"), _START.isoformat())
        content = base64.b64encode(text.encode()).decode()
        path = f"repos/{repository}/contents/{file}"
        self._send("POST", path, by, content=content, message=message, dates=dates, **more)

    def _add_access(self) -> None:
        for team, (permission, members, repositories) in contents.TEAMS.items():
            owner, name = team.split("/")
            units = dict.fromkeys(_UNITS, permission)
            made = self._send(
                "POST", f"orgs/{owner}/teams", name=name, permission=permission, units_map=units
            )
            for member in members.split():
                self._send("PUT", f"teams/{made['id']}/members/{member}")
            for repository in repositories.split():
                self._send("PUT", f"teams/{made['id']}/repos/{owner}/{repository}")
        for repository, collaborators in contents.COLLABORATORS.items():
            for handle, permission in collaborators.items():
                self._send("PUT", f"repos/{repository}/collaborators/{handle}", permission=permission)

    def _add_issue(self, issue: contents.Issue) -> None:
        issues = f"repos/{issue.repository}/issues"
        self._send("POST", issues, issue.author, title=issue.title, body=issue.body)
        path = f"{issues}/{issue.number}"
        for author, text in issue.comments:
            self._send("POST", f"{path}/comments", author, body=text)
        # The administrator does the rest, as an author who can only read may not.
        if issue.labels:
            labels = [self._ids[issue.repository, label] for label in issue.labels]
            self._send("POST", f"{path}/labels", labels=labels)
        milestone = self._ids[issue.repository, issue.milestone] if issue.milestone else 0
        state = "closed" if issue.closed else "open"
        self._send("PATCH", path, assignees=issue.assignees, milestone=milestone, state=state)

    def _add_pull_request(
        self, repository: str, branch: str, title: str, author: str, reviewer: str | None, state: str
    ) -> None:
        self._commit(repository, f"changes/{branch}.md", f"{title}.\n", title, author, new_branch=branch)
        pulls = f"repos/{repository}/pulls"
        path = f"{pulls}/{self._send('POST', pulls, author, title=title, head=branch, base='main')['number']}"
        if reviewer:
            self._send("POST", f"{path}/reviews", reviewer, event="APPROVED", body="Looks good.")
        if state == "merged":
            # A merge commit would take its date from the clock.
            self._send("POST", f"{path}/merge", Do="fast-forward-only")
        elif state == "closed":
            self._send("PATCH", path, state=state)

    def _add_the_rest(self) -> None:
        for repository, branches in contents.BRANCHES.items():
            for branch in branches.split():
                self._send("POST", f"repos/{repository}/branches", new_branch_name=branch)
        for repository, rule in contents.PROTECTIONS.items():
            self._send("POST", f"repos/{repository}/branch_protections", **rule)
        for repository, releases in contents.RELEASES.items():
            for tag, title, kind in releases:
                flags = {"draft": kind == "draft", "prerelease": kind == "prerelease"}
                fields = {"tag_name": tag, "name": title, "body": f"{title}.", "target_commitish": "main"}
                self._send("POST", f"repos/{repository}/releases", **fields, **flags)
        for repository, handles in contents.STARS.items():
            for handle in handles.split():
                self._send("PUT", f"user/starred/{repository}", handle)
        for repository, secrets in contents.SECRETS.items():
            for name, value in secrets.items():
                self._send("PUT", f"repos/{repository}/actions/secrets/{name}", data=value)
        for repository, settings in contents.SETTINGS.items():
            self._send("PATCH", f"repos/{repository}", **settings)


def pin_times(db: sqlite3.Connection) -> None:
    """Give the records times in the first half of 2025, in the order of their ids."""
    start = int(_START.timestamp())
    hours_apart = {"issue": 8, "release": 300}
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        step = hours_apart[table] * _HOUR if table in hours_apart else 1
        for _, column, *_ in db.execute(f'PRAGMA table_info("{table}")').fetchall():
            if column.endswith("_unix") and column != "deadline_unix":
                db.execute(f'UPDATE "{table}" SET {column} = {start} + rowid * {step} WHERE {column} > 0')
    opened = "(SELECT created_unix FROM issue WHERE issue.id = issue_id)"
    for table in ("comment", "review", "notification"):
        db.execute(f"UPDATE {table} SET created_unix = {opened} + id, updated_unix = {opened} + id")
    db.execute(f"UPDATE issue SET updated_unix = created_unix + {2 * _HOUR}")
    db.execute("UPDATE issue SET closed_unix = updated_unix WHERE is_closed")
    db.execute(f"UPDATE pull_request SET merged_unix = {opened} + {2 * _HOUR} WHERE has_merged")
    db.execute("DELETE FROM action")  # The activity feed quotes times from the clock.
