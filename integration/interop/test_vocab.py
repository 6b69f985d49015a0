import json

import pandas as pd
from conftest import run_recipes
from gensim.models import Word2Vec


def test_gensim_trains_on_the_same_ids(quern, shared):
    corpus = shared / "data/vocab/prose"
    vocab = quern("vocab", "--input", corpus)
    summary = json.loads((vocab / "_manifest.json").read_text())["summary"]
    words = pd.read_parquet(vocab / "words").sort_values("id")
    assert (len(words), (words["count"] * words.code.map(len)).sum()) == (6288, 2_673_434)

    model = Word2Vec(vector_size=32, min_count=1, sorted_vocab=0, hs=1, negative=0, workers=1, seed=1)
    model.build_vocab_from_freq(dict(zip(words.word, words["count"], strict=True)))
    assert model.wv.index_to_key == list(words.word)

    tokens = pd.read_parquet(quern("encode", "--input", corpus, "--vocab", vocab) / "tokens")
    names = words.word.to_numpy()
    sentences = [list(names[ids]) for ids in tokens.sort_values(["source", "position"]).ids]
    assert sum(map(len, sentences)) == summary["kept_tokens"]
    model.train(sentences, total_words=summary["kept_tokens"], epochs=5)
    assert model.wv.similarity("Elizabeth", "Jane") > model.wv.similarity("Elizabeth", "whale") + 0.3


def test_the_manuals_gensim_recipe_trains(quern, examples, tmp_path, monkeypatch):
    corpus = examples / "corpus.txt"
    vocab = quern("vocab", "--input", corpus, "--tokenizer", "words", "--lowercase", "--min-count", 2)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/vocab").symlink_to(vocab)
    (tmp_path / "out/tokens").symlink_to(
        quern("encode", "--input", corpus, "--vocab", vocab, "--export", "text")
    )
    monkeypatch.chdir(tmp_path)

    recipe = run_recipes("vocab.md")
    words, model = recipe["words"], recipe["model"]
    seen = pd.Series(
        [word for line in recipe["PathLineSentences"]("out/tokens/export/text") for word in line]
    )
    assert seen.value_counts().to_dict() == dict(zip(words.word, words["count"], strict=True))
    assert model.wv.index_to_key == list(words.word)
    assert model.syn1neg.any(axis=1).all()


def test_the_shaded_jar_splits_chinese_and_japanese(quern, shared):
    scripts = shared / "data/vocab/scripts"
    inputs = ["--input", scripts / "zh.txt", "--input", scripts / "ja.txt"]
    vocab = quern("vocab", *inputs, "--tokenizer", "words", "--normalize", "nfkc")
    found = set(pd.read_parquet(vocab / "words").word)
    for language in ("zh", "ja"):
        treebank = pd.Series((scripts / f"{language}.segmented.txt").read_text().split())
        common = [word for word in treebank.value_counts().index[:200] if len(word) > 1 and word.isalpha()]
        assert len(found.intersection(common)) > 0.8 * len(common)
