import io

import pytest

from spacy_weidc import ConfigError, jieba


@pytest.fixture(autouse=True)
def fresh_dictionary():
    jieba._load.cache_clear()


def test_cut_keeps_white_space_as_jieba_does():
    expected = [" ", "我", "喜欢", " ", " ", "大自然", "\r\n"]
    assert (
        jieba.lcut(" 我喜欢  大自然\r\n") == list(jieba.cut("".join(expected).encode())) == expected
    )
    assert list(jieba.tokenize("我 喜欢")) == [("我", 0, 1), (" ", 1, 2), ("喜欢", 2, 4)]


def test_search_adds_shorter_words_with_their_offsets():
    jieba.add_word("Red Oak")
    text = "中华人民共和国 Red Oak"
    spans = list(jieba.tokenize(text, mode="search"))
    words = jieba.lcut_for_search(text)
    assert words == [text[start:end] for _, start, end in spans]
    assert {"中华", "人民", "共和国"} <= set(words)
    assert not {"民共", "和国"} & set(words)
    assert words[-4:] == [" ", "Red", "Oak", "Red Oak"]


def test_search_finds_the_users_words_inside_others():
    jieba.load_userdict(io.StringIO("晴岚润泽水\n岚润\n"))
    assert {"岚润", "晴岚润泽水"} <= set(jieba.cut_for_search("晴岚润泽水"))


def test_the_dictionary(tmp_path):
    (tmp_path / "words").write_text("晴岚润泽 5 nz\n", "utf-8-sig")
    jieba.load_userdict(str(tmp_path / "words"))
    jieba.load_userdict(io.BytesIO("\ufeff很香\r\n".encode()))
    jieba.add_word("我喜", tag="x")
    jieba.del_word("大自然")
    assert jieba.lcut("我喜欢大自然，晴岚润泽很香") == [
        "我喜",
        "欢",
        "大",
        "自然",
        "，",
        "晴岚润泽",
        "很香",
    ]


def test_a_huge_frequency_forces_a_word():
    jieba.add_word("和服", 5)
    assert "和服" not in jieba.lcut("提高质量和服务水平")
    jieba.add_word("和服", 10**8)
    assert "和服" in jieba.lcut("提高质量和服务水平")


@pytest.mark.parametrize("option", [{"cut_all": True}, {"HMM": False}, {"use_paddle": True}])
def test_what_cannot_be_honoured_is_refused_at_once(option):
    with pytest.raises(ConfigError, match=next(iter(option))):
        jieba.cut("你好", **option)
