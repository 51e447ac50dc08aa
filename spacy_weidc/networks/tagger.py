"""The B/I/E/S tagger: an encoder, and one head for each segmentation standard."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..text.batching import length_batches, overlapping_windows, pad_rows
from ..text.tags import TAGS, end_log_odds
from .encoder import Encoder

_BATCH_CHARS = 2048


class Tagger(nn.Module):
    def __init__(self, encoder: Encoder, standards: Sequence[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.standards = tuple(standards)
        self.heads = nn.Linear(encoder.width, len(standards) * len(TAGS))

    @property
    def device(self) -> torch.device:
        return self.heads.weight.device

    def forward(self, ids: Tensor) -> Tensor:
        """Map ids, `(batch, length)`, to logits, `(batch, length, standards, tags)`."""
        return self.heads(self.encoder(ids)).unflatten(-1, (len(self.standards), len(TAGS)))

    def encode(self, texts: Sequence[str]) -> Tensor:
        """Turn texts without white space into padded ids, `(batch, length)`."""
        ids = self.encoder.alphabet.encode("".join(texts))
        return torch.from_numpy(pad_rows(ids, [len(text) for text in texts])).to(self.device)

    def tag(self, texts: Sequence[str]) -> list[Tensor]:
        """Logits, `(length, standards, tags)`, for texts of any length without white space."""
        windows = [
            (index, text[window.read], window.keep)
            for index, text in enumerate(texts)
            for window in overlapping_windows(len(text), self.encoder.window, self.encoder.margin)
        ]
        lengths = [len(piece) for _, piece, _ in windows]
        logits: dict[int, Tensor] = {}
        for batch in length_batches(range(len(windows)), lengths, max_chars=_BATCH_CHARS):
            ids = self.encode([windows[number][1] for number in batch])
            logits.update(zip(batch, self(ids).float(), strict=True))
        parts: list[list[Tensor]] = [[] for _ in texts]
        for number, (index, _, keep) in enumerate(windows):
            parts[index].append(logits[number][keep])
        return [torch.cat(text_parts) for text_parts in parts]

    @torch.inference_mode()
    def score_ends(self, texts: Sequence[str]) -> dict[str, list[NDArray[np.float32]]]:
        """By standard, for each character of each text, the log-odds that a word ends there."""
        logits = [text_logits.cpu().numpy() for text_logits in self.eval().tag(texts)]
        return {
            standard: [end_log_odds(text_logits[:, head]) for text_logits in logits]
            for head, standard in enumerate(self.standards)
        }
