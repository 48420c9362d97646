"""Taggers of hundreds of tags, and of lemmas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import blanked, from_text, to_text, toy_language

import partwise as pw
from partwise.data.edits import Edit, EditIndex
from partwise.features.label_factors import factors_of


def inflected(count, seed, cases="abcdef"):
    """A word's last three letters spell its tag, of which there are 150."""
    random = np.random.default_rng(seed)

    def row(number):
        tag = "".join(random.choice(list(each)) for each in ("klmno", "pqrst", cases))
        return f"{number}\tx{tag}\t_\tX\t{tag.upper()}\t_\t_\t_\t_\t_\n"

    return from_text("\n".join("".join(map(row, range(1, 6))) for _ in range(count)))


@pytest.fixture(scope="module")
def tagger():
    return pw.Tagger(column="xpos").fit(inflected(150, 0))


def test_many_tags_are_factored_and_have_all_that_a_tagger_offers(tagger, tmp_path):
    test = inflected(20, 1)
    tagger.save(tmp_path / "m.pw")
    assert len(tagger.classes_) > 140
    assert pw.load(tmp_path / "m.pw").score(test) > 0.9
    words = [test[0].words]
    ((first, second),), (marginals,) = (
        tagger.predict_k_best(words, 2),
        tagger.predict_marginals(words),
    )
    assert [first[0]] == tagger.predict(words)
    assert first[1] > second[1]
    assert [sum(each.values()) for each in marginals] == pytest.approx([1] * 5, abs=1e-3)
    assert list(marginals[0]) == tagger.classes_
    (found,) = tagger.predict(words, keep=[["NEW", {"KPA", "KPB"}, None, None, None]])
    assert (found[0], found[1][:2], found[2:]) == ("NEW", "KP", first[0][2:])


def test_a_factored_tagger_goes_on_with_new_tags():
    tagger = pw.Tagger(column="xpos", warm_start=True).fit(inflected(150, 0))
    tagger.fit(inflected(60, 2, "az"), dev=inflected(10, 3, "z"))
    assert tagger.score(inflected(20, 1, "z")) > 0.7
    assert tagger.score(inflected(20, 1)) > 0.7


def test_a_positional_tag_may_hold_any_character():
    tags = ["J,---", "C=---", *(f"N{a}{b}--" for a in "ABCDEFGHIJ" for b in "1234567")]
    found, _ = factors_of(tags, [1] * len(tags))
    assert {"0:1:J", "0:2:,"} <= set(found[0])


@given(st.text("abAİß ", min_size=1).map(str.strip), st.text("abc", min_size=1))
def test_an_edit_makes_the_result_that_it_came_from(word, result):
    assert result in EditIndex([Edit(), Edit.between(word, result)]).results(word)


def test_lemmas_of_unseen_words(tmp_path):
    test = toy_language(20, 1)
    pw.Tagger(column="lemma").fit(toy_language(60, 0)).save(tmp_path / "m.pw")
    tagger = pw.load(tmp_path / "m.pw")
    assert tagger.predict(blanked(test, "lemma")) == test
    assert tagger.predict([["Zuzux", "wowoed"], []]) == [["zuzu", "wowor"], []]
    assert tagger.predict([["Zuzux", "wowoed"]], keep=[["x", None]]) == [["x", "wowor"]]
    ((marginals,),) = tagger.predict_marginals([["wowoed"]])
    assert marginals["wowor"] > marginals["wowoed"]
    with pytest.raises(pw.PartwiseError, match="fit anew"):
        tagger.partial_fit(test)


def test_a_rare_word_is_not_stored_as_an_edit(tmp_path):
    rare = from_text("1\tZyxwvutsr\tsupersecret\tX\t_\t_\t0\troot\t_\t_\n")
    pw.Pipeline().fit(toy_language(10, 0) + rare + from_text("\n" + to_text(rare))).save(
        tmp_path / "m.pw"
    )
    assert not any(part in (tmp_path / "m.pw").read_bytes() for part in (b"xwvut", b"secre"))
