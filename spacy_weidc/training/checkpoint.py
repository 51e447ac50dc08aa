"""An unfinished run in one safetensors file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..errors import ModelError
from ..text.files import replacing

FORMAT = 1


@dataclass
class Progress:
    step: int = 0
    epoch_step: int = 0
    epoch_loss_sum: float = 0.0
    #: For each finished epoch: its `epoch`, `step`, mean `loss` and `dev_f`.
    epochs: list[dict[str, float]] = field(default_factory=list)
    #: Counted from 1; 0 until an epoch has finished.
    best_epoch: int = 0

    @property
    def best_f(self) -> float:
        return self.epochs[self.best_epoch - 1]["dev_f"]


def save_checkpoint(
    path: Path, run_id: str, progress: Progress, parts: Mapping[str, Mapping[str, Tensor]]
) -> None:
    tensors = {
        f"{part}/{name}": tensor.contiguous()
        for part, named in parts.items()
        for name, tensor in named.items()
    }
    metadata = {"format": str(FORMAT), "run": run_id, "progress": json.dumps(asdict(progress))}
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        save_file(tensors, scratch, metadata)


def load_checkpoint(path: Path, run_id: str) -> tuple[Progress, dict[str, dict[str, Tensor]]]:
    remedy = "delete it, as weidc train --restart does, or choose another --output"
    parts: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata["format"] != str(FORMAT):
                raise ModelError(f"{path} has format {metadata['format']}; upgrade zh-weidc")
            if metadata["run"] != run_id:
                raise ModelError(f"{path} is from a run with other settings or data; {remedy}")
            for key in file.keys():  # noqa: SIM118 (the file is not iterable)
                part, name = key.split("/")
                parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
            return Progress(**json.loads(metadata["progress"])), parts
    except (SafetensorError, KeyError, json.JSONDecodeError) as error:
        raise ModelError(f"{path} is damaged ({error}); {remedy}") from error
