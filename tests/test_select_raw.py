import runpy


def test_a_common_pair_that_gold_text_lacks_is_chosen_first(root, segmenter):
    select = runpy.run_path(str(root / "scripts" / "select_raw.py"))["select"]
    known, new = "我们喜欢大自然。", "我们喜欢晴岚润。"
    chosen = select([known, new] * 400, known * 400, segmenter, 40 * len(new))
    assert chosen[0] == new
    assert len(chosen) == 40
