import json
from itertools import islice

import pytest
from transformers import AutoTokenizer

from spacy_weidc import ModelError
from spacy_weidc.wobert import pretraining, raw_stream
from spacy_weidc.wobert.configs import read_settings
from spacy_weidc.wobert.masked_model import token_loss
from spacy_weidc.wobert.raw_stream import MaskedStream, Masker, read_passages
from spacy_weidc.wobert.settings import FittingSettings, PretrainingSettings

QUICK = {"max_length": 32, "batch_size": 4, "accumulation": 2, "learn_rate": 3e-3, "device": "cpu"}


def test_the_defaults_are_the_sources():
    stock, own = read_settings("pretrain", None, {}, "pretraining", PretrainingSettings)
    assert (stock, own) == (FittingSettings(), PretrainingSettings())
    assert (stock.learn_rate, stock.max_length) == (5e-6, 512)
    assert (stock.batch_size, stock.accumulation) == (16, 16)


@pytest.mark.parametrize("name", ["wobert", "wonezha"])
def test_the_held_out_loss_falls(weidc, request, sample, tmp_path, name):
    options = [f"--training.{key}={value}" for key, value in QUICK.items()]
    model, text = request.getfixturevalue(name), sample / "train.txt"
    options += ["--text", text, "--output", tmp_path, "--training.max_steps", 20]
    assert "20 steps took" in weidc("wobert", "pretrain", model, *options).stdout
    result = json.loads((tmp_path / "pretraining.json").read_text())
    assert result["loss_after"] < result["loss_before"] - 0.3
    assert AutoTokenizer.from_pretrained(tmp_path).tokenize("我们") == ["我们"]
    assert not (tmp_path / "unfinished").exists()
    assert weidc("wobert", "pretrain", model, *options).stderr == ""
    assert "--restart" in weidc("wobert", "pretrain", model, *options, "--training.seed=1").stderr
    assert "other files" in weidc("wobert", "init", model, *options[-6:-2]).stderr


def test_a_resumed_run_equals_an_unbroken_one(wobert, sample, tmp_path, monkeypatch, capsys):
    def run(name, **changes):
        settings = FittingSettings(**QUICK | changes, max_steps=6, checkpoint_seconds=0)
        pretraining.pretrain(wobert, [sample / "train.txt"], tmp_path / name, settings)
        return (tmp_path / name / "model.safetensors").read_bytes()

    steps = iter(range(9))

    def dying_loss(model, inputs):
        if model.training and next(steps, None) is None:
            raise ZeroDivisionError
        return token_loss(model, inputs)

    monkeypatch.setattr(raw_stream, "_BLOCK_CHARS", 300)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patch.setattr(pretraining, "token_loss", dying_loss)
        run("killed")
    (tmp_path / "killed" / "unfinished" / "checkpoint-5").mkdir()  # As if half written.
    with pytest.raises(ModelError, match="another model, settings or data"):
        run("killed", learn_rate=1e-3)
    assert run("killed") == run("unbroken")
    assert "Resuming from step 4" in capsys.readouterr().err


def test_the_stream_masks_whole_words_and_leaves_out_held_text(tokenizer, tmp_path):
    (tmp_path / "raw").write_text("喜欢大自然\n学习\n" * 300, "utf-8")
    masker = Masker(tokenizer, 42, 0.15)
    stream = MaskedStream([tmp_path / "raw"], "utf-8", masker, {"学习"}, 0, 0, tmp_path / "sizes")
    examples = list(islice(stream, 30))
    assert {len(example["input_ids"]) for example in examples} == {42}
    hidden = [int(id_) for example in examples for id_ in example["labels"] if id_ >= 0]
    assert set(tokenizer.convert_ids_to_tokens(hidden)) == {"喜欢", "大自然"}
    assert 0.1 < len(hidden) / (30 * 40) < 0.2


def test_every_file_is_read_whole(tmp_path):
    files = [tmp_path / str(number) for number in range(40)]
    for number, file in enumerate(files):
        file.write_text(f"{chr(0x4E00 + number) * 2500}\n\n" * (number % 3), "utf-8")
    expected = "".join(file.read_text("utf-8") for file in files).replace("\n", "")
    assert sorted("".join(read_passages(files, "utf-8"))) == sorted(expected)


@pytest.mark.parametrize(
    ("content", "option", "cause"),
    [
        (b" \n\n", "seed=0", "holds no text"),
        (
            b"a\n" * 300_000 + "我们".encode("gbk"),
            "seed=0",
            "line 300001, column 1 is not",
        ),
        ("我们去学校。".encode() * 99, "max_length=513", "max_length must be at most 512"),
        ("我们去学校。".encode() * 99, "steps=1", "training.steps is not a setting"),
    ],
    ids=["empty", "encoding", "length", "setting"],
)
def test_bad_input_is_named(weidc_error, wobert, tmp_path, content, option, cause):
    (tmp_path / "raw").write_bytes(content)
    options = ["--text", tmp_path / "raw", "--output", tmp_path / "out", f"--training.{option}"]
    assert cause in weidc_error("wobert", "pretrain", wobert, *options)
