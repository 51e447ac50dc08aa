"""AdamW with a linear warm-up and decay."""

import torch
from torch import Tensor

from ..networks.tagger import Tagger
from .devices import has_fast_half
from .settings import TrainingSettings


class Optimizer:
    def __init__(self, tagger: Tagger, settings: TrainingSettings, total_steps: int) -> None:
        tables = set(tagger.encoder.table_parameters())
        self._parameters = list(tagger.parameters())
        others = [parameter for parameter in self._parameters if parameter not in tables]
        groups = [
            ([p for p in others if p.ndim > 1], settings.learn_rate, settings.weight_decay),
            ([p for p in others if p.ndim == 1], settings.learn_rate, 0.0),
            (tagger.encoder.table_parameters(), settings.table_learn_rate, settings.weight_decay),
        ]
        self._adam = torch.optim.AdamW(
            [{"params": p, "peak": rate, "weight_decay": decay} for p, rate, decay in groups if p],
            fused=True,
        )
        self._total_steps = total_steps
        self._warmup_steps = round(settings.warmup * total_steps)
        self._grad_clip = settings.grad_clip

        on_gpu = tagger.device.type == "cuda"
        # Cards older than Ampere have only float16, whose gradients need scaling.
        needs_scaling = on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._mixed = settings.mixed_precision and has_fast_half(tagger.device)
        self._half = torch.float16 if needs_scaling else torch.bfloat16
        self._device_type = tagger.device.type
        self._scaler = torch.amp.GradScaler(enabled=self._mixed and needs_scaling)

    def precision(self) -> torch.autocast:
        """The context for a forward pass."""
        return torch.autocast(self._device_type, self._half, enabled=self._mixed)

    def rate_factor(self, step: int) -> float:
        if step < self._warmup_steps:
            return (step + 1) / self._warmup_steps
        return (self._total_steps - step) / (self._total_steps - self._warmup_steps)

    def accumulate(self, loss: Tensor) -> None:
        self._scaler.scale(loss).backward()

    def update(self, step: int) -> None:
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * self.rate_factor(step)
        self._scaler.unscale_(self._adam)
        torch.nn.utils.clip_grad_norm_(self._parameters, self._grad_clip)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()

    def state_tensors(self) -> dict[str, Tensor]:
        return {
            f"{index}.{name}": tensor
            for index, state in self._adam.state_dict()["state"].items()
            for name, tensor in state.items()
        }

    def load_state_tensors(self, tensors: dict[str, Tensor]) -> None:
        saved = self._adam.state_dict()
        for key, tensor in tensors.items():
            index, name = key.split(".")
            saved["state"].setdefault(int(index), {})[name] = tensor
        self._adam.load_state_dict(saved)
