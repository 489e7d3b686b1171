from statistics import mean

from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.dialogues.plots import Plots

TEXT = {"type": "string"}
TOOLS = [
    Blueprint(
        name=f"tool{n}",
        description="",
        domain=f"{n // 4}",
        parameters={"a": TEXT, "b": TEXT},
        required=("a",),
        returns={"c": TEXT},
    )
    for n in range(20)
]


def plots(kind, level):
    return [Plots(TOOLS, 0, 8, 1).plot(kind, nth, level) for nth in range(100)]


def test_a_higher_level_has_more_tools_calls_and_values():
    easy, hard = plots("parallel", 0), plots("parallel", 3)

    for size in (lambda p: len(p.offered), lambda p: len(p.wishes), lambda p: len(p.wishes[0].stated)):
        assert mean(map(size, easy)) < mean(map(size, hard))


def test_the_number_of_tools_does_not_tell_whether_one_fits():
    fitting, unfitting = ({len(plot.offered) for plot in plots(kind, 1)} for kind in ("single", "no-tool"))

    assert fitting == unfitting
    assert not any(plot.wishes[0].tool in plot.offered for plot in plots("no-tool", 1))
