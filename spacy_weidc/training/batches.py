"""The order in which a run sees its data. It follows from the seed, so a run can resume."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..networks.tagger import Tagger
from ..text.alphabet import PADDING
from ..text.batching import length_batches, pad_rows
from ..text.corpus import Sentence
from ..text.tags import NO_TAG, soft_tags

# Sorting within pools, not across the corpus, gives each pass different batches.
_BATCHES_PER_POOL = 64


class Batch(NamedTuple):
    ids: Tensor  # (batch, length)
    labels: Tensor  # (batch, length)
    tag_probabilities: Tensor  # (batch, length, tags)
    chars: int


def make_batch(tagger: Tagger, sentences: Sequence[Sentence]) -> Batch:
    lengths = [len(sentence.text) for sentence in sentences]
    ids = tagger.encode([sentence.text for sentence in sentences])
    ends = pad_rows(np.concatenate([sentence.ends for sentence in sentences]), lengths)
    probabilities = torch.from_numpy(soft_tags(ends)).to(ids.device)
    labels = probabilities.argmax(dim=-1).masked_fill(ids == PADDING, NO_TAG)
    return Batch(ids, labels, probabilities, sum(lengths))


class BatchPlan:
    """Shuffled batches of sentences of similar length."""

    def __init__(
        self, sentences: Sequence[Sentence], *, max_chars: int, max_rows: int | None, seed: int
    ) -> None:
        self._sentences = sentences
        self._lengths = [len(sentence.text) for sentence in sentences]
        self._max_chars, self._max_rows, self._seed = max_chars, max_rows, seed
        rows = max(1, max_chars * len(sentences) // sum(self._lengths))
        self._pool_size = _BATCHES_PER_POOL * min(rows, max_rows or rows)

    def one_pass(self, number: int) -> list[list[Sentence]]:
        generator = np.random.default_rng([self._seed, number])
        order = generator.permutation(len(self._sentences)).tolist()
        batches = [
            [self._sentences[index] for index in batch]
            for start in range(0, len(order), self._pool_size)
            for batch in length_batches(
                order[start : start + self._pool_size],
                self._lengths,
                max_chars=self._max_chars,
                max_rows=self._max_rows,
            )
        ]
        return [batches[index] for index in generator.permutation(len(batches))]

    def endless(self) -> Iterator[list[Sentence]]:
        for number in count():
            yield from self.one_pass(number)
