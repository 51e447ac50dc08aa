import json

import pytest

from spacy_weidc.wobert import WoBertTokenizer
from spacy_weidc.wobert.vocabulary import initialize

SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
PIECES = [*"我喜欢大自然。们学习e+,", "喜欢", "大自然", "c++", "play", "##ing", "cafe", "[", "]"]


@pytest.fixture(scope="session")
def vocab_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "vocab.txt"
    path.write_text("\n".join(SPECIALS + PIECES) + "\n", "utf-8")
    return path


@pytest.fixture
def tokenizer(vocab_file, segmenter):
    return WoBertTokenizer(vocab_file, pre_tokenize=segmenter.cut)


@pytest.fixture(scope="session")
def wobert(tmp_path_factory, tiny_bert, sample):
    folder = tmp_path_factory.mktemp("models") / "wobert"
    initialize(tiny_bert, folder, texts=[sample / "train.txt"], words=100)
    return str(folder)


@pytest.fixture(scope="session")
def wonezha(tmp_path_factory, tiny_bert, sample):
    folder = tmp_path_factory.mktemp("models") / "wonezha"
    initialize(tiny_bert, folder, texts=[sample / "train.txt"], words=100, nezha=True)
    return str(folder)


@pytest.fixture(scope="session")
def rows(tmp_path_factory, sample_texts):
    """Eight texts with a label and a title each, the same in every split."""
    folder = tmp_path_factory.mktemp("rows")
    records = [
        {"text": text, "label": "甲乙"[number % 2], "title": text[:4]}
        for number, text in enumerate(sample_texts[:8])
    ]
    for split in ("train", "dev", "test"):
        lines = [json.dumps(record, ensure_ascii=False) for record in records]
        (folder / f"{split}.jsonl").write_text("\n".join(lines) + "\n", "utf-8")
    return folder
