"""The spaCy tokenizer."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab

from ..runtime.model_files import ModelFiles
from ..runtime.segmenter import BATCH_TEXTS, Segmenter
from .devices import spacy_device
from .docs import make_doc
from .language import enable_batching


def build_tokenizer_v1(standard: str = "pku") -> Callable[[Language], "WeidcTokenizer"]:
    """`spacy-weidc.Tokenizer.v1`"""

    def create(nlp: Language) -> WeidcTokenizer:
        enable_batching(nlp)
        return WeidcTokenizer(nlp.vocab, standard=standard)

    return create


class WeidcTokenizer:
    """Uses the embedded tagger until another is loaded into it.

    The pipeline's config owns the settings, so only the tagger is saved and restored.
    """

    def __init__(self, vocab: Vocab, *, standard: str = "pku") -> None:
        self.vocab = vocab
        self._standard = standard
        self._segmenter: Segmenter | None = None

    @property
    def standard(self) -> str:
        return self._standard

    @property
    def segmenter(self) -> Segmenter:
        if self._segmenter is None:
            self._segmenter = Segmenter.load(standard=self._standard)
        return self._segmenter

    def use_model(self, model: ModelFiles) -> Self:
        self._segmenter = Segmenter(model, self._standard, spacy_device())
        return self

    def __call__(self, text: str) -> Doc:
        return make_doc(self.vocab, text, self.cut(text))

    def pipe(self, texts: Iterable[str], batch_size: int = BATCH_TEXTS) -> Iterator[Doc]:
        """Tag in batches, but build each Doc as it is yielded, so that `memory_zone` works."""
        ahead, behind = tee(texts)
        for words in self.segmenter.cut_stream(ahead, batch_size=batch_size):
            yield make_doc(self.vocab, next(behind), words)

    def cut(self, text: str) -> list[str]:
        return self.segmenter.cut(text)

    def cut_many(self, texts: Iterable[str]) -> list[list[str]]:
        return self.segmenter.cut_many(texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str | None = "default",
    ) -> None:
        """Keep the weights. Every `zh` config passes the pkuseg settings, which do nothing here."""
        self._segmenter = self.segmenter

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        validate_examples(examples, "WeidcTokenizer.score")
        return Scorer.score_tokenization(examples)

    def to_bytes(self, **kwargs: Any) -> bytes:
        return self.segmenter.model.to_bytes()

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        return self.use_model(ModelFiles.from_bytes(data))

    def to_disk(self, path: str | PathLike[str], **kwargs: Any) -> None:
        self.segmenter.model.to_disk(Path(path))

    def from_disk(self, path: str | PathLike[str], **kwargs: Any) -> Self:
        return self.use_model(ModelFiles.from_disk(Path(path)))
