from tests.release.releases import differences, read_lines
from tests.release.surveying import survey


async def test_a_third_party_planner_is_found_and_sees_what_it_saw_under_the_release(release, tmp_path):
    [then] = read_lines(release / "planner.jsonl")

    assert differences(then, await survey(tmp_path)) == []
