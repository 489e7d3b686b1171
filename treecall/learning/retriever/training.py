"""Fine-tunes the retriever's encoder, and measures what that changed. Everything here blocks."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from treecall.errors import ConfigError
from treecall.learning.retriever.pairs import Pair, in_catalog, split
from treecall.learning.retriever.scoring import PreparedIndex, Quality, embed_queries, embed_tools, measure
from treecall.retriever.encoder import Encoder, Floats
from treecall.retriever.intents import read_intents
from treecall.retriever.ranking import Ranker
from treecall.retriever.text import describe, views
from treecall.tools import Tool
from treecall.tools.resources.index import Resources

logger = logging.getLogger(__name__)

EPOCHS = 10
LEARNING_RATE = 0.002
ENCODER_EPOCHS = 1
_ONE_IN_FOR_THE_MIX, _MOST_FOR_THE_MIX = 10, 500
_CAUTION = 0.3


@dataclass(frozen=True, slots=True)
class Outcome:
    trained_on: int
    held_out: int
    before: Quality
    after: Quality

    @property
    def gain(self) -> float:
        """Gives the gain in points, averaged over the whole ranking's three scores."""
        return float(sum(astuple(self.after.ranking)) - sum(astuple(self.before.ranking))) / 3


def train_retriever(
    encoder: str,
    catalog: Mapping[str, Tool],
    pairs: Iterable[Pair],
    out: Path,
    *,
    resources: Resources | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    encoder_epochs: int = ENCODER_EPOCHS,
) -> Outcome:
    """Writes a sentence-transformers model to `out`, a new or empty folder."""
    if len(catalog) < 2:
        raise ConfigError("training needs a catalog of at least 2 tools; check the config's sources")
    training, held_out = split(in_catalog(pairs, catalog), seed)
    _claim(out)
    if unnamed := len(catalog) - len({name for pair in training for name in pair.tools}):
        logger.warning(
            "No training query names %d of the %d tools. They may become harder to find, so add pairs for "
            "those that matter.",
            unnamed,
            len(catalog),
        )
    # Bad input need not wait for torch.
    from treecall.learning.retriever.mixing import case_of, fit_mix
    from treecall.learning.retriever.student import StudentEncoder

    logger.info("Training %s on %d queries, with %d held out", encoder, len(training), len(held_out))
    tools, student = list(catalog.values()), StudentEncoder(encoder)
    vectors = embed_tools(student, tools)
    ranker = Ranker(tools, resources or Resources((), {}))
    before = measure(student, ranker, vectors, held_out)
    # The encoder is too sure of the queries that it has seen, so the mix is fitted to others.
    kept_back = min(len(training) // _ONE_IN_FOR_THE_MIX, _MOST_FOR_THE_MIX)
    unseen, seen = training[:kept_back], training[kept_back:]
    answers = _answers(seen, tools)
    if encoder_epochs:
        hardest = _nearest_wrong(embed_queries(student, seen), vectors, answers)
        queries = [read_intents([pair.query])[0].gist for pair in seen]
        student.fine_tune(
            queries, list(map(views, tools)), answers, hardest, epochs=encoder_epochs, seed=seed
        )
        vectors = embed_tools(student, tools)
    student.add_layer(
        embed_queries(student, seen),
        vectors,
        answers,
        epochs=epochs or EPOCHS,
        learning_rate=learning_rate or LEARNING_RATE,
        seed=seed,
    )
    vectors = embed_tools(student, tools)
    dense = PreparedIndex(student, vectors, unseen)
    cases = [case_of(ranker, dense, pair.query, [[name] for name in pair.tools]) for pair in unseen]
    student.mix = fit_mix(cases, student.mix, _CAUTION)
    _claim(out)  # Someone may have used it since.
    try:
        student.save(out)
    except Exception as error:  # safetensors has its own error for a full disk.
        raise ConfigError(f"cannot write the encoder to {out} ({error}); choose another --out") from error
    after = measure(Encoder(str(out)), ranker, vectors, held_out)
    return Outcome(len(training), len(held_out), before, after)


def _answers(pairs: Sequence[Pair], tools: Sequence[Tool]) -> list[list[int]]:
    """Gives each query's right tools, by position. An encoder takes look-alikes for one, so all count."""
    texts = {tool.name: describe(tool) for tool in tools}
    alike = defaultdict(list)
    for at, text in enumerate(texts.values()):
        alike[text].append(at)
    return [[at for name in pair.tools for at in alike[texts[name]]] for pair in pairs]


def _nearest_wrong(queries: Floats, tools: Floats, answers: list[list[int]]) -> list[int]:
    nearest = []
    for query, right in zip(queries, answers, strict=True):
        similarities = tools @ query
        similarities[right] = -2
        nearest.append(int(similarities.argmax()))
    return nearest


def _claim(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise ConfigError(f"{out} is not empty; give --out a new or empty folder")
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise ConfigError(f"cannot write to {out}: {error.strerror}; give --out a new folder") from error
