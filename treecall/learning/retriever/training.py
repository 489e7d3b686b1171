"""Fine-tunes the retriever's encoder, and measures what that changed. Everything here blocks."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from treecall.errors import ConfigError
from treecall.learning.retriever.pairs import Pair, in_catalog, split
from treecall.learning.retriever.scoring import Quality, embed_queries, embed_tools, measure
from treecall.retriever.encoder import Encoder
from treecall.retriever.text import describe
from treecall.tools import Tool

logger = logging.getLogger(__name__)

EPOCHS = 10
LEARNING_RATE = 0.002


@dataclass(frozen=True, slots=True)
class Outcome:
    trained_on: int
    held_out: int
    before: Quality
    after: Quality

    @property
    def gain(self) -> float:
        """In points, averaged over the whole ranking's three scores."""
        return float(sum(astuple(self.after.ranking)) - sum(astuple(self.before.ranking))) / 3


def train_retriever(
    encoder: str,
    catalog: Mapping[str, Tool],
    pairs: Iterable[Pair],
    out: Path,
    *,
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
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
    from treecall.learning.retriever.projection import Projected  # Bad input need not wait for torch.

    logger.info("Training %s on %d queries, with %d held out", encoder, len(training), len(held_out))
    tools = list(catalog.values())
    student = Projected(encoder)
    vectors = embed_tools(student, tools)
    before = measure(student, tools, vectors, held_out)
    student.fit(
        embed_queries(student, training),
        vectors,
        _answers(training, tools),
        epochs=epochs or EPOCHS,
        learning_rate=learning_rate or LEARNING_RATE,
        seed=seed,
    )
    _claim(out)  # Someone may have used it since.
    try:
        student.save(out)
    except Exception as error:  # safetensors has its own error for a full disk.
        raise ConfigError(f"cannot write the encoder to {out} ({error}); choose another --out") from error
    saved = Encoder(str(out))
    after = measure(saved, tools, embed_tools(saved, tools), held_out)
    return Outcome(len(training), len(held_out), before, after)


def _answers(pairs: Sequence[Pair], tools: Sequence[Tool]) -> list[list[int]]:
    """Each query's right tools, by position. Tools that read alike are one to an encoder, so all count."""
    texts = {tool.name: describe(tool) for tool in tools}
    alike = defaultdict(list)
    for at, text in enumerate(texts.values()):
        alike[text].append(at)
    return [[at for name in pair.tools for at in alike[texts[name]]] for pair in pairs]


def _claim(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise ConfigError(f"{out} is not empty; give --out a new or empty folder")
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise ConfigError(f"cannot write to {out}: {error.strerror}; give --out a new folder") from error
