"""The B/I/E/S tagger: an encoder, one head for each segmentation standard, and a decoder."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..errors import require
from ..text.batching import length_batches, overlapping_windows, pad_rows
from ..text.decoding import DECODERS, Decoder
from ..text.tags import TagSet
from .crf import Crf
from .encoder import Encoder

# A processor wants its work to fit in cache, and a GPU wants much of it at once.
_CPU_BATCH_CHARS, _GPU_BATCH_CHARS = 2048, 32_768


class Tagger(nn.Module):
    """Tags words or, if it has `labels`, named entities."""

    def __init__(
        self,
        encoder: Encoder,
        standards: Sequence[str],
        *,
        decoder: str = "softmax",
        labels: Sequence[str] = (),
    ) -> None:
        super().__init__()
        require(decoder in DECODERS, "decoder", decoder, f"one of {', '.join(DECODERS)}")
        self.encoder = encoder
        self.standards = tuple(standards)
        self.tags = TagSet(tuple(labels))
        self.heads = nn.Linear(encoder.width, len(standards) * len(self.tags))
        self.crf = Crf(self.tags, len(standards)) if decoder == "crf" else None

    @property
    def device(self) -> torch.device:
        return self.heads.weight.device

    def forward(self, ids: Tensor) -> Tensor:
        """Map ids, `(batch, length)`, to logits, `(batch, length, standards, tags)`."""
        return self.heads(self.encoder(ids)).unflatten(-1, (len(self.standards), len(self.tags)))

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
        max_chars = _CPU_BATCH_CHARS if self.device.type == "cpu" else _GPU_BATCH_CHARS
        logits: dict[int, Tensor] = {}
        for batch in length_batches(range(len(windows)), lengths, max_chars=max_chars):
            ids = self.encode([windows[number][1] for number in batch])
            logits.update(zip(batch, self(ids).float().cpu(), strict=True))
        parts: list[list[Tensor]] = [[] for _ in texts]
        for number, (index, _, keep) in enumerate(windows):
            parts[index].append(logits[number][keep])
        return [torch.cat(text_parts) for text_parts in parts]

    @torch.inference_mode()
    def predict(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """`tag` without dropout or gradients."""
        return [text_logits.numpy() for text_logits in self.eval().tag(texts)]

    def decoder(self, head: int) -> Decoder:
        if self.crf is None:
            return Decoder(self.tags)
        return Decoder(self.tags, self.crf.transitions[head].detach().float().cpu().numpy())

    def score_ends(self, texts: Sequence[str]) -> dict[str, list[NDArray[np.float32]]]:
        """By standard, for each character of each text, the log-odds that a word ends there."""
        logits = self.predict(texts)
        return {
            standard: self.decoder(head).end_scores([rows[:, head] for rows in logits])
            for head, standard in enumerate(self.standards)
        }
