"""The one training loop, for every encoder."""

import copy
import hashlib
import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice, repeat
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from ..errors import ConfigError
from ..networks.tagger import Tagger
from ..text.corpus import Sentence, cut_to_length
from ..text.scores import score_words, words_ending_at
from .batches import BatchPlan, make_batch
from .checkpoint import Progress, load_checkpoint, save_checkpoint
from .devices import choose_device
from .loss import soft_cross_entropy
from .optimizer import Optimizer
from .settings import TrainingSettings

Loss = Callable[[Tensor, Tensor | None, Tensor], Tensor]


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """Text segmented to one standard. `labelled` carries a model's probabilities."""

    standard: str
    gold: Sequence[Sentence]
    dev: Sequence[Sentence]
    labelled: Sequence[Sentence] = ()

    def texts(self) -> list[str]:
        return [sentence.text for sentence in (*self.gold, *self.labelled)]


class Trainer:
    """Trains `tagger` in place. An epoch is one pass over the gold text."""

    def __init__(
        self, tagger: Tagger, data: TrainingData, loss: Loss, settings: TrainingSettings
    ) -> None:
        self.tagger = tagger.to(choose_device(settings.device))
        self.teacher: Tagger | None = None
        self.progress = Progress()
        self._data, self._loss, self._settings = data, loss, settings
        self._head = tagger.standards.index(data.standard)
        gold_share = settings.gold_share if data.labelled else 1
        self._gold = self._plan(data.gold, gold_share)
        self._labelled = self._plan(data.labelled, 1 - gold_share) if data.labelled else None
        # Passes differ by a few batches; the first stands for all in the schedule.
        planned_steps = len(self._gold.one_pass(0)) * settings.max_epochs
        self._total_steps = min(planned_steps, settings.max_steps or planned_steps)
        self._optimizer = Optimizer(self.tagger, settings, self._total_steps)

    def run(
        self, *, checkpoint: Path, on_best: Callable[[Tagger], None], recipe: str = ""
    ) -> Progress:
        """Train to the end, from `checkpoint` if it exists. It is removed on success.

        `recipe` describes how the tagger and the loss were built. A checkpoint
        is refused unless it has the same recipe, settings and data.
        """
        run_id = self._run_id(recipe)
        if checkpoint.exists():
            self._restore(checkpoint, run_id)
            print(f"Resuming from step {self.progress.step}", file=sys.stderr)
        saved_at = time.monotonic()
        for _ in self._work(on_best):
            if time.monotonic() - saved_at >= self._settings.checkpoint_seconds:
                self._save(checkpoint, run_id)
                saved_at = time.monotonic()
        checkpoint.unlink(missing_ok=True)
        return self.progress

    def _work(self, on_best: Callable[[Tagger], None]) -> Iterator[None]:
        """Train, yielding wherever the state is fit to be saved."""
        progress = self.progress
        stream = self._labelled.endless() if self._labelled else repeat([])
        labelled = islice(stream, progress.step, None)
        with tqdm(total=self._total_steps, initial=progress.step, unit="step", disable=None) as bar:
            while not self._finished():
                batches = self._gold.one_pass(len(progress.epochs))[progress.epoch_step :]
                self.tagger.train()
                bar.set_description(f"epoch {len(progress.epochs) + 1}")
                for gold in batches[: self._total_steps - progress.step]:
                    self._step(gold, next(labelled))
                    bar.set_postfix(loss=progress.epoch_loss_sum / progress.epoch_step)
                    bar.update()
                    yield
                self._end_epoch(on_best)
                yield

    def _finished(self) -> bool:
        progress, settings = self.progress, self._settings
        epochs = len(progress.epochs)
        return not progress.epoch_step and (
            epochs >= settings.max_epochs
            or progress.step >= self._total_steps
            or epochs - progress.best_epoch >= (settings.patience or math.inf)
        )

    def _step(self, gold: Sequence[Sentence], labelled: Sequence[Sentence]) -> None:
        batch = make_batch(self.tagger, gold)
        with self._optimizer.precision():
            with torch.no_grad():
                taught = self.teacher(batch.ids)[:, :, self._head] if self.teacher else None
            loss = self._loss(self.tagger(batch.ids)[:, :, self._head], taught, batch.labels)
            if labelled:
                batch = make_batch(self.tagger, labelled)
                logits = self.tagger(batch.ids)[:, :, self._head]
                soft_loss = soft_cross_entropy(logits, batch.tag_probabilities, batch.labels)
                loss = torch.lerp(soft_loss, loss, self._settings.gold_share)
        if not math.isfinite(value := loss.item()):
            raise ConfigError(f"the loss became {value}; lower training.learn_rate")
        self._optimizer.update(loss, self.progress.step)
        self.progress.step += 1
        self.progress.epoch_step += 1
        self.progress.epoch_loss_sum += value

    def _end_epoch(self, on_best: Callable[[Tagger], None]) -> None:
        progress, settings = self.progress, self._settings
        epoch, dev_f = len(progress.epochs) + 1, self._dev_f()
        loss = progress.epoch_loss_sum / progress.epoch_step
        improved = epoch == 1 or dev_f - progress.best_f > settings.min_improvement
        progress.epochs.append(
            {"epoch": epoch, "step": progress.step, "loss": loss, "dev_f": dev_f}
        )
        progress.epoch_step, progress.epoch_loss_sum = 0, 0.0
        if improved:
            progress.best_epoch = epoch
            on_best(self.tagger)
        if settings.teacher == "last" or (settings.teacher == "best" and improved):
            self.teacher = self._frozen_copy()
        mark = "  (best)" if improved else ""
        tqdm.write(f"epoch {epoch:3}  loss {loss:.4f}  dev F {dev_f:.4f}{mark}", file=sys.stderr)

    def _dev_f(self) -> float:
        dev = self._data.dev
        scores = self.tagger.score_ends([sentence.text for sentence in dev])[self._data.standard]
        return score_words(
            (words_ending_at(text, ends > 0.5) for text, ends in dev),
            (words_ending_at(text, odds > 0) for (text, _), odds in zip(dev, scores, strict=True)),
        ).f

    def _frozen_copy(self) -> Tagger:
        return copy.deepcopy(self.tagger).eval().requires_grad_(False)

    def _plan(self, sentences: Sequence[Sentence], share: float) -> BatchPlan:
        settings = self._settings
        return BatchPlan(
            cut_to_length(sentences, min(settings.max_length, self.tagger.encoder.window)),
            max_chars=math.ceil(settings.batch_chars * share),
            max_rows=settings.batch_size and math.ceil(settings.batch_size * share),
            seed=settings.seed,
        )

    def _run_id(self, recipe: str) -> str:
        """A digest of all that must stay the same for a checkpoint to be this run's."""
        free = {"device", "mixed_precision", "checkpoint_seconds"}
        # Defaults are left out, so that a later release's new settings don't change the digest.
        changed = asdict(self._settings).items() - asdict(TrainingSettings()).items()
        settings = {key: value for key, value in changed if key not in free}
        described = [settings, self._data.standard, recipe]
        digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
        for part in (self._data.gold, self._data.dev, self._data.labelled):
            for text, ends in part:
                digest.update(text.encode() + ends.tobytes())
        return digest.hexdigest()

    def _save(self, path: Path, run_id: str) -> None:
        random_state = {"cpu": torch.get_rng_state()}
        if self.tagger.device.type == "cuda":
            random_state["cuda"] = torch.cuda.get_rng_state()
        parts = {
            "student": self.tagger.state_dict(),
            "teacher": self.teacher.state_dict() if self.teacher else {},
            "optimizer": self._optimizer.state_tensors(),
            "random": random_state,
        }
        save_checkpoint(path, run_id, self.progress, parts)

    def _restore(self, path: Path, run_id: str) -> None:
        self.progress, parts = load_checkpoint(path, run_id)
        self.tagger.load_state_dict(parts["student"])
        if "teacher" in parts:
            self.teacher = self._frozen_copy()
            self.teacher.load_state_dict(parts["teacher"])
        self._optimizer.load_state_tensors(parts["optimizer"])
        torch.set_rng_state(parts["random"]["cpu"])
        if "cuda" in parts["random"] and self.tagger.device.type == "cuda":
            torch.cuda.set_rng_state(parts["random"]["cuda"])
