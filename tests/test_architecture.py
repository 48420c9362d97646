"""The rules of docs/architecture.md that the import contracts cannot state, and the steps of
CONTRIBUTING.md for a new stage and a new format.
"""

import ast
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest
from support import RELEASED, blanked, from_text, to_text

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.data.formats import registry
from partwise.data.formats.format import Format
from partwise.data.model_file import read_model, require_strings
from partwise.data.table import Column, Table
from partwise.estimators import loading
from partwise.estimators.access import pipeline_of
from partwise.estimators.base import Estimator
from partwise.runtime.arrays import offsets_of
from partwise.stages.record import Record, Trained
from partwise.stages.saving import restored, save_model
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Prediction, Want
from partwise.training.options import DecisionLog, Options

PACKAGE = Path(pw.__file__).parent
TREES = {path: ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}


def test_a_process_that_only_predicts_loads_no_training_code():
    program = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
import partwise as pw
from partwise.cli.main import run
from support import RELEASED, predictions_of
for path in set(RELEASED.glob("*.pw")) - set(RELEASED.glob("*_neural.pw")):
    predictions_of(pw.load(path), path)
files = [str(RELEASED / name) for name in ("parser_few.pw", "parser_few.conllu", "tagger_hmm.pw")]
for command in ("predict", "suggest"):
    assert run([command, *files[:2], "--tagger", files[2]]) == 0
print(*sys.modules, file=sys.stderr)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert "partwise.stages.parsing.graph" in done.stderr
    training = r"partwise\.(?:training|learners|search\.engine|runtime\.checkpoints|linear\.lbfgs)"
    assert re.findall(training, done.stderr) == []
    assert "torch" not in done.stderr.split()


def test_no_module_reads_another_packages_private_attributes():
    defined, used = defaultdict(set), defaultdict(set)
    for path, tree in TREES.items():
        package = path.relative_to(PACKAGE).parts[0]
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr):
                (defined if isinstance(node.ctx, ast.Store) else used)[package].add(node.attr)
            elif isinstance(node, ast.FunctionDef | ast.Name):
                defined[package].add(getattr(node, "name", None) or node.id)
    ours = set().union(*defined.values())
    foreign = {package: (names & ours) - defined[package] for package, names in used.items()}
    assert {package: names for package, names in foreign.items() if names} == {}


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@dataclass(frozen=True)
class Lemmatizer:
    """Takes an ending off the words with one tag."""

    name: ClassVar[str] = "lemmatizer"
    reads: ClassVar = frozenset(["form", "upos", "xpos"])
    writes: ClassVar = frozenset(["lemma"])
    has_probabilities: ClassVar = True

    tag: str
    ending: str

    def predict(self, table, want, n_jobs):
        assert not table.has("xpos")  # No earlier stage writes it, so the pipeline hides it.
        forms, applies = table.columns["form"], table.columns["upos"].indices_in([self.tag]) == 0
        lemmas = forms.map(lambda form: form.removesuffix(self.ending)).where(applies, forms)
        return Prediction(
            {"lemma": lemmas}, {"lemma": 1 - applies / 4} if want.probabilities else {}
        )

    def facts(self):
        return {"ending": self.ending}

    def state(self):
        return {"rule": [self.tag, self.ending]}, {}

    @staticmethod
    def restore(values, arrays):
        return Lemmatizer(*require_strings(values["rule"], "rule"))


def test_a_new_stage(toy, tmp_path):
    save_model(tmp_path / "m.pw", "Toy", {}, Trained(Lemmatizer("VERB", "ed"), Record()))
    stage = restored(Lemmatizer, *read_model(tmp_path / "m.pw")).stage
    (tagger,) = pipeline_of(pw.Tagger().fit(toy)).stages
    words = ("the", "fox", "painted")
    text = "".join(f"{n}\t{w}\t_\t_\tGOLD\t_\t_\t_\t_\t_\n" for n, w in enumerate(words, 1))
    table, _ = StageSequence([tagger, stage]).predict(
        as_table(from_text(text)), Want(probabilities=True)
    )
    (sentence,) = as_corpus(table)
    assert (sentence.column("lemma"), sentence.column("xpos")) == (
        ["the", "fox", "paint"],
        ["GOLD"] * 3,
    )
    assert sentence.column("misc")[2].endswith("|LemmaConfidence=0.750")
    with pytest.raises(
        pw.PartwiseError, match=r"predicts DEPREL, and the lemmatizer reads UPOS and XPOS"
    ):
        StageSequence([*pipeline_of(pw.Tagger(column="deprel").fit(toy)).stages, stage])


@dataclass(kw_only=True, eq=False, repr=False)
class Toy(Estimator):
    _stage_kind = Lemmatizer

    random_state: int | None = 0
    n_jobs: int | None = None

    def fit(self, X):
        self._options()
        plan = DecisionLog()
        stage = Lemmatizer("VERB", plan.take("ending", "ed", "it is a toy"))
        return self._adopt(Trained(stage, Record({"learner": "rule", "n_iter": 0}, plan=plan)))

    def _options(self):
        return Options.of(self.get_params())


def test_the_commands_take_the_estimator_of_a_new_stage(partwise, toy, monkeypatch):
    monkeypatch.setitem(loading._MODULES, "Toy", "base")
    monkeypatch.setattr("partwise.estimators.base.Toy", Toy, raising=False)
    Toy().fit(toy).save("toy.pw")
    pw.Tagger().fit(toy).save("tagger.pw")
    Path("a.txt").write_text("the fox painted\n")
    assert "\tpainted\tpaint\t" in partwise(
        "predict toy.pw a.txt --format lines --tagger tagger.pw"
    )
    assert re.search("ending +ed +it is a toy", partwise("inspect toy.pw"))


