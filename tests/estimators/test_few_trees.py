"""The prior, the model with valence as a parser, and the baselines."""

import pytest
from support import SAMPLE, blanked, from_text, is_tree, to_text, with_heads

import partwise as pw
from partwise.data.corpus import as_table
from partwise.stages.parsing.prior import Prior
from partwise.stages.parsing.pruner import all_arcs

SYSTEMS = [
    {},
    {"learner": "searn", "prior": "universal"},
    {"learner": "em"},
    {"learner": "em", "init": "random", "viterbi": True},
    {"learner": "em", "prior": "universal"},
    {"learner": "contrastive", "iterations": 3},
    {"learner": "contrastive", "iterations": 3, "neighborhood": "length", "init": "random"},
    {
        "learner": "contrastive",
        "iterations": 3,
        "neighborhood": "delortrans1",
        "prior": "universal",
    },
    {"learner": "random"},
    {"learner": "left-branching"},
]


def uas(parser, test):
    return pw.evaluate(test, parser.predict(test))["uas"]


def rewritten(corpus, change):
    """`change` takes and gives a sentence's rows of (word, tag, head)."""
    lines = []
    for s in corpus:
        rows = change(list(zip(s.words, s.column("upos"), s.heads, strict=True)))
        lines += [f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\t_\t_\t_" for n, (w, t, h) in enumerate(rows, 1)]
        lines.append("")
    return from_text("\n".join(lines))


@pytest.mark.parametrize("options", SYSTEMS, ids=str)
def test_each_system_gives_trees_keeps_pins_and_saves(toy, toy_test, tmp_path, options):
    parser = pw.Parser(**options).fit([], unlabeled=toy[:60])
    strange = from_text(to_text(with_heads([None] * 60, [None])).replace("DET", "NEW"))
    assert all(is_tree(s.heads) for s in parser.predict(toy_test + strange))
    assert parser.predict(with_heads([3, 4, 0, None]), keep=True)[0].heads[:3] == [3, 4, 0]
    parser.save(tmp_path / "model.pw")
    assert pw.load(tmp_path / "model.pw").predict(toy_test) == parser.predict(toy_test)


def test_the_prior_parses_and_names_plain_relations_with_no_trees(toy, toy_test):
    parser = pw.Parser().fit([], unlabeled=toy)
    assert (parser.prior_, parser.supervision_) == ("universal", "unsupervised")
    assert uas(parser, toy_test) > 0.85
    found = {
        pair
        for s in parser.predict(toy_test)
        for pair in zip(s.column("upos"), s.relations, strict=True)
        if pair[0] in ("DET", "ADV", "PRON")
    }
    assert found == {("DET", "det"), ("ADV", "advmod"), ("PRON", "dep")}


def test_learned_relations_overrule_the_rules(toy, toy_test):
    renamed = from_text(to_text(toy[:9]).replace("\tdet\t", "\tarticle\t"))
    relations = {r for s in pw.Parser().fit(renamed).predict(toy_test) for r in s.relations}
    assert "article" in relations
    assert "det" not in relations


def test_auto_leaves_out_a_prior_that_does_not_fit(toy):
    chains = rewritten(toy[:20], lambda rows: [(w, t, n) for n, (w, t, _) in enumerate(rows)])
    other_tags = from_text(to_text(toy[:9]).lower())
    assert pw.Parser().fit(toy[:9]).prior_ == "universal"
    assert pw.Parser().fit(chains).prior_ == pw.Parser().fit(other_tags).prior_ == "none"
    assert pw.Parser(learner="crf").fit(toy[:9]).prior_ == "none"
    with pytest.raises(pw.PartwiseError, match="does not know tags such as adj"):
        pw.Parser(prior="universal").fit(other_tags)


@pytest.mark.parametrize(("tags", "final"), [("NOUN ADP PUNCT", True), ("PUNCT ADP NOUN", False)])
def test_adpositions_tell_the_word_order(toy, tags, final):
    prior = Prior({"tags": "ADP PUNCT NOUN", "adpositions": "ADP", "punctuation": "PUNCT"})
    table = as_table(rewritten(toy[:1], lambda _: [("w", tag, "_") for tag in tags.split()]))
    assert prior.looks_head_final(table, table.columns["upos"]) == final


def test_each_key_of_a_rule_means_what_the_manual_says():
    rules = [
        {"head": "ROOT", "dependent": "B", "score": 1},
        {"head": "both", "side": "before", "score": 2},
        {"dependent": "C", "times": "adjacent", "score": 4},
        {"head": "A", "across": "both C", "score": 8},
        {"head": "C", "times": "log distance", "order": "head-final", "score": 1},
        {"order": "head-initial", "score": 64},
    ]
    prior = Prior({"tags": "A B C", "groups": {"both": "A B"}, "arcs": rules}, head_final=True)
    parts = all_arcs(4)
    scores = prior.scores([0, 1, 2, 3], parts)  # A B C, and a tag that the prior does not know.
    expected = {(0, 2): 1, (2, 1): 2, (2, 3): 4, (4, 3): 4, (1, 3): 8, (1, 4): 16, (3, 1): 0.6931}
    arcs = zip(parts.heads.tolist(), parts.dependents.tolist(), strict=True)
    assert scores == pytest.approx([expected.get(arc, 0) for arc in arcs], abs=1e-4)


def test_a_users_rules_replace_the_universal_ones(toy, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(
        b'\xef\xbb\xbftags = "ADJ ADP ADV DET NOUN PRON VERB"\r\n'
        b'arcs = [{ side = "after", times = "adjacent", score = 20 }]\r\n'
    )
    pw.Parser(prior=path).fit([], unlabeled=toy[:20]).save(tmp_path / "model.pw")
    path.unlink()
    assert pw.load(tmp_path / "model.pw").predict(toy[:1])[0].heads == list(range(len(toy[0])))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tags = ", "line 1"),
        ("arcs = []", "tags must be text"),
        ('tags = "A"\narc = []', "a key of a prior"),
        ('tags = "A"\narcs = [1]', "rule 1 of arcs: a rule must be a table"),
        ('tags = "A"\narcs = [{ head = "B", score = 1 }]', "head names 'B'"),
        ('tags = "A"\narcs = [{ score = nan }]', "score must be a number"),
        ('tags = "A"\narcs = [{ side = "left", score = 1 }]', "before, after"),
        ('tags = "A"\nrelations = [{ relation = "a b" }]', "one word"),
    ],
)
def test_faulty_rules_are_explained(toy, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text + "\n")
    with pytest.raises(pw.PartwiseError, match=f"mine.toml: .*{message}"):
        pw.Parser(prior=str(tmp_path / "mine.toml")).fit(toy)


