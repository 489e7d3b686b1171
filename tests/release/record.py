"""Records a release's fixtures, with the release's own code.

    python -m tests.release.record CHECKOUT NAME [PART ...]

CHECKOUT is an untouched clone of the release, and the fixtures go to `fixtures/NAME`, where the tests find
them. It needs PostgreSQL, and an environment with the release's dependencies and entry points.

The inputs that are not generated are copied from the previous release if they are missing. Add the new keys
to `config/every-key.yaml`, and what the new docs show to `surface/documented.yaml`.

The part `retriever` adds an encoder's weights to the repository, so it is recorded only if it is named.

Never record an earlier release's fixtures again with later code: they stand for what its users still have.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.release.releases import FIXTURES, RELEASES

ROOT = Path(__file__).resolve().parents[2]
USUAL_PARTS = ("stores", "planner", "evaluation", "data", "config", "surface")
PARTS = (*USUAL_PARTS, "retriever")
"""Each part is a module of `recording`."""
INPUTS = ("config/every-key.yaml", "evaluation/suite.yaml", "data/templates.yaml", "surface/documented.yaml")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("name")
    parser.add_argument("parts", nargs="*", default=USUAL_PARTS, help=", ".join(PARTS))
    given = parser.parse_args()
    if not (given.checkout / "treecall").is_dir():
        parser.error(f"{given.checkout} is no checkout of treecall")
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; the parts are {', '.join(PARTS)}")

    # With the checkout on the path and another working folder, child processes import it too.
    path = str(given.checkout)
    if os.environ.get("PYTHONPATH") == path and Path.cwd() != ROOT:
        return record(given.checkout, FIXTURES / given.name, given.parts)
    command = [sys.executable, "-m", "tests.release.record", given.checkout, given.name, *given.parts]
    with TemporaryDirectory() as elsewhere:
        # The checkout has a recorder of its own, which would write into it. This link is found first.
        (Path(elsewhere) / "tests").mkdir()
        (Path(elsewhere) / "tests" / "release").symlink_to(ROOT / "tests" / "release")
        return subprocess.call(command, cwd=elsewhere, env=os.environ | {"PYTHONPATH": path})


def record(checkout, release, parts):
    import treecall

    assert Path(treecall.__file__).is_relative_to(checkout), f"{treecall.__file__} is not the release's"
    previous = [folder for folder in RELEASES if folder != release][-1]
    for name in INPUTS:
        if not (release / name).exists():
            (release / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(previous / name, release / name)
    for part in parts:
        print(f"Recording: {part}")
        with TemporaryDirectory() as scratch:
            asyncio.run(import_module(f"tests.release.recording.{part}").record(release, Path(scratch)))
    local = [str(place).encode() for place in (checkout, ROOT, Path(scratch).parent / "tmp", sys.prefix)]
    for file in filter(Path.is_file, release.rglob("*")):
        assert not any(place in file.read_bytes() for place in local), f"{file} names a local path"


if __name__ == "__main__":
    sys.exit(main())
