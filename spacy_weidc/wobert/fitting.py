"""Running transformers' Trainer with our settings, and resuming it."""

import hashlib
import json
import math
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from torch import Tensor
from torch.utils.data import IterableDataset
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from ..errors import ConfigError, ModelError
from ..networks.pretrained import quiet_transformers
from ..text.files import replacing
from ..training.devices import choose_device, has_fast_half
from .examples import Epochs, Example, pad, seed_for
from .settings import FittingSettings

FORMAT = 1
Loss = Callable[[Any, dict[str, Tensor]], Tensor]


def own_loss(model: Any, inputs: dict[str, Tensor]) -> Tensor:
    return model(**inputs).loss


def identify(model: Any, settings: Sequence[Any], data: Iterable[str]) -> str:
    """A digest of the first weights, the settings that decide a result, and the data."""
    free = ("device", "mixed_precision", "checkpoint_seconds")
    # Defaults are left out, so that a later release's new settings don't change the digest.
    changed = [dict(asdict(part).items() - asdict(type(part)()).items()) for part in settings]
    deciding = [{key: part[key] for key in part if key not in free} for part in changed]
    digest = hashlib.sha256(json.dumps(deciding, sort_keys=True).encode())
    for name, weight in sorted(model.base_model.state_dict().items()):
        # A missing pooler is drawn at random, which another torch may do differently.
        if "pooler" not in name:
            digest.update(weight.cpu().contiguous().numpy())
    for text in data:
        digest.update(text.encode() + b"\n")
    return digest.hexdigest()


class Run:
    """One training run, whose state is kept in `folder` until `finish`."""

    def __init__(
        self, settings: FittingSettings, folder: Path, run_id: str, *, restart: bool = False
    ) -> None:
        self.folder, self._settings = folder, settings
        self.device = choose_device(settings.device)
        self._half = settings.mixed_precision and has_fast_half(self.device)
        # Cards older than Ampere have only float16.
        self._is_old = self.device.type == "cuda" and not torch.cuda.is_bf16_supported(False)
        self._arguments = self._training_arguments()
        self.device, self.is_first = self._arguments.device, self._arguments.process_index == 0
        with self._arguments.main_process_first(local=False):
            self._claim(run_id, restart and self.is_first)
        finished = (path.parent for path in folder.glob("checkpoint-*/whole"))
        self._checkpoint = max(finished, key=_step, default=None)

    @property
    def examples_seen(self) -> int:
        return _step(self._checkpoint) * self._examples_a_step() if self._checkpoint else 0

    def fit_epochs(self, model: Any, examples: list[Example], pad_id: int, loss: Loss) -> int:
        """Returns the steps taken."""
        settings = self._settings
        if settings.max_epochs:
            steps = math.ceil(settings.max_epochs * len(examples) / self._examples_a_step())
            self._arguments.max_steps = min(steps, settings.max_steps or steps)
        stream = Epochs(examples, settings.batch_size, settings.seed, self.examples_seen)
        return self.fit(model, stream, pad_id, loss)

    def fit(self, model: Any, examples: IterableDataset[Example], pad_id: int, loss: Loss) -> int:
        """The same for an endless stream, which must start after `examples_seen`."""
        arguments, settings = self._arguments, self._settings
        trainer = _Trainer(
            model,
            arguments,
            lambda batch: pad(batch, pad_id),
            examples,
            callbacks=[_SeedEachStep(), _Checkpoints(settings.checkpoint_seconds)],
        )
        trainer.loss, trainer.model_accepts_loss_kwargs = loss, False
        trainer.remove_callback(PrinterCallback)
        if self._checkpoint and self.is_first:
            print(f"Resuming from step {_step(self._checkpoint)}", file=sys.stderr)
        with quiet_transformers():
            trainer.train(resume_from_checkpoint=self._checkpoint and str(self._checkpoint))
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
        return trainer.state.global_step

    @contextmanager
    def predicting(self, model: Any) -> Iterator[None]:
        model.to(self.device).eval()
        half = torch.float16 if self._is_old else torch.bfloat16
        with torch.no_grad(), torch.autocast(self.device.type, half, enabled=self._half):
            yield

    def finish(self) -> None:
        if self.is_first:
            shutil.rmtree(self.folder)

    def _examples_a_step(self) -> int:
        arguments = self._arguments
        return arguments.train_batch_size * self._settings.accumulation * arguments.world_size

    def _claim(self, run_id: str, restart: bool) -> None:
        record, expected = self.folder / "run.json", {"format": FORMAT, "run": run_id}
        if not record.exists() and self.folder.exists() and any(self.folder.iterdir()):
            raise FileExistsError(f"{self.folder} holds other files; choose another --output")
        if record.exists() and (restart or not any(self.folder.glob("checkpoint-*/whole"))):
            if self.is_first:
                shutil.rmtree(self.folder)
        elif record.exists() and record.read_text("utf-8") != json.dumps(expected):
            raise ModelError(
                f"{self.folder} is from a run with another model, settings or data; "
                "discard it with --restart, or choose another --output"
            )
        if self.is_first:
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(record) as scratch:
                scratch.write_text(json.dumps(expected), "utf-8")

    def _training_arguments(self) -> TrainingArguments:
        settings = self._settings
        return TrainingArguments(
            str(self.folder),
            seed=settings.seed,
            use_cpu=self.device.type == "cpu",
            bf16=self._half and not self._is_old,
            fp16=self._half and self._is_old,
            max_steps=settings.max_steps or -1,
            per_device_train_batch_size=settings.batch_size,
            gradient_accumulation_steps=settings.accumulation,
            learning_rate=settings.learn_rate,
            lr_scheduler_type={"constant": "constant_with_warmup"}.get(settings.schedule, "linear"),
            warmup_steps=settings.warmup,
            weight_decay=settings.weight_decay,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=not sys.stderr.isatty(),
            ignore_data_skip=True,
            remove_unused_columns=False,
            dataloader_pin_memory=self.device.type == "cuda",
            accelerator_config={"dispatch_batches": False},
        )


class _Trainer(Trainer):
    loss: Loss

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Tensor:
        loss = self.loss(model, inputs)
        if not loss.isfinite().all():
            raise ConfigError(f"the loss became {loss.mean().item()}; lower training.learn_rate")
        return loss


class _SeedEachStep(TrainerCallback):
    """So that a resumed run drops out the same places as an unbroken one."""

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        torch.manual_seed(seed_for(args.seed, state.global_step, args.process_index))


class _Checkpoints(TrainerCallback):
    """Saves by the clock, and drops a checkpoint only when the next one is whole."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._saved_at = seconds, time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        is_due = time.monotonic() - self._saved_at >= self._seconds
        # All processes must take the same decision.
        (control.should_save,) = broadcast_object_list([is_due])

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._saved_at = time.monotonic()
        if state.is_world_process_zero:
            latest = Path(args.output_dir, f"checkpoint-{state.global_step}")
            (latest / "whole").touch()
            for earlier in set(latest.parent.glob("checkpoint-*")) - {latest}:
                shutil.rmtree(earlier)


def _step(checkpoint: Path) -> int:
    return int(checkpoint.name.removeprefix("checkpoint-"))
