"""Notes what the third-party planner sees of a run."""

from tests.release.releases import write_lines
from tests.release.surveying import survey


async def record(release, scratch):
    seen = await survey(scratch)
    for flag in ("answered", "gave_up", "looping", "floor"):
        assert any(step[flag] for step in seen["steps"]), f"no step has {flag}"
    write_lines(release / "planner.jsonl", [seen])