class Slashes(Format):
    """A sentence a line, as word/TAG."""

    name, content, suffixes = "slashes", "columns", (".slash",)

    @staticmethod
    def detect(head):
        return head.suffix == ".slash"

    def parse(self, block, conventions):
        rows = [[token.rsplit("/", 1) for token in line.split()] for line in block.lines if line]
        words, tags = (Column.of(token[at] for row in rows for token in row) for at in (0, 1))
        offsets = offsets_of(list(map(len, rows)))
        return Table.of({"form": words, "column2": tags}, offsets, self.source)

    @staticmethod
    def render(items, suffix, encoding):
        for sentence in as_corpus(items):
            yield " ".join(map("{}/{}".format, sentence.words, sentence.column("column2"))) + "\n"


def test_a_new_format(partwise):
    registry.FORMATS.insert(0, Slashes)
    try:
        Path("a.slash").write_text(text := "the/DET fox/NOUN\nfoxes/NOUN ran/VERB\n")
        Path("a.txt").write_text(text)
        partwise("train tagger a.slash -o m.pw")
        partwise("predict m.pw a.txt --format slashes -o b.slash")
        assert Path("b.slash").read_text() == text
        assert partwise("predict m.pw a.slash").startswith("the\tDET\nfox\tNOUN\n\n")
        assert "no labels" in partwise("train classifier a.slash -o c.pw", 1)
        assert "does not hold" in partwise("summarize a.txt -o c.slash", 1)
        render = Slashes.__dict__["render"]
        del Slashes.render
        assert "does not write" in partwise("predict m.pw a.slash -o d.slash", 1)
        Slashes.render = render
    finally:
        registry.FORMATS.remove(Slashes)


def test_the_tutorials_python_trains_the_models_of_its_commands(partwise, corpora):
    treebank = pw.read(corpora / "ud/de/train.conllu")
    pw.write(few := treebank[:40], "few.conllu")
    Path("raw.txt").write_text(
        " ".join(re.findall("# text = (.*)", to_text(treebank[40:500]))), "utf-8"
    )
    partwise("train tagger few.conllu --unlabeled raw.txt --format text -o t.pw")
    partwise("train parser few.conllu --unlabeled raw.txt --format text --tagger t.pw -o p.pw")
    by_rules = pw.read("raw.txt", format="text")
    tagger = pw.Tagger().fit(few, unlabeled=by_rules)
    by_tagger = pw.read("raw.txt", format="text", tagger=tagger)
    assert as_table(by_rules).size != as_table(by_tagger).size
    parsers = [pw.Parser().fit(few, unlabeled=raw, tagger=tagger) for raw in (by_rules, by_tagger)]
    for model, name in zip([tagger, *parsers], ["t.pw", "p.pw", "p.pw"], strict=True):
        model.save("python.pw")
        assert Path("python.pw").read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        "tagger --solver x",
        "parser --init x",
        "classifier --learner x",
        "summarizer -C 0",
        "clusterer --jobs 0",
    ],
)
def test_options_are_checked_before_any_file_is_read(partwise, options):
    assert " must be " in partwise(f"train {options} absent -o m.pw", 1)


def test_an_option_without_effect_is_reported_before_training(partwise, toy):
    pw.write(toy[:9], "a.conllu")
    partwise("train parser a.conllu --learner searn --order 1 -o m.pw")
    assert "order has no effect" in partwise.said[0]


def test_inspect_shows_what_auto_decided_and_why(partwise, toy):
    raw = blanked(toy[np.arange(3000) % 150], "head")
    pw.Parser(order=1).fit(toy[:5], unlabeled=raw).save("m.pw")
    found = json.loads(partwise("inspect m.pw --json"))
    plan = {each["name"]: (each["value"], each["reason"]) for each in found["plan"]}
    assert plan["order"] == ("1", "it was asked for")
    assert plan["guiding parsers"] == (
        "no",
        f"they need 1,500 known heads, and there are {as_table(toy[:5]).size}",
    )
    assert 7980 < found["data"]["words of raw text"] <= 8000 < as_table(raw).size
    assert re.search(r"\nplan\n.*\n  prior +universal +trees are few", partwise("inspect m.pw"))
    assert "\nplan\n" not in partwise(f"inspect {RELEASED / 'parser_few.pw'}")


@pytest.mark.parametrize(("raw", "used"), [(1199, "no"), (1200, "yes"), (5000, "yes")])
def test_the_plan_names_the_raw_words_that_word_classes_need(partwise, raw, used):
    X, y = [["a", "b"]] * 300, [["A", "B"]] * 300
    pw.Tagger().fit(X, y, unlabeled=[[f"w{n % 50}"] for n in range(raw)]).save("m.pw")
    reason = f"there are {raw:,} raw words, and word classes need 1,200"
    if used == "yes":
        reason = f"word classes from its {raw:,} words change .* so add {100_000 - raw:,}"
    assert re.search(f"raw text +{used} +{reason}", partwise("inspect m.pw"))


def test_inspect_names_the_further_columns_that_a_tagger_reads(partwise):
    Path("a.txt").write_text("Ann NNP B-PER\nran VBD O\n\n" * 3)
    partwise("train tagger a.txt -o m.pw")
    assert re.search("reads +words, column2", partwise("inspect m.pw"))
