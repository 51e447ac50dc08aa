import os
import shutil
import sys

import pytest
from pyspark.sql import SparkSession

from spacy_weidc import Segmenter, spark


@pytest.mark.skipif(not (shutil.which("java") or os.getenv("JAVA_HOME")), reason="Spark needs Java")
def test_two_workers_cut_as_one_process(root, sample_texts, monkeypatch, tmp_path):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    segmenter = Segmenter.load(root / "tests" / "data" / "stored" / "small-3", expert="zh_weidc")
    segmenter.add_words(["Red Oak", "们去"])
    texts = [*sample_texts, None, "", "我们去Red Oak👍🏽"]
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.getOrCreate() as session:
        frame = session.createDataFrame(list(enumerate(texts)), "id int, text string").repartition(
            4
        )
        rows = frame.select("id", spark.cut_udf(segmenter)("text")).collect()
    assert [words for _, words in sorted(rows)] == [
        None if text is None else segmenter.cut(text) for text in texts
    ]


def test_a_worker_loads_a_model_once(segmenter):
    parts = (segmenter.model.to_bytes(), segmenter.dictionary.to_bytes(), ("pku", "cpu", True))
    assert spark._on_worker("key", *parts) is spark._on_worker("key", *parts)
