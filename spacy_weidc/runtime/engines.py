"""Running a stored tagger: the small one on ONNX Runtime, BERT on torch."""

import os
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import needing_train_extra
from ..text.alphabet import PADDING, Alphabet
from ..text.tags import end_log_odds
from .model_files import ALPHABET, ONNX_NETWORK, ModelFiles

# Small enough that a layer's vectors stay in the processor's cache.
_CHUNK = 1024


class Engine(Protocol):
    #: How much white space must lie between the runs of a stream.
    gap: int

    def score_ends(self, stream: str, standard: str) -> NDArray[np.float32]:
        """For each character, the log-odds that a word ends there; -inf for white space."""


def open_engine(model: ModelFiles) -> Engine:
    return OnnxEngine(model) if ONNX_NETWORK in model.files else TorchEngine(model)


class OnnxEngine:
    def __init__(self, model: ModelFiles) -> None:
        # Unless told before it starts, ONNX Runtime sends usage reports over the network.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Chunks are too small to share out, and a session without a pool survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            model.files[ONNX_NETWORK], options, providers=["CPUExecutionProvider"]
        )
        self._alphabet = Alphabet.from_bytes(model.files[ALPHABET])
        self._standards: Sequence[str] = model.standards
        self._margin: int = model.encoder["margin"]
        self.gap: int = model.encoder["gap"]

    def score_ends(self, stream: str, standard: str) -> NDArray[np.float32]:
        head, margin = self._standards.index(standard), self._margin
        ids = self._alphabet.encode(" " * margin + stream + " " * (margin + 1))
        scores = np.empty(len(stream), dtype=np.float32)
        for start in range(0, len(stream), _CHUNK):
            # One character more: the boundary after a chunk's last depends on the next one's tag.
            chunk = ids[start : start + _CHUNK + 1 + 2 * margin]
            (logits,) = self._session.run(None, {"ids": chunk})
            scores[start : start + _CHUNK] = end_log_odds(logits[:, head])[:-1]
        is_space = ids[margin:-margin] == PADDING
        scores[is_space[1:]] = np.inf
        scores[is_space[:-1]] = -np.inf
        return scores


class TorchEngine:
    gap = 1

    def __init__(self, model: ModelFiles) -> None:
        with needing_train_extra("a BERT pipeline"):
            from ..training.storage import load_tagger

            self._tagger = load_tagger(model)
        self._process = os.getpid()

    def score_ends(self, stream: str, standard: str) -> NDArray[np.float32]:
        import torch

        if os.getpid() != self._process:
            # A forked child would wait for ever on its parent's thread pool.
            torch.set_num_threads(1)
        scores = np.full(len(stream), -np.inf, dtype=np.float32)
        if runs := stream.split():
            is_real = self._tagger.encoder.alphabet.encode(stream) != PADDING
            scores[is_real] = np.concatenate(self._tagger.score_ends(runs)[standard])
        return scores
