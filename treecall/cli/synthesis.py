"""Defines `treecall data tools` and `treecall data dialogues`, which make training data with no API."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from treecall.cli.data_options import Concurrency, Dialect, Out, TeacherSpec, order_of
from treecall.cli.options import ConfigFile, configure, with_model
from treecall.errors import ConfigError
from treecall.extras import require


class DialogueKind(StrEnum):
    SINGLE = "single"
    PARALLEL = "parallel"
    DEPENDENT = "dependent"
    PROGRAM = "program"
    TURNS = "turns"
    MISSING_VALUE = "missing-value"
    NO_TOOL = "no-tool"


def tools(
    out: Annotated[Path, typer.Option(metavar="FILE", help="An OpenAPI document, in JSON.")],
    openapi: Annotated[
        str | None,
        typer.Option(
            metavar="FILE_OR_URL", help="Documents to start from, in place of the config's sources."
        ),
    ] = None,
    teacher: TeacherSpec = None,
    count: Annotated[int, typer.Option(min=1, max=100_000, help="Tools.")] = 100,
    seed: int = 0,
    concurrency: Concurrency = None,
    config: ConfigFile = None,
) -> None:
    """Have a teacher model make up tools, starting from API documents. Run it again to resume."""
    import asyncio

    from treecall.evaluation.variants import model_keys
    from treecall.learning.synthesis.tools.evolution import synthesize_tools
    from treecall.models.engines.choice import tasks_at_once

    settings = with_model(config, model_keys(teacher, "--teacher") if teacher else {})
    if openapi:
        settings = settings.model_copy(update={"sources": configure(None, openapi, None).sources})
    if out.resolve() in (Path(source.openapi).resolve() for source in settings.sources if source.openapi):
        raise ConfigError(f"{out} is a document to start from; give --out another file")
    at_once = concurrency or tasks_at_once(settings.model)
    typer.echo(asyncio.run(synthesize_tools(settings, out, count, seed, at_once)))


def dialogues(
    file: Annotated[Path, typer.Argument(help="The --out of `treecall data tools`.")],
    out: Out,
    unverified: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For the examples as they were before verification.")
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For preference pairs, from the outvoted samples.")
    ] = None,
    mistakes: Annotated[
        int,
        typer.Option(min=0, max=32, help="Tries of the config's model at each step. Wrong ones make pairs."),
    ] = 0,
    remix: Annotated[
        int, typer.Option(min=0, max=100, help="More rows from each first turn, without the teacher.")
    ] = 0,
    teacher: TeacherSpec = None,
    judge: Annotated[
        str | None, typer.Option(metavar="SPEC", help="For the second layer. Default: the teacher.")
    ] = None,
    verify: Annotated[bool, typer.Option(help="By rules, and then by the judge.")] = True,
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="Dialogues to try.")] = 100,
    kind: Annotated[
        list[DialogueKind] | None,
        typer.Option(help="Repeat for more kinds, or for more of one. Default: all."),
    ] = None,
    agree: Annotated[int, typer.Option(min=1, max=16, help="Samples that have to agree on a call.")] = 2,
    samples: Annotated[int, typer.Option(min=1, max=32, help="The most that are drawn for that.")] = 3,
    finish: Annotated[
        float, typer.Option(min=0, max=1, help="The share of simple dialogues that go past their first turn.")
    ] = 1,
    student: Annotated[
        str | None, typer.Option(metavar="NAME", help="A model whose loss guides the complexity.")
    ] = None,
    adapter: Annotated[Path | None, typer.Option(metavar="DIR", help="The student's adapter so far.")] = None,
    easy: Annotated[float, typer.Option(min=0, max=100, help="Below this loss, dialogues get harder.")] = 0.5,
    hard: Annotated[float, typer.Option(min=0, max=100, help="Above this loss, they get simpler.")] = 2.0,
    minutes: Annotated[
        float | None, typer.Option(min=0.001, max=1_000_000, help="Start no dialogue after this long.")
    ] = None,
    seed: int = 0,
    concurrency: Concurrency = None,
    dialect: Dialect = None,
    config: ConfigFile = None,
) -> None:
    """Supervised examples, from simulated dialogues about made-up tools. Run it again to resume."""
    import asyncio

    from treecall.evaluation.variants import model_keys
    from treecall.learning.synthesis.dialogues.command import DialogueRecipe, synthesize_dialogues
    from treecall.learning.synthesis.dialogues.complexity import Student
    from treecall.models.engines.choice import tasks_at_once
    from treecall.opening import open_runtime

    files = [path.resolve() for path in (file, out, unverified, pairs) if path]
    for is_wrong, message in (
        (len(set(files)) < len(files), "the tools, --out, --unverified and --pairs each need their own file"),
        (mistakes and not pairs, "--mistakes makes pairs; add --pairs FILE"),
        (agree > samples, "--agree cannot be above --samples"),
        (easy >= hard, "--easy has to be below --hard"),
        (adapter and not student, "--adapter goes with --student"),
        (not verify and (judge or unverified), "with --no-verify, leave out --judge and --unverified"),
    ):
        if is_wrong:
            raise ConfigError(message)
    if student:
        require("train" if adapter else "torch", "--student")
    teaching = with_model(config, model_keys(teacher, "--teacher") if teacher else {})
    recipe = DialogueRecipe(
        tools=file,
        teacher=teaching,
        count=count,
        kinds=[one.value for one in kind or ()],
        seed=seed,
        agree=agree,
        samples=samples,
        finish=finish,
        verifies=verify,
        unverified=unverified,
        student=Student(student, adapter, easy, hard) if student else None,
        mistakes=mistakes,
        remix=remix,
        minutes=minutes,
        concurrency=concurrency or tasks_at_once(teaching.model),
    )
    order = order_of(config, dialect, judge, examples=out, pairs=pairs)
    typer.echo(asyncio.run(synthesize_dialogues(order, recipe, open_runtime)))
