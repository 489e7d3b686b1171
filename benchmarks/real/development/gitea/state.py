"""This module reads everything that a user of Gitea can change, from its database and its git repositories.

Every table and column counts unless it is listed here as derived, so a write that nobody foresaw still shows.
Records refer to each other by name, and the tables that only link two records become sorted lists.
"""

import json
import sqlite3
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.real.development.gitea.contents import ME
from benchmarks.real.service import State

Record = dict[str, Any]

# These tables hold logs, counters and caches, or repeat what another table or a git repository says.
_DERIVED_TABLES = """
    access action action_run_index action_tasks_version app_state branch commit_status_index
    commit_status_summary email_hash issue_content_history issue_index issue_user language_stat notice
    renamed_branch repo_archiver repo_indexer_status repo_license repo_redirect repo_topic sqlite_sequence
    topic user_redirect version
"""
# These columns are derived in every table that has them, as are counts (num_*) and times (*_unix).
_DERIVED_COLUMNS = "id lower_name lower_email lower_tag_name content_version created updated download_count"
_DERIVED_COLUMNS_OF = {
    "milestone": "completeness",
    "pull_request": "status conflicted_files commits_ahead commits_behind changed_protected_files merge_base"
    " merged_commit_id",
    "release": "sha1",
    "repository": "owner_name size git_size lfs_size is_empty",
    "review": "stale official",
    "user": "last_repo_visibility",
}
# These are the types of the comments that somebody wrote. The others are events on an issue's timeline.
_WRITTEN_COMMENTS = (0, 21, 22)
_BOOLEANS = ("is_", "has_", "can_", "allow_", "keep_")
_JSON = ("topics", "config")

# A table that is not named here is a collection under its own name.
_COLLECTIONS = {
    "comment": "comments",
    "issue": "issues",
    "label": "labels",
    "milestone": "milestones",
    "pull_request": "pull_requests",
    "release": "releases",
    "repository": "repositories",
    "team": "teams",
    "user": "accounts",
}
# Each query gives the ids of a table's records, and the names that stand for them.
_REPOSITORY = "(SELECT owner_name || '/' || name FROM repository WHERE repository.id = repo_id)"
_NAMES = {
    "user": "SELECT id, name FROM user",
    "repository": "SELECT id, owner_name || '/' || name FROM repository",
    "issue": f"""SELECT id, {_REPOSITORY} || '#' || "index" FROM issue""",
    "pull_request": f"""SELECT p.id, {_REPOSITORY} || '#' || p."index"
        FROM pull_request p JOIN issue ON issue.id = issue_id""",
    "team": "SELECT team.id, user.name || '/' || team.name FROM team JOIN user ON user.id = org_id",
}
# Each of these columns refers to a table, and is shown under a shorter name.
_REFERENCES = {
    "assignee_id": ("user", "assignee"),
    "issue_id": ("issue", "issue"),
    "label_id": ("label", "label"),
    "merger_id": ("user", "merger"),
    "milestone_id": ("milestone", "milestone"),
    "org_id": ("user", "organization"),
    "owner_id": ("user", "owner"),
    "poster_id": ("user", "author"),
    "repo_id": ("repository", "repository"),
    "team_id": ("team", "team"),
    "uid": ("user", "user"),
    "user_id": ("user", "user"),
}
# Each link table becomes a list. It has the owner's collection, the link's two fields and the list's name.
_LISTS = {
    "issue_assignees": ("issues", "issue", "assignee", "assignees"),
    "issue_label": ("issues", "issue", "label", "labels"),
    "star": ("accounts", "user", "repository", "stars"),
    "team_repo": ("teams", "team", "repository", "repositories"),
    "team_user": ("teams", "team", "user", "members"),
}
# A unit is a feature, such as the wiki. Gitea gives its row a new id whenever it saves the settings.
_UNITS = {"repo_unit": ("repositories", "repository"), "team_unit": ("teams", "team")}


def records(db: sqlite3.Connection) -> State:
    """Read the database. Accounts are users and organizations, and issues include pull requests."""
    db.row_factory = sqlite3.Row
    db.execute("BEGIN")  # All tables are then read as of one moment.
    keys = {table: dict(db.execute(query).fetchall()) for table, query in _NAMES.items()}
    names = keys | {
        table: dict(db.execute(f"SELECT id, name FROM {table}").fetchall())
        for table in ("label", "milestone")
    }
    found: State = {}
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1").fetchall():
        if table not in _DERIVED_TABLES.split():
            derived = {"row", *_DERIVED_COLUMNS.split(), *_DERIVED_COLUMNS_OF.get(table, "").split()}
            found[_COLLECTIONS.get(table, table)] = {
                str(keys.get(table, {}).get(row["row"], row["row"])): _record(row, derived, names)
                for row in db.execute(f'SELECT rowid AS row, * FROM "{table}"')
            }
    _fold(found)
    found["comments"] = {
        key: one for key, one in found["comments"].items() if one["type"] in _WRITTEN_COMMENTS
    }
    # The notifications of other users are a consequence of a write, and not a write of their own.
    found["notification"] = {key: one for key, one in found["notification"].items() if one["user"] == ME}
    for repository in found["repositories"].values():
        repository["topics"] = sorted(repository["topics"] or [])
    return found


def _record(row: sqlite3.Row, derived: set[str], names: dict[str, dict[int, str]]) -> Record:
    record: Record = {}
    for column, value in dict(row).items():
        if column == "deadline_unix":
            # Gitea shows a deadline as a day. It stores "never" as nothing, or as a day in the year 9999.
            is_set = 0 < (value or 0) < 10**11
            record["due"] = datetime.fromtimestamp(value, UTC).date().isoformat() if is_set else None
        elif column == "archived_unix":
            record["is_archived"] = bool(value)
        elif column in derived or column.startswith("num_") or column.endswith("_unix"):
            continue
        elif column in _REFERENCES:
            table, name = _REFERENCES[column]
            record[name] = names[table].get(value, value or None)
        elif column.startswith(_BOOLEANS):
            record[column] = bool(value)
        elif column in _JSON:
            record[column] = json.loads(value or "null")
        else:
            record[column] = value.hex() if isinstance(value, bytes) else value
    return record


def _fold(found: State) -> None:
    """Move the rows of the link tables and the units into the records that own them."""
    for table, (collection, owner, item, name) in _LISTS.items():
        lists: dict[str, list[str]] = {}
        for link in found.pop(table).values():
            lists.setdefault(link[owner], []).append(str(link[item]))
        for key, record in found[collection].items():
            record[name] = sorted(lists.get(key, []))
    for table, (collection, owner) in _UNITS.items():
        for unit in found.pop(table).values():
            if record := found[collection].get(unit.pop(owner)):
                record[f"unit.{unit.pop('type')}"] = unit


def references(git: Path, root: Path) -> dict[str, Record]:
    """Read the branches and tags of every repository and wiki under `root`.

    Each is shown with the id of its files, because the id of a new commit depends on the clock.
    """
    found = {}
    for folder in sorted(root.glob("*/*.git")):
        repository = f"{folder.parent.name}/{folder.stem}"
        command = [git, f"--git-dir={folder}", "for-each-ref", "--format=%(refname:lstrip=1) %(tree)%(*tree)"]
        listing = subprocess.check_output([*command, "refs/heads", "refs/tags"], text=True)
        for line in listing.splitlines():
            name, _, tree = line.partition(" ")
            found[f"{repository}:{name}"] = {"repository": repository, "name": name, "files": tree}
    return found
