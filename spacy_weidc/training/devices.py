"""Where to compute, and at what precision."""

import torch

from ..errors import ConfigError, require

DEVICES = ("auto", "cpu", "cuda")


def choose_device(name: str) -> torch.device:
    require(name in DEVICES, "device", name, f"one of {', '.join(DEVICES)}")
    if name == "cuda" and not torch.cuda.is_available():
        raise ConfigError("device is 'cuda', but torch finds no GPU")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def has_fast_half(device: torch.device) -> bool:
    """Whether 16-bit products beat 32-bit ones. Without hardware for them they are far slower."""
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
