import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import blanked, from_text, is_tree, to_text

import partwise as pw
from partwise.runtime.hashing import hash_text
from partwise.tools.suggesting import sentences, variety


@pytest.fixture(scope="module")
def tagger(toy):
    return pw.Tagger().fit(toy[:5])


@pytest.fixture(scope="module")
def parser(toy):
    return pw.Parser().fit(toy[:5])


def columns(*sentences):
    return from_text("\n\n".join("\n".join(each.split()) for each in sentences))


@given(st.integers(0, 1000))
def test_the_lazy_ranking_is_the_plain_greedy_one(seed):
    random = np.random.default_rng(seed)
    offsets = np.append(0, np.cumsum(random.integers(1, 5, 6)))
    traits, done = random.integers(5, size=offsets[-1]), random.integers(7, size=3)
    doubts, seen, left = random.random(offsets[-1]), [], list(range(6))

    def gain(sentence):
        total, own = 0, list(seen)
        for token in range(offsets[sentence], offsets[sentence + 1]):
            worth = (traits == traits[token]).sum() ** variety._COMMONNESS
            worth /= 1 + (done == traits[token]).sum()
            total += doubts[token] * worth * 0.5 ** own.count(traits[token])
            own.append(traits[token])
        return total / (len(own) - len(seen) + variety._OVERHEAD)

    keys = [hash_text(map(str, each)) for each in (traits, done)]
    for sentence in variety.Variety([keys], offsets).ranking(doubts, np.arange(6)):
        assert sentence == max(left, key=gain)
        left.remove(sentence)
        seen += traits[offsets[sentence] : offsets[sentence + 1]].tolist()
    assert not left


def test_it_prefers_what_is_doubtful_and_does_not_repeat_itself(toy):
    pool = columns("the fox saw the boat", "qq ww ee", "qq ww ee", "ww ee qq", "zz xx vv")
    chosen = pw.suggest(pw.Tagger().fit(toy), pool, 9)
    assert [set(each.words) & {"qq", "zz", "fox"} for each in chosen] == [
        {"qq"},
        {"zz"},
        {"qq"},
        {"fox"},
    ]
    assert "# doubtful = none" in str(chosen[-1])
    assert len(from_text(to_text(chosen))._table.columns) == 2  # Corrected, it trains as it is.


def test_suggestions_are_new_parsed_and_marked(toy, parser, tagger):
    chosen = pw.suggest(parser, blanked(toy, "upos", "head"), 140, tagger=tagger, annotated=toy[:5])
    assert not {tuple(s.words) for s in chosen} & {tuple(s.words) for s in toy[:5]}
    marks = 0
    for rank, sentence in enumerate(chosen, 1):
        assert is_tree(sentence.heads)
        assert f"# suggestion = {rank}\n" in str(sentence)
        for misc in sentence.column("misc"):
            items = dict(item.split("=") for item in misc.split("|"))
            doubtful = [kind for kind in ("Head", "Tag") if float(items[f"{kind}Confidence"]) < 0.8]
            assert items.get("Doubtful", "") == ",".join(doubtful)
            marks += bool(doubtful)
    assert marks


def test_gold_labels_in_the_pool_change_nothing(toy, parser):
    assert pw.suggest(parser, toy, 5) == pw.suggest(parser, blanked(toy, "head", "deprel"), 5)


def test_a_large_pool_is_shortlisted(toy, parser, monkeypatch):
    monkeypatch.setattr(sentences, "_MOST_WORDS_PARSED", 50)
    assert len(set(pw.suggest(parser, toy, 30))) == 30


def test_a_greedy_model_goes_by_variety(toy, toy_parser):
    with pytest.warns(pw.PartwiseWarning, match="only variety"):
        assert len(pw.suggest(toy_parser, toy, 3)) == 3


def test_mistakes(toy, tagger):
    with pytest.raises(pw.PartwiseError, match="no sentence left"):
        pw.suggest(tagger, toy, annotated=toy)
    with pytest.raises(pw.PartwiseError, match="a tagger or a classifier"):
        pw.suggest(pw.Summarizer(), toy)
    with pytest.raises(pw.PartwiseError, match="only with a parser"):
        pw.suggest(tagger, toy, tagger=tagger)


def test_real_suggestions_teach_more_than_random_sentences(corpora):
    pool, dev = (pw.read(corpora / f"ud/en/{part}.conllu") for part in ("train", "dev"))
    pool = pool[np.random.default_rng(0).permutation(len(pool))[:2000]]
    chosen = pw.suggest(pw.Tagger().fit(pool[:20]), pool, 60, annotated=pool[:20])
    texts = {tuple(each.words) for each in chosen}
    picked = pool[:20] + {tuple(s.words): s for s in pool if tuple(s.words) in texts}.values()
    as_many = 1 + (np.cumsum([len(each) for each in pool]) < sum(map(len, picked))).sum()
    assert pw.Tagger().fit(picked).score(dev) > pw.Tagger().fit(pool[:as_many]).score(dev) + 0.01
