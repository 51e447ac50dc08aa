"""Title generation, as on CSL and LCSTS."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from ...errors import require
from ...text.tags import NO_TAG
from ..examples import Example
from ..masked_model import token_loss
from ..titling import TitleWriter, load_unilm
from .rows import Row, read_rows
from .task import Task, encode

_ROUGE = {"ROUGE-L": "rougeL", "ROUGE-1": "rouge1", "ROUGE-2": "rouge2"}


class Titles(Task[Row]):
    suffix = ".jsonl"
    loss = staticmethod(token_loss)

    def read(self, path: Path, encoding: str) -> list[Row]:
        return read_rows(path, "title", encoding)

    def load_model(self, name: str, config: Any) -> Any:
        title_length = self.settings.title_length
        room = self.fitting.max_length - 3
        require(title_length < room, "task.title_length", title_length, f"below {room}")
        config.update({"source_length": room - title_length, "title_length": title_length})
        return load_unilm(name, config)

    def examples(self, tokenizer: Any) -> list[Example]:
        texts, titles = zip(*self.train, strict=True)
        title_length = self.settings.title_length
        sources = encode(tokenizer, texts, self.fitting.max_length - title_length - 1)
        targets = encode(tokenizer, titles, title_length + 2)
        # The writer never gives [UNK], so it must learn to go on without it.
        dropped = {tokenizer.cls_token_id, tokenizer.unk_token_id}
        return [
            unilm_example(source["input_ids"], [i for i in target["input_ids"] if i not in dropped])
            for source, target in zip(sources, targets, strict=True)
        ]

    def score(self, model: Any, tokenizer: Any) -> dict[str, float]:
        texts, titles = zip(*self.scored, strict=True)
        writer = TitleWriter(model, tokenizer)
        return {
            f"{name}, beam {beams}": value
            for beams in range(1, self.settings.beams + 1)
            for name, value in score_titles(titles, writer.write(texts, beams=beams)).items()
        }


def unilm_example(source: list[int], target: list[int]) -> Example:
    """Each token from the source's last one on predicts the next. Both parts end in [SEP]."""
    ids = source + target[:-1]
    return {
        "input_ids": ids,
        "token_type_ids": [0] * len(source) + [1] * (len(target) - 1),
        "attention_mask": [1] * len(ids),
        "labels": [NO_TAG] * (len(source) - 1) + target,
    }


def score_titles(gold: Sequence[str], written: Sequence[str]) -> dict[str, float]:
    """Mean ROUGE F and corpus BLEU over characters, without case or white space."""
    scorer = RougeScorer(list(_ROUGE.values()), tokenizer=_Characters())
    rouge = [scorer.score(*pair) for pair in zip(gold, written, strict=True)]
    bleu = BLEU(lowercase=True, tokenize="char").corpus_score(list(written), [list(gold)])
    means = {name: 100 * fmean(row[key].fmeasure for row in rouge) for name, key in _ROUGE.items()}
    return means | {"BLEU": bleu.score}


class _Characters:
    def tokenize(self, text: str) -> list[str]:
        return list("".join(text.lower().split()))
