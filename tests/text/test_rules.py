"""The rules hold whatever the tagger says, so these run under two that are always wrong."""

from itertools import accumulate

import numpy as np
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_weidc.runtime.cutting import Cuts
from spacy_weidc.text.sentence_starts import sentence_starts

CLUSTER_PARTS = (
    "好a1.👨👩🇨🇳🏽\u200d\u200c\ufe0f\u20e3\u0301\u0600\u1100\u1161\u11a8가क\u094dिกำ\0ℹ，"
)


class Stubborn:
    gap = 1

    def __init__(self, score):
        self.score = score

    def score_ends(self, stream, standard):
        scores = np.full(len(stream), self.score, dtype=np.float32)
        is_space = np.array([char == " " for char in stream + " "])
        scores[is_space[1:]], scores[is_space[:-1]] = np.inf, -np.inf
        return scores


def cut(text, score):
    return Cuts([text], Stubborn(score), "pku", rules=True, matchers=None).words()[0]


@pytest.mark.parametrize("score", [30, -30])
@pytest.mark.parametrize(
    "word",
    [
        "https://example.org/wiki/A_(b)?x=1,2&y=%E4%B8%AD#top",
        "ftp://user:key@example.org:21/",
        "example.org/a?b",
        "localhost:8080",
        "ｗｗｗ．example．org",
        "58.com",
        "51.la",
        "91.gov.cn",
        "1.img.example.com",
        "www.7-11.example",
        "ec2-54-12.a--b.example.com",
        "xn--fsqu00a.xn--fiqs8s",
        "chrome-extension://abc/{id}/x?a[b]=c^d",
        "git+https://example.org/?next=http://example.com",
        "http://[2001:db8::1]/",
        "ｈｔｔｐ：／／ａ．ｃｏｍ",
        "USD48,000",
        "node.js-based",
        "co\u00adoperate",
        "well\u2011known",
        "H₂O",
        "80's",
        "münchen.example",
        "first.last+tag@mail-1.example.org",
        "198.51.100.7",
        "198.51.100.7:8080",
        "2001:db8::8a2e:370:7334",
        "::1",
        "iPhone15",
        "Wi-Fi",
        "don’t",
        "AT&T",
        "snake_case",
        "Go",
        "2.5kg",
        "nai\u0308ve",
        "Ελλάδα",
        "नमस्ते",
        "한국어",
        "コーヒー",
        "👩🏽‍💻",
        "🇨🇳",
        "7️⃣",
        "...",
        "，",
        "\ufffd",
    ],
)
def test_these_are_words_by_themselves(word, score):
    assert cut(f"看{word}吧", score) == ["看", word, "吧"]


@pytest.mark.parametrize(
    "number", ["3.14", "1,234,567.5", "42%", "0.3‰", "１２．５％", "12:30", "٣٤"]
)
def test_a_number_is_unbroken_and_its_edges_are_the_taggers(number):
    assert cut(f"约{number}万", 30) == ["约", number, "万"]
    assert cut("第3.5万", -30) == ["第3.5万"]


@pytest.mark.parametrize(
    "expected",
    [
        "( http://example.org/a ) .",
        "http://example.org/ 北",
        "http://example.org , www.example.org ! 好",
        "me@example.org . 好",
        "1 , 2 , 34 , 5678",
        "1 . apple",
        "1 . go",
        "2 . www.example.org",
        "app - https://example.org/x",
        "2024 http://example.org HTTPS://example.com",
        "a http://example.org/x [ doge ]",
        "http://example.org/x ~ ~",
        "me@example.org - 好",
        "std : : vector",
        "🇨🇳 🇫🇷 😀 😀",
        "葛\U000e0100 ， 好",
    ],
)
def test_neighbours_are_not_swallowed(expected):
    assert cut(expected.replace(" ", ""), 30) == expected.split()


def test_a_chinese_word_may_hold_capitals_and_a_name_dot():
    assert cut("卡拉OK、T恤、马克·吐温", -30) == ["卡拉OK", "、", "T恤", "、", "马克·吐温"]


@settings(max_examples=600)
@given(st.text(st.sampled_from(CLUSTER_PARTS) | st.characters(), max_size=12))
def test_no_grapheme_cluster_is_cut(text):
    for run in text.split():
        edges = set(accumulate(map(len, cut(run, 30))))
        assert edges <= set(accumulate(map(len, regex.findall(r"\X", run))))


@pytest.mark.parametrize(
    "expected",
    [
        "下雨了。|走吧！？|好",
        "他说：“走吧。”|我们走了。",
        "「真的？」 |是。\n\n|标题\r\n|正文",
        '他说"好。"|"走吧。"|完。',
        "《谁来了？》是本书。|“好！”，他说……然后走了",
        "读了《你好！世界》这本书。 ”|[好!]|完",
        "\n 长3.5米。 ",
    ],
)
def test_sentences(expected):
    lengths = map(len, expected.split("|")[:-1])
    assert sentence_starts(expected.replace("|", "")) == list(accumulate(lengths))
