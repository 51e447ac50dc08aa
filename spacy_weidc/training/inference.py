"""Trading a little precision for speed, where a tagger only labels text."""

import torch
from torch import Tensor, nn

from ..networks.tagger import Tagger
from .devices import has_fast_half


def for_fast_inference(tagger: Tagger, device: torch.device) -> Tagger:
    """Convert `tagger` in place to the cheapest arithmetic that `device` has hardware for."""
    tagger.to(device).eval()
    if tagger.encoder.kind == "conv":
        return tagger
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_vnni"):
        for module in list(tagger.encoder.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, Int8Linear(child))
    if has_fast_half(device):
        tagger.to(torch.float16 if device.type == "cuda" else torch.bfloat16)
    return tagger


class Int8Linear(nn.Module):
    """One scale for each input row and each output channel: BERT's outliers need both."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scale = _round_rows(linear.weight.detach())
        self._weight, self._scale, self._bias = weight.T, scale.T, linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scale = _round_rows(inputs.flatten(end_dim=-2).float())
        products = torch._int_mm(rows, self._weight).float().mul_(scale)
        torch.addcmul(self._bias, products, self._scale, out=products)
        return products.to(inputs.dtype).unflatten(0, inputs.shape[:-1])


def _round_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scale = matrix.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / scale).round_().to(torch.int8), scale
