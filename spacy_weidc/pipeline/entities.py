"""The spaCy component that sets `doc.ents`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..errors import ModelError
from ..runtime.entities import EntityFinder
from ..runtime.model_files import ModelFiles
from ..runtime.pipelines import ENTITY_COMPONENT
from ..runtime.segmenter import BATCH_CHARS, BATCH_TEXTS
from ..text.batching import stream_batches
from ..text.tags import Entity
from .devices import spacy_device
from .splitting import split_tokens


@Language.factory(
    ENTITY_COMPONENT,
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def build_entity_recognizer(nlp: Language, name: str) -> "WeidcEntityRecognizer":
    return WeidcEntityRecognizer(name)


class WeidcEntityRecognizer:
    """Splits a token where an entity's edge falls inside it. Entities already set are kept."""

    def __init__(self, name: str = ENTITY_COMPONENT) -> None:
        self.name = name
        self.labels: tuple[str, ...] = ()
        self._finder: EntityFinder | None = None

    @property
    def finder(self) -> EntityFinder:
        if self._finder is None:
            raise ModelError(
                f"{self.name} has no model; train one with weidc train entities, "
                f"and add it with nlp.add_pipe({ENTITY_COMPONENT!r}, source=spacy.load(FOLDER))"
            )
        return self._finder

    def use_model(self, model: ModelFiles) -> Self:
        self._finder = EntityFinder(model, spacy_device())
        self.labels = tuple(model.labels)
        return self

    def __call__(self, doc: Doc) -> Doc:
        return add_entities(doc, self.finder.find(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = BATCH_TEXTS) -> Iterator[Doc]:
        for batch in stream_batches(docs, len, max_chars=BATCH_CHARS, max_items=batch_size):
            yield from map(add_entities, batch, self.finder.find_many(doc.text for doc in batch))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_bytes(self, **kwargs: Any) -> bytes:
        return self.finder.model.to_bytes()

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        return self.use_model(ModelFiles.from_bytes(data))

    def to_disk(self, path: str | PathLike[str], **kwargs: Any) -> None:
        self.finder.model.to_disk(Path(path))

    def from_disk(self, path: str | PathLike[str], **kwargs: Any) -> Self:
        return self.use_model(ModelFiles.from_disk(Path(path)))


def add_entities(doc: Doc, entities: Sequence[Entity]) -> Doc:
    """Add the `entities`, given by character offsets, that overlap none already in `doc`.

    The result is a new Doc if a token had to be split.
    """
    kept = doc.ents
    starts, ends = [span.start_char for span in kept], [span.end_char for span in kept]
    added = [
        new for new in entities if bisect_right(ends, new.start) == bisect_left(starts, new.end)
    ]
    doc = split_tokens(doc, {edge for start, end, _ in added for edge in (start, end)})
    starts = [token.idx for token in doc]
    spans = [
        Span(doc, bisect_left(starts, start), bisect_left(starts, end), label)
        for start, end, label in added
    ]
    doc.set_ents([*doc.ents, *spans])
    return doc
