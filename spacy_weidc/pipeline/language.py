"""Making `nlp.pipe` hand the tokenizer whole batches.

Stock spaCy tokenizes one text at a time. The subclass here is not registered and its
language stays `zh`, because under another code, components from `zh` pipelines are refused.
"""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast

from confection import Config
from spacy.lang.zh import Chinese
from spacy.language import Language
from spacy.tokens import Doc

from ..runtime.segmenter import BATCH_CHARS
from ..text.batching import stream_batches
from .docs import without_sentences


class _Pending(NamedTuple):
    """A text that waits for its batch, with its context from `as_tuples`."""

    text: str
    context: Any


class BatchingChinese(Chinese):
    @property
    def config(self) -> Config:
        """With the standard now in use, so that a saved pipeline keeps it."""
        config = super().config
        section = config["nlp"]["tokenizer"]
        if self._has_our_tokenizer() and section.get("@tokenizers", "").startswith("spacy-weidc."):
            section["standard"] = cast(Any, self.tokenizer).standard
        return config

    @config.setter
    def config(self, value: Config) -> None:
        self._config = value

    def pipe(
        self,
        texts: Iterable[Any],
        *,
        as_tuples: bool = False,
        batch_size: int | None = None,
        n_process: int = 1,
        **options: Any,
    ) -> Iterator[Any]:
        if n_process == -1:
            n_process = multiprocessing.cpu_count()
        # With `as_tuples`, spaCy calls this method again with pending texts.
        if n_process == 1 and not as_tuples:
            texts = self._make_docs(texts, batch_size=batch_size or self.batch_size)
        return super().pipe(  # type: ignore[call-overload]
            texts, as_tuples=as_tuples, batch_size=batch_size, n_process=n_process, **options
        )

    def make_doc(self, text: str) -> Doc:
        return self._for_components(super().make_doc(text))

    def _for_components(self, doc: Doc) -> Doc:
        """A parser, senter or sentencizer would keep the tokenizer's sentences over its own."""
        assigned = (self.get_pipe_meta(name).assigns for name in self.pipe_names)
        if any("token.is_sent_start" in names for names in assigned) and self._has_our_tokenizer():
            return without_sentences(doc)
        return doc

    def _has_our_tokenizer(self) -> bool:
        return hasattr(type(self.tokenizer), "cut_many")

    def _multiprocessing_pipe(
        self,
        texts: Iterable[Any],
        pipes: Iterable[Callable[..., Iterator[Doc]]],
        n_process: int,
        batch_size: int,
    ) -> Iterator[Doc]:
        pipes = [partial(self._make_docs, batch_size=batch_size), *pipes]
        return super()._multiprocessing_pipe(texts, pipes, n_process, batch_size)

    def _ensure_doc_with_context(self, doc_like: Any, context: Any) -> Any:
        if isinstance(doc_like, str):
            return _Pending(doc_like, context)
        if isinstance(doc_like, _Pending):
            return doc_like
        return super()._ensure_doc_with_context(doc_like, context)

    def _make_docs(self, items: Iterable[Any], *, batch_size: int) -> Iterator[Doc]:
        items = (_Pending(item, None) if isinstance(item, str) else item for item in items)
        for batch in stream_batches(items, _length, max_chars=BATCH_CHARS, max_items=batch_size):
            texts = [item.text for item in batch if self._is_batched(item)]
            docs = cast(Any, self.tokenizer).pipe(texts, batch_size) if texts else iter(())
            if self.pipe_names:
                docs = map(self._for_components, docs)
            for item in batch:
                if isinstance(item, _Pending):
                    doc = next(docs) if self._is_batched(item) else self.make_doc(item.text)
                    doc._context = item.context
                    yield doc
                else:
                    yield self._ensure_doc(item)

    def _is_batched(self, item: Any) -> bool:
        """The rest go spaCy's way: Docs, texts to refuse, and all under a replaced tokenizer."""
        return (
            isinstance(item, _Pending)
            and len(item.text) <= self.max_length
            and self._has_our_tokenizer()
            and "make_doc" not in vars(self)
        )


def enable_batching(nlp: Language) -> None:
    """Another language, or a user's own subclass, keeps its class and tokenizes text by text."""
    if type(nlp) is Chinese:
        nlp.__class__ = BatchingChinese


def _length(item: Any) -> int:
    # Docs need no batch, so each one ends the batch it joins and is passed on at once.
    return len(item.text) if isinstance(item, _Pending) else BATCH_CHARS
