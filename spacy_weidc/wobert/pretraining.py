"""Continued pre-training by masked words."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ..errors import CorpusError, require
from ..text.files import DEFAULT_ENCODING, RAW_TEXT, files_in
from ..text.tags import NO_TAG
from .examples import Example, pad
from .fitting import Run, identify
from .loading import check_replaceable, load_config, load_tokenizer, longest_input, save_model
from .masked_model import load_masked_model, token_loss
from .raw_stream import MaskedStream, Masker, first_passages, hold_out_passages, read_passages
from .settings import FittingSettings, PretrainingSettings

_UNFINISHED = "unfinished"


def pretrain(
    name: str,
    texts: Sequence[Path],
    output: Path,
    settings: FittingSettings = FittingSettings(),  # noqa: B008 (it is frozen)
    pretraining: PretrainingSettings = PretrainingSettings(),  # noqa: B008
    *,
    dev: Path | None = None,
    encoding: str = DEFAULT_ENCODING,
    restart: bool = False,
) -> dict[str, float]:
    """Train the model `name` on files and folders of raw text, or resume, and save it as `output`.

    Returns the `steps` taken, and the held-out `loss_before` and `loss_after` them.
    """
    require(settings.max_epochs is None, "max_epochs", settings.max_epochs, "null for a stream")
    if not (output / _UNFINISHED).is_dir():
        check_replaceable(output)
    files = files_in(texts, RAW_TEXT)
    sizes = [str(file.stat().st_size) for file in files]
    if dev is None:
        held_out = hold_out_passages(files, encoding, pretraining.dev_chars)
    else:
        dev_text = read_passages(files_in([dev], RAW_TEXT), encoding)
        held_out = first_passages(dev_text, pretraining.dev_chars)
    opening = first_passages(read_passages(files, encoding), pretraining.dev_chars)
    if not opening or not held_out:
        raise CorpusError(f"{dev if opening else ', '.join(map(str, texts))} holds no text")

    config, tokenizer = load_config(name, layers=settings.layers), load_tokenizer(name)
    torch.manual_seed(settings.seed)
    model = load_masked_model(name, config)
    length, longest = settings.max_length, longest_input(model)
    require(length <= (longest or length), "training.max_length", length, f"at most {longest}")
    masker = Masker(tokenizer, length, pretraining.mask_share)
    dev_examples = masker(held_out, 0)
    if not any((example["labels"] != NO_TAG).any() for example in dev_examples):
        raise CorpusError("the held-out text is too short to mask a word in; give more")

    # Reading all of a large corpus for a digest would take hours, so its sizes stand for the rest.
    run_id = identify(model, [settings, pretraining], [*sizes, *opening, *held_out])
    run = Run(settings, output / _UNFINISHED, run_id, restart=restart)
    before = _held_out_loss(run, model, dev_examples, tokenizer.pad_token_id)
    if run.is_first:
        print(f"Held-out loss before training: {before:.4f}", file=sys.stderr)
    sizes_file = run.folder / f"blocks-{os.environ.get('RANK', 0)}.json"
    stream = MaskedStream(
        files, encoding, masker, frozenset(held_out), settings.seed, run.examples_seen, sizes_file
    )
    steps = run.fit(model, stream, tokenizer.pad_token_id, token_loss)
    after = _held_out_loss(run, model, dev_examples, tokenizer.pad_token_id)
    result = {"steps": steps, "loss_before": before, "loss_after": after}
    if run.is_first:
        save_model(model, tokenizer, output)
        (output / "pretraining.json").write_text(json.dumps(result, indent=2) + "\n", "utf-8")
    run.finish()
    return result


def _held_out_loss(run: Run, model: Any, examples: list[Example], pad_id: int) -> float:
    total = masked = 0.0
    with run.predicting(model):
        for example in examples:
            inputs = {key: rows.to(run.device) for key, rows in pad([example], pad_id).items()}
            count = (inputs["labels"] != NO_TAG).sum().item()
            total, masked = total + token_loss(model, inputs).item() * count, masked + count
    return total / masked
