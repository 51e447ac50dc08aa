"""Word segmentation without spaCy."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import ModelError, require
from ..text.batching import stream_batches
from ..text.decoding import Floats
from ..text.folding import code_points
from ..text.tags import TAGS
from .engines import open_engine
from .model_files import ModelFiles
from .pipelines import EMBEDDED, load_model_files

BATCH_CHARS = 32_768
BATCH_TEXTS = 1000


class Segmenter:
    """Cuts text into words. Threads may share one, and it can be pickled.

    >>> Segmenter.load().cut("我喜欢大自然。")
    ['我', '喜欢', '大自然', '。']
    """

    def __init__(self, model: ModelFiles, standard: str | None = None, device: str = "cpu") -> None:
        if model.labels:
            raise ModelError("this tagger finds entities; it was not trained to cut words")
        self.model, self._device = model, device
        self.standard = model.standards[0] if standard is None else standard
        self._engine = open_engine(model, device)

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] = EMBEDDED,
        *,
        standard: str | None = None,
        device: str = "cpu",
    ) -> Self:
        """Load a pipeline's tagger by package name or folder. `standard` defaults to its first.

        A BERT tagger runs on the torch `device`; the small one always runs on the CPU.
        """
        return cls(load_model_files(model), standard, device)

    @property
    def standards(self) -> tuple[str, ...]:
        """The segmentation standards that the model knows."""
        return tuple(self.model.standards)

    @property
    def standard(self) -> str:
        return self._standard

    @standard.setter
    def standard(self, name: str) -> None:
        accepted = f"one that the model knows ({', '.join(self.standards)})"
        require(name in self.standards, "standard", name, accepted)
        self._standard = name

    def cut(self, text: str) -> list[str]:
        """The words of `text`. White space separates words and is left out."""
        _length(text)
        return self._cut_batch([text])[0]

    def cut_many(self, texts: Iterable[str]) -> list[list[str]]:
        """The same as `cut` on each text, but faster."""
        return list(self.cut_stream(texts))

    def cut_stream(
        self, texts: Iterable[str], *, batch_size: int = BATCH_TEXTS
    ) -> Iterator[list[str]]:
        """A lazy `cut_many`, which reads at most `batch_size` texts ahead."""
        batches = text_batches(texts, batch_size)
        return (words for batch in batches for words in self._cut_batch(batch))

    def tag_probabilities(self, text: str) -> Floats:
        """P(B), P(I), P(E) and P(S) for each character of `text` that isn't white space."""
        _length(text)
        head = self.standards.index(self.standard)
        rows = self.model.decoder(head).probabilities(self._engine.logits(text.split(), head))
        return np.concatenate([np.empty((0, len(TAGS)), dtype=np.float32), *rows])

    def _cut_batch(self, texts: list[str]) -> list[list[str]]:
        # One stream, with line feeds between the texts and spaces between a text's runs.
        between_runs, between_texts = " " * self._engine.gap, "\n" * self._engine.gap
        stream = between_texts.join([between_runs.join(text.split()) for text in texts])
        spaced = _with_spaces(stream, self._engine.score_ends(stream, self.standard) > 0)
        return [text.split() for text in spaced.split(between_texts)]

    def __reduce__(self) -> tuple[Any, ...]:
        # An engine can't be pickled; it is opened again from the model's files.
        return type(self), (self.model, self.standard, self._device)


def text_batches(texts: Iterable[str], batch_size: int) -> Iterator[list[str]]:
    if isinstance(texts, str):
        raise TypeError("expected an iterable of texts, not one str")
    return stream_batches(texts, _length, max_chars=BATCH_CHARS, max_items=batch_size)


def _length(text: str) -> int:
    if not isinstance(text, str):
        raise TypeError(f"a text must be a str, not {type(text).__name__}")
    return len(text)


def _with_spaces(text: str, ends: NDArray[np.bool_]) -> str:
    """Put a space after each end, so that `str.split` makes the words in one call."""
    places = np.arange(len(text)) + np.cumsum(ends) - ends
    spaced = np.full(len(text) + np.count_nonzero(ends), ord(" "), dtype="<u4")
    spaced[places] = code_points(text)
    return spaced.tobytes().decode("utf-32-le", "surrogatepass")
