import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import DataLoader
from transformers import AutoTokenizer, BertTokenizer

from spacy_weidc import ConfigError, ModelError, Segmenter
from spacy_weidc.wobert import WoBertTokenizer

TEXT = "我喜欢大自然。"
WORDS = ["我", "喜欢", "大自然", "。"]
texts = st.lists(
    st.sampled_from([*"我喜欢大自然。e+, \n\u3000\x00\u200bİ😀\u0301鑫", "Playing", "CAFÉ"])
).map("".join)


def test_a_known_word_is_one_token_and_any_other_gets_pieces(tokenizer):
    assert tokenizer.tokenize(TEXT) == WORDS
    assert tokenizer.tokenize("我们 Playing 鑫") == ["我", "们", "play", "##ing", "[UNK]"]


def test_the_segmenter_decides_and_sees_the_original_text(vocab_file):
    seen = []
    tokenizer = WoBertTokenizer(vocab_file, lambda text: seen.append(text) or text.split("|"))
    assert tokenizer.tokenize("C++|喜|欢") == ["c++", "[UNK]", "喜", "[UNK]", "欢"]
    assert seen == ["C++|喜|欢"]
    assert "##ing" not in tokenizer.tokenize("##ing")


def test_the_embedded_model_is_the_default(vocab_file):
    assert WoBertTokenizer(vocab_file).tokenize(TEXT) == WORDS


def test_a_segmenter_that_changes_the_text_is_an_error(vocab_file):
    with pytest.raises(Exception, match="the text's own words in order, but gave '学'"):
        WoBertTokenizer(vocab_file, lambda text: ["学"]).tokenize("學")


@given(texts)
def test_without_words_it_is_bert(vocab_file, text):
    ours = WoBertTokenizer(vocab_file, lambda text: [])
    bert = BertTokenizer(vocab=ours.get_vocab())
    text = f"。{text}"
    assert ours(text, return_offsets_mapping=True) == bert(text, return_offsets_mapping=True)


def test_offsets_are_in_the_original_text(tokenizer):
    text = " 😀CAFÉ\x00 我喜欢[MASK]\n大自然" * 40
    encoded = tokenizer(text, return_offsets_mapping=True, add_special_tokens=False)
    written = [text[start:end] for start, end in encoded["offset_mapping"]]
    assert written == ["😀", "CAFÉ", "我", "喜欢", "[MASK]", "大自然"] * 40
    assert encoded.char_to_token(text.index("欢")) == 3


def test_pairs_padding_and_truncation(tokenizer):
    batch = tokenizer([TEXT, "我"], ["喜欢", "我"], padding=True, truncation=True, max_length=7)
    assert list(map(tokenizer.convert_ids_to_tokens, batch["input_ids"])) == [
        ["[CLS]", "我", "喜欢", "大自然", "[SEP]", "喜欢", "[SEP]"],
        ["[CLS]", "我", "[SEP]", "我", "[SEP]", "[PAD]", "[PAD]"],
    ]
    assert batch["token_type_ids"][0] == [0, 0, 0, 0, 0, 1, 1]
    assert batch["attention_mask"][1] == [1, 1, 1, 1, 1, 0, 0]


def test_it_is_saved_with_its_segmenter_and_added_tokens(vocab_file, tmp_path):
    segmenter = Segmenter.load(standard="ud_open", rules=False)
    segmenter.add_splits([["喜", "欢"]])
    tokenizer = WoBertTokenizer(vocab_file, segmenter.cut)
    tokenizer.add_tokens(["新词"])
    tokenizer.add_special_tokens({"extra_special_tokens": ["<T>"]})
    tokenizer.save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    assert loaded.tokenize("我喜欢新词<T>") == ["我", "喜", "欢", "新词", "<T>"]
    assert loaded.get_vocab() == tokenizer.get_vocab()
    assert loaded.all_special_tokens == tokenizer.all_special_tokens
    restored = loaded.pre_tokenize.__self__
    assert (restored.standard, restored.rules, restored.model) == (
        "ud_open",
        False,
        segmenter.model,
    )

    (tmp_path / "segmenter.zip").write_bytes(b"PK")
    with pytest.raises(ModelError, match=r"segmenter\.zip can't be read"):
        WoBertTokenizer.from_pretrained(tmp_path)
    (tmp_path / "segmenter.zip").unlink()
    with pytest.raises(ModelError, match=r"segmenter\.zip is missing"):
        WoBertTokenizer.from_pretrained(tmp_path)


def test_another_function_must_be_passed_again(vocab_file, tmp_path):
    WoBertTokenizer(vocab_file, str.split).save_pretrained(tmp_path)
    with pytest.raises(ConfigError, match="pass it to from_pretrained"):
        WoBertTokenizer.from_pretrained(tmp_path)
    loaded = WoBertTokenizer.from_pretrained(tmp_path, pre_tokenize=str.split)
    assert loaded.tokenize("喜欢 我喜欢") == ["喜欢", "我", "喜", "欢"]


def test_a_vocabulary_saved_on_windows_is_the_same(vocab_file, tokenizer, tmp_path):
    path = tmp_path / "vocab.txt"
    path.write_text(vocab_file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert WoBertTokenizer(path, list).get_vocab() == tokenizer.get_vocab()
    path.write_text("喜欢\n", "utf-8")
    with pytest.raises(ModelError, match=r"lacks \[UNK\]"):
        WoBertTokenizer(path, list)


def test_copies_and_workers_keep_the_words(tokenizer):
    for other in (pickle.loads(pickle.dumps(tokenizer)), copy.deepcopy(tokenizer), tokenizer):
        assert other.tokenize(TEXT) == WORDS
    batches = DataLoader([TEXT] * 4, 2, collate_fn=tokenizer, num_workers=2)
    assert [batch["input_ids"] for batch in batches] == [tokenizer([TEXT] * 2)["input_ids"]] * 2
