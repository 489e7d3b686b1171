import pytest

from treecall.errors import ConfigError

TASKS = [{"tags": ["even" if n % 2 == 0 else "odd"]} for n in range(20)]


async def test_a_larger_sample_goes_on_from_a_smaller_one(run):
    await run(*TASKS, sample=2, seed=7, tags=["even"])
    report = await run(*TASKS, sample=3, seed=7, tags=["even"])
    assert report.all.variants[0].scored == len(run.lines) == 3 and list(report.tags) == ["even"]

    await run(*TASKS, sample=3, seed=8, tags=["even"])
    assert len(run.lines) > 3


async def test_a_seed_needs_a_sample(run):
    with pytest.raises(ConfigError, match="add --sample N"):
        await run(*TASKS, seed=1)
