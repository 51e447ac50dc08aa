"""The small encoder: character and n-gram tables under residual convolutions."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..errors import require
from ..text.alphabet import ID_LIMIT, PADDING, Alphabet
from .encoder import Encoder

#: The row shared by all n-grams that have none of their own.
SHARED_ROW = 0
_LONGEST_NGRAM = 4


@dataclass(frozen=True, kw_only=True)
class ConvBuilder:
    """Starts from random weights, with tables for what is commonest in the training text.

    dilations: one convolution of width 3 for each.
    ngram_rows: the most 2-grams, 3-grams and 4-grams that get a row of their own.
    ngram_dropout: the share of look-ups sent to the shared row in training.
    min_count: how often a character or n-gram must occur to get a row.
    """

    width: int = 48
    dilations: Sequence[int] = (1, 2, 1)
    ngram_rows: Sequence[int] = (150_000, 150_000)
    ngram_width: int = 16
    ngram_dropout: float = 0.1
    min_count: int = 2

    def __post_init__(self) -> None:
        for name in ("width", "ngram_width", "min_count"):
            require(getattr(self, name) > 0, name, getattr(self, name), "above 0")
        dilations, rows = self.dilations, self.ngram_rows
        fits = min(dilations, default=0) > 0 and sum(dilations) <= 256
        require(fits, "dilations", dilations, "numbers above 0 that add up to at most 256")
        fits = 0 < len(rows) < _LONGEST_NGRAM and min(rows) > 0
        require(fits, "ngram_rows", rows, "one to three numbers above 0")
        require(
            0 <= self.ngram_dropout < 1, "ngram_dropout", self.ngram_dropout, "from 0 to below 1"
        )

    def __call__(self, texts: Sequence[str]) -> "ConvEncoder":
        alphabet = Alphabet.from_texts(texts, min_count=self.min_count)
        ids = torch.from_numpy(alphabet.encode((" " * _LONGEST_NGRAM).join(texts)))
        vocabularies = [
            self._commonest(ngram_keys(ids, size)[ids != PADDING], rows)
            for size, rows in enumerate(self.ngram_rows, 2)
        ]
        encoder = ConvEncoder(
            alphabet,
            width=self.width,
            dilations=list(self.dilations),
            ngram_rows=[len(keys) for keys in vocabularies],
            ngram_width=self.ngram_width,
            ngram_dropout=self.ngram_dropout,
        )
        for table, keys in zip(encoder.tables, vocabularies, strict=True):
            table.ngrams.copy_(keys)
        return encoder

    def _commonest(self, keys: Tensor, rows: int) -> Tensor:
        keys, counts = keys.unique(return_counts=True)
        order = counts.argsort(descending=True, stable=True)[:rows]
        kept = keys[order[counts[order] >= self.min_count]]
        # A table can't be empty; the key of pure padding is never a character's.
        return kept.sort().values if len(kept) else torch.zeros(1, dtype=torch.long)


def ngram_offsets(size: int) -> range:
    """Where an n-gram's characters lie, counted from the one that it describes."""
    return range(-((size - 1) // 2), size // 2 + 1)


def ngram_keys(ids: Tensor, size: int) -> Tensor:
    """Pack the ids of the n-gram around each position into one integer."""
    offsets = ngram_offsets(size)
    padded = nn.functional.pad(ids, (-offsets[0], offsets[-1]), value=PADDING)
    keys = torch.zeros_like(ids)
    for start in range(size):
        keys = keys * ID_LIMIT + padded[..., start : start + ids.shape[-1]]
    return keys


class NgramTable(nn.Module):
    #: Sorted keys; the one at index i owns row i + 1.
    ngrams: Tensor

    def __init__(self, *, size: int, rows: int, width: int, dropout: float) -> None:
        super().__init__()
        self.size, self.dropout = size, dropout
        self.register_buffer("ngrams", torch.zeros(rows, dtype=torch.long))
        self.vectors = nn.Embedding(rows + 1, width)
        nn.init.normal_(self.vectors.weight, std=0.02)

    def forward(self, ids: Tensor) -> Tensor:
        keys = ngram_keys(ids, self.size)
        places = torch.searchsorted(self.ngrams, keys).clamp(max=len(self.ngrams) - 1)
        owned = self.ngrams[places] == keys
        if self.training:
            owned &= torch.rand(ids.shape, device=ids.device) >= self.dropout
        return self.vectors(torch.where(owned, places + 1, SHARED_ROW))


class ConvEncoder(Encoder):
    kind = "conv"
    window = 4096

    def __init__(
        self,
        alphabet: Alphabet,
        *,
        width: int,
        dilations: list[int],
        ngram_rows: list[int],
        ngram_width: int,
        ngram_dropout: float,
    ) -> None:
        super().__init__()
        self.alphabet, self.width, self.dilations = alphabet, width, dilations
        self.characters = nn.Embedding(len(alphabet), width)
        nn.init.normal_(self.characters.weight, std=0.1)
        self.ngram_tables = nn.ModuleList(
            NgramTable(size=size, rows=rows, width=ngram_width, dropout=ngram_dropout)
            for size, rows in enumerate(ngram_rows, 2)
        )
        self.ngram_mixer = nn.Linear(len(ngram_rows) * ngram_width, width)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in dilations)
        #: How far the longest n-gram reaches from its character.
        self.ngram_reach = self.tables[-1].size // 2
        self.margin = self.ngram_reach + sum(dilations)
        #: Texts this many padding ids apart don't affect each other.
        self.gap = max(self.ngram_reach, *dilations)
        self.settings = {
            "width": width,
            "dilations": dilations,
            "ngram_rows": ngram_rows,
            "ngram_width": ngram_width,
            "ngram_dropout": ngram_dropout,
        }

    @property
    def tables(self) -> list[NgramTable]:
        return [table for table in self.ngram_tables if isinstance(table, NgramTable)]

    def table_parameters(self) -> list[nn.Parameter]:
        return [*self.characters.parameters(), *self.ngram_tables.parameters()]

    def forward(self, ids: Tensor) -> Tensor:
        # Zeroing padding before each layer makes it look the same as a text's edge.
        real = (ids != PADDING).unsqueeze(-1)
        ngrams = torch.cat([table(ids) for table in self.tables], dim=-1)
        vectors = self.characters(ids) + self.ngram_mixer(ngrams)
        for layer, dilation in zip(self.layers, self.dilations, strict=True):
            vectors = vectors * real
            padded = nn.functional.pad(vectors, (0, 0, dilation, dilation))
            around = [padded[:, : -2 * dilation], vectors, padded[:, 2 * dilation :]]
            vectors = vectors + layer(torch.cat(around, dim=-1)).relu()
        return vectors
