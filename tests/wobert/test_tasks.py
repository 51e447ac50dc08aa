import json

import pytest

from spacy_weidc import CorpusError, ModelError
from spacy_weidc.text.tags import Entity
from spacy_weidc.wobert import TitleWriter
from spacy_weidc.wobert.loading import load_config
from spacy_weidc.wobert.tasks.comparison import markdown
from spacy_weidc.wobert.tasks.entities import over_tokens
from spacy_weidc.wobert.tasks.rows import Row, read_rows
from spacy_weidc.wobert.tasks.titles import score_titles


@pytest.fixture
def compare(weidc, tmp_path):
    def run(task, models, data, epochs, *options):
        budget = ["--training.max_epochs", epochs, "--training.learn_rate", 1e-2, *options]
        budget += ["--training.batch_size", 8]
        return weidc("wobert", task, *models, "--data", data, "--output", tmp_path, *budget)

    run.results = lambda: [
        json.loads(p.read_text()) for p in sorted(tmp_path.glob("*/result.json"))
    ]
    return run


def test_both_models_learn_to_classify_under_one_budget(compare, tiny_bert, wobert, rows, tmp_path):
    first = compare("classify", [tiny_bert, wobert], rows, 50)
    assert "| Accuracy | 100.00 | 100.00 |" in first.stdout
    assert first.stdout == (tmp_path / "comparison.md").read_text("utf-8")
    characters, words = compare.results()
    assert characters["steps"] == words["steps"] == 50
    assert characters["mean_tokens"] > words["mean_tokens"]

    again = compare("classify", [tiny_bert, wobert], rows, 50)
    assert (again.stdout, again.stderr) == (first.stdout, "")
    rescored = compare("classify", [wobert], rows, 50, "--task.scored_rows", 3)
    assert "| Accuracy | 100.00 |" in rescored.stdout
    assert rescored.stderr == ""
    assert "another model, settings or data" in compare("classify", [wobert], rows, 2).stderr
    assert "| Steps | 2 |" in compare("classify", [wobert], rows, 2, "--restart").stdout


def test_titles_are_learned_and_the_saved_model_writes_them(compare, wobert, rows, tmp_path):
    compare("titles", [wobert], rows, 150, "--task.title_length", 6)
    scores = compare.results()[0]["scores"]
    assert [scores[f"ROUGE-L, beam {beams}"] for beams in (1, 2, 3)] == [100] * 3
    texts, titles = zip(*read_rows(rows / "test.jsonl", "title", "utf-8"), strict=True)
    assert TitleWriter.load(tmp_path / "wobert" / "model").write(texts, beams=2) == list(titles)
    assert not load_config(str(tmp_path / "wobert" / "model")).is_decoder
    with pytest.raises(ModelError, match="not trained to write titles"):
        TitleWriter.load(wobert)


@pytest.mark.parametrize("task", ["classify", "titles"])
def test_wonezha_takes_long_texts(compare, wonezha, tmp_path_factory, task):
    data = tmp_path_factory.mktemp("long")
    lines = [json.dumps({"text": "我。" * 350, "label": label, "title": "我"}) for label in (0, 1)]
    for split in ("train", "test"):
        (data / f"{split}.jsonl").write_text("\n".join(lines))
    compare(task, [wonezha], data, 1, "--training.max_length", 800, "--task.beams", 1)
    assert compare.results()[0]["mean_tokens"] > 700


def test_entities_are_scored_on_characters(compare, tiny_bert, wobert, tmp_path_factory):
    data = tmp_path_factory.mktemp("tagged")
    sentence = "我 B-A\n们 O\n去 O\n学 B-B\n校 I-B\n。 O\n"
    (data / "train.txt").write_text(sentence, "utf-8")
    (data / "test.txt").write_text(sentence * 2, "utf-8")
    compare("entities", [tiny_bert, wobert], data, 320, "--training.max_length", 8)
    characters, words = (result["scores"] for result in compare.results())
    assert (characters["F"], characters["Reachable"]) == (100, 100)
    assert (words["F"], words["Reachable"]) == (50, 50)


def test_entities_widen_to_tokens_without_overlap():
    entities = [Entity(1, 2, "A"), Entity(2, 4, "B"), Entity(4, 5, "C")]
    assert over_tokens(entities, [(0, 3), (3, 5)]) == [Entity(0, 1, "A"), Entity(1, 2, "B")]


def test_title_scores_count_characters():
    scores = score_titles(["我们去AB学校"], ["学校 我们去ab"])
    bleu = 100 * (5 / 6 * 3 / 5 * 2 / 4) ** 0.25
    expected = {"ROUGE-1": 100, "ROUGE-2": 500 / 6, "ROUGE-L": 500 / 7, "BLEU": bleu}
    assert scores == pytest.approx(expected)
    assert set(score_titles(["我们"], [""]).values()) == {0}


def test_the_published_figures_stand_beside_ours():
    result = {"scores": {"Accuracy": 50}, "layers": 4, "steps": 9, "mean_tokens": 5.5}
    assert "| Accuracy | 50.00 | 56.94 | 57.05 |" in markdown({"mine": result}, "tnews")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "我"', "not JSON"),
        ("[1]", "not a JSON object"),
        ('{"text": "我"}', "'label' is missing"),
        ('{"text": " ", "label": "a"}', "'text' is missing, empty"),
        ('{"text": "\\ud800", "label": "a"}', "surrogates"),
    ],
)
def test_an_unreadable_row_is_named(tmp_path, line, cause):
    (tmp_path / "rows").write_text(f'{{"text": "我", "label": 7}}\n\n{line}\n', "utf-8")
    with pytest.raises(CorpusError, match=f"rows, line 3 .*{cause}"):
        read_rows(tmp_path / "rows", "label", "utf-8")


def test_rows_as_users_save_them(tmp_path):
    path = tmp_path / "rows"
    path.write_bytes('{"text": " 我\u2028们", "label": "7 "}\r\n\r\n'.encode("utf-8-sig"))
    assert read_rows(path, "label", "utf-8-sig") == [Row("我\u2028们", "7")]
    path.write_text("\n")
    with pytest.raises(CorpusError, match="holds no rows"):
        read_rows(path, "label", "utf-8-sig")