def test_the_baselines_branch_as_named(toy):
    four = with_heads([None] * 4)
    for name, heads in (("left-branching", [2, 3, 4, 0]), ("right-branching", [0, 1, 2, 3])):
        assert pw.Parser(learner=name).fit(toy).predict(four)[0].heads == heads
    assert uas(pw.Parser(learner="random").fit(toy), toy) < 0.45


def test_the_model_with_valence_learns_from_trees(toy, toy_test):
    parser = pw.Parser(learner="em").fit(toy)
    assert parser.n_iter_ <= 2
    assert uas(parser, toy_test) > 0.85


def test_an_option_of_another_learner_gets_a_warning(toy):
    with pytest.warns(pw.PartwiseWarning, match="viterbi has no effect"):
        pw.Parser(viterbi=True).fit(toy[:3])


def test_real_text_and_real_trees_each_help(corpora):
    train = pw.read(corpora / "ud" / "ja" / "train.conllu")
    raw, held_out = blanked(train[:200], "head", "deprel"), train[-60:]
    none, few = (uas(pw.Parser().fit(train[:n], unlabeled=raw), held_out) for n in (0, 20))
    assert 0.6 < none < few - 0.05


def test_raw_text_does_not_take_columns_from_the_trees():
    trees = from_text(SAMPLE)
    parser = pw.Parser().fit(trees, unlabeled=blanked(trees, "lemma", "xpos", "feats"))
    with pytest.warns(pw.PartwiseWarning, match="LEMMA"):
        parser.predict(blanked(trees, "lemma"))
    with pytest.raises(pw.PartwiseError, match="different tag sets in UPOS"):
        pw.Parser().fit(trees, unlabeled=blanked(trees, "upos"))


@pytest.mark.parametrize("trees", [0, 5])
def test_each_raw_file_needs_the_same_tags(toy, tmp_path, trees):
    (tmp_path / "good").write_text(to_text(toy))
    for text, message in (
        (to_text(toy).lower(), "other have different tag sets"),
        (to_text(blanked(toy, "upos")), "other: sentences without trees need"),
    ):
        (tmp_path / "other").write_text(text)
        raw = pw.read(tmp_path / "good") + pw.read(tmp_path / "other")
        with pytest.raises(pw.PartwiseError, match=message):
            pw.Parser().fit(toy[:trees], unlabeled=raw)


def test_input_with_other_tags_gets_a_warning(toy, toy_parser):
    with pytest.warns(pw.PartwiseWarning, match="not seen most of the tags in UPOS, such as adj"):
        toy_parser.predict(from_text(to_text(toy).lower()))


def test_options_hold_with_no_trees(toy):
    assert pw.Parser(iterations=3).fit([], unlabeled=toy[:20]).n_iter_ == 3
    with pytest.raises(pw.PartwiseError, match="needs marginals"):
        pw.Parser(projective=False, order=2).fit([], unlabeled=toy)
