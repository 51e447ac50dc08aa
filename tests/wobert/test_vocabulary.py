import shutil
from pathlib import Path

import pytest
import torch
import transformers
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from spacy_weidc.wobert import WoBertTokenizer
from spacy_weidc.wobert.vocabulary import initialize

SIZES = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}


def save_base(folder, tiny_bert, kind, **sizes):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bert)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    model = AutoModelForMaskedLM.from_config(config)
    torch.nn.init.normal_(model.get_output_embeddings().bias)
    model.save_pretrained(folder)
    ids = tokenizer.get_vocab()
    # As most Chinese models are published: no tokenizer is named.
    (folder / "vocab.txt").write_text("\n".join(sorted(ids, key=ids.get)), "utf-8")
    return model, ids


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("bert", SIZES),
        ("bert", SIZES | {"tie_word_embeddings": False}),
        ("nezha", SIZES),
        ("albert", SIZES),
        ("electra", SIZES),
        ("roberta", SIZES),
        ("distilbert", {"dim": 8, "n_layers": 1, "n_heads": 1, "hidden_dim": 8}),
    ],
)
def test_a_word_starts_as_the_mean_of_its_characters(tiny_bert, tmp_path, kind, sizes):
    base, old = save_base(tmp_path / "base", tiny_bert, kind, **sizes)
    (tmp_path / "text").write_text("学校 我们 我们 学生 abc 我 饕餮 饕餮\n", "utf-8")
    arguments = {"texts": [tmp_path / "text"], "words": 2, "pre_tokenize": str.split}
    assert initialize(str(tmp_path / "base"), tmp_path / "out", **arguments) == ["我们", "学校"]

    longest = AutoTokenizer.from_pretrained(tmp_path / "out", pre_tokenize=list).model_max_length
    assert min(longest, 999) == {"roberta": 510, "nezha": 999}.get(kind, 512)
    new = WoBertTokenizer(tmp_path / "out" / "vocab.txt", list).get_vocab()
    assert set(new) == set(old) - {"##们"} | {"我们", "学校"}
    model = AutoModelForMaskedLM.from_pretrained(tmp_path / "out")
    for table in (
        lambda model: model.get_input_embeddings().weight,
        lambda model: model.get_output_embeddings().weight,
        lambda model: model.get_output_embeddings().bias,
    ):
        before, after = table(base), table(model)
        torch.testing.assert_close(after[new["我们"]], (before[old["我"]] + before[old["们"]]) / 2)
        assert all(torch.equal(after[new[piece]], before[old[piece]]) for piece in {*old} & {*new})


def test_the_folder_loads_with_the_auto_classes_and_keeps_the_pooler(wobert, tiny_bert):
    model, tokenizer = AutoModel.from_pretrained(wobert), AutoTokenizer.from_pretrained(wobert)
    assert model(**tokenizer("我们", return_tensors="pt")).last_hidden_state.shape[1] == 3
    pooler = AutoModel.from_pretrained(tiny_bert).pooler
    assert torch.equal(model.pooler.dense.weight, pooler.dense.weight)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("我们 3 r\r\n学校 90 n\r\n学生 10 n\r\n", ["学校", "学生"]),
        ("我们\t3\n学校\t0\n", ["我们"]),
        ("学生\n我们\n学校\n", ["学生", "我们"]),
    ],
)
def test_words_from_a_list(weidc, tiny_bert, tmp_path, lines, expected):
    (tmp_path / "list").write_bytes(lines.encode("utf-8-sig"))
    options = ["--word-list", tmp_path / "list", "--words", 2, "--standard", "ud_open"]
    weidc("wobert", "init", tiny_bert, *options, "--output", tmp_path / "out")
    pieces = (tmp_path / "out" / "vocab.txt").read_text("utf-8").split()
    assert [piece for piece in pieces if piece[1:] and not piece.isascii()] == expected


def test_bad_input_is_named(weidc_error, tiny_bert, sample, tmp_path):
    def error(base, text=sample / "train.txt", output=tmp_path / "out"):
        return weidc_error("wobert", "init", base, "--text", text, "--output", output)

    transformers.GPT2Config().save_pretrained(tmp_path / "gpt")
    assert "is a gpt2 model, not an encoder of BERT's family" in error(tmp_path / "gpt")
    (tmp_path / "empty").touch()
    assert "holds no Chinese words" in error(tiny_bert, tmp_path / "empty")
    assert "--text or --word-list" in weidc_error("wobert", "init", tiny_bert, "-o", tmp_path / "o")
    assert "holds other files" in error(tiny_bert, output=tiny_bert)
    assert "neither a folder nor a hub name" in error(tmp_path / "mistyped")

    pickled = Path(shutil.copytree(tiny_bert, tmp_path / "pickled"))
    torch.save(AutoModel.from_pretrained(tiny_bert).state_dict(), pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    assert "Pickled weights are not loaded" in error(pickled)
    assert not (tmp_path / "out").exists()
