import os
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, all_trees, blanked, from_text, is_projective, with_heads

import partwise as pw
from partwise.reports.svg import _levels

ATTACK = "<script>document.title='ran'</script></svg><img/src=x/onerror=document.title='ran'>&amp;"
WROTE, BOY = "كتب", "الولد"
ARABIC = f"1\t{WROTE}\t_\tVERB\t_\t_\t0\troot\t_\t_\n2\t{BOY}\t_\tNOUN\t_\t_\t1\tnsubj\t_\t_\n"


def everything(text):
    """A tree, a span and a document, with this text wherever a user's can stand."""
    row = f"# sent_id = {text}\n1\t{text}\t_\t{text}\t_\t_\t0\t{text}\t_\t_\n"
    node = {"text": text, "label": text, "speaker": text}
    document = {
        "id": text,
        "label": text,
        "summary": text,
        "references": [text],
        "children": [node],
    }
    return [
        pw.show(from_text(row), gold=from_text(row.replace(f"0\t{text}", f"0\tx{text}"))),
        pw.show(from_text(f"{text}\tB-{text}\n"), gold=from_text(f"{text}\tB-x{text}\n")),
        pw.show(document, gold=document | {"label": f"x{text}"}),
    ]


def test_dependents_hang_under_their_heads():
    predicted = SAMPLE.replace("3\tadvmod\t3:advmod\t_", "1\tdet\t_\tHeadConfidence=0.410")
    assert str(pw.show(from_text(predicted), gold=from_text(SAMPLE), n=1)).splitlines() == [
        "1. 1 · 1 difference",
        "Do n't go # _",
        "",
        "3 go  (root)  VERB",
        "├─ 1 Do  (aux)  AUX",
        "│  └─ 2 n't  (det 41%)  PART  ✗ gold: advmod of 3 go",
        "└─ 4 #  (obl:npmod)  SYM",
        "   └─ 5 _  (nummod)  NUM",
        "",
        "and 1 more",
    ]


def test_spans_with_confidences_and_gold():
    predicted = from_text(
        "Ada B-PER 0.900\nKing I-PER 0.700\nof O 1.000\nKent O 0.600\nleft O 1.000\n"
    )
    gold = from_text("Ada B-PER\nKing I-PER\nof O\nKent B-LOC\nleft O\n")
    assert str(pw.show(predicted, gold=gold)).splitlines() == [
        "1. · 1 difference",
        "[Ada King | PER 70%] of [Kent | ✗ gold: LOC] left",
    ]
    assert "gold: PER (Ada)" in str(
        pw.show(gold, gold=from_text(str(gold[0]).replace("I-PER", "O")))
    )


def test_a_tree_over_other_words_and_sentences(tmp_path):
    def rows(*words):
        return "".join(
            "{}\t{}\t_\tX\t_\t_\t{}\tdep\t_\t_\n".format(*each.split()) for each in words
        )

    gold = rows("1 So 2", "2 rain 0", "3 to 4", "4 day 2", "5 too 4")
    picture = pw.show(
        from_text(rows("1 So 0", "1 rain 0", "2 today 1", "3 too 2")), gold=from_text(gold)
    )
    assert str(picture).splitlines() == [
        "1. · 1 difference",
        "So",
        "",
        "1 So  (dep)  X  ✗ gold: dep of rain, outside this sentence",
        "",
        "2. · 2 differences",
        "rain today too",
        "",
        "1 rain  (dep)  X",
        "└─ 2 today  (dep)  X  ✗ gold: cut as to + day",
        "   └─ 3 too  (dep)  X  ✗ gold: dep of day, which is no word here",
    ]
    for style in ("svg", "html"):
        assert picture.drawn(style).count(">gold: ") == 3


def test_spans_and_bare_words_over_other_words():
    gold = from_text("New-York B-LOC\nis O\nbig O\n")
    predicted = from_text("New B-LOC\n- I-LOC\nYork I-LOC\nisbig O\n")
    assert str(pw.show(predicted, gold=gold)).splitlines()[1] == (
        "[New - York | LOC ✗ gold: cut as New-York] [isbig | ✗ gold: cut as is + big]"
    )
    shown = pw.show(from_text("a\nbc\n"), gold=from_text("a\nb\nc\n"))
    assert str(shown).splitlines()[1] == "a [bc | ✗ gold: cut as b + c]"


def test_tags_labels_and_summaries():
    assert "[New York | PROPN]" in str(pw.show(blanked(from_text(SAMPLE), "head")))
    review = {"label": "pos", "confidence": 0.5, "children": [{"text": "Fine.", "label": "neu"}]}
    assert str(pw.show(review, gold={"label": "neg", "text": "Fine."})).splitlines() == [
        "1. · 1 difference  pos 50%  ✗ gold: neg",
        "[Fine. | neu]",
    ]
    turns = [{"speaker": "Ann", "children": [{"text": "Hi."}, {"text": "We won."}]}]
    shown = str(pw.show({"children": turns, "summary": "We won.", "selected": [1]}))
    assert shown.splitlines()[1:] == ["[We won. | summary]", "Ann:  Hi. [We won. | chosen]"]


@given(st.sampled_from(all_trees(5)))
def test_crossing_arcs_are_marked_and_overlapping_ones_never_share_a_level(heads):
    assert ("crosses" in str(pw.show(with_heads(heads)))) == (not is_projective(heads))
    levels = _levels(dict(enumerate(heads, 1)))
    arcs = {word: set(range(*sorted((word, h)))) for word, h in enumerate(heads, 1) if h}
    assert all(levels[a] != levels[b] for a, b in combinations(arcs, 2) if arcs[a] & arcs[b])


def test_partial_and_very_deep_trees(tmp_path):
    picture = pw.show(with_heads([None, 1, None], list(range(2000))))
    assert str(picture).count("no head") == 2
    assert max(map(len, str(picture).splitlines()[9:])) < 120
    picture.save(tmp_path / "deep.svg")


def test_right_to_left_words_run_from_the_right(tmp_path):
    pw.show(from_text(ARABIC)).save(tmp_path / "tree.svg")
    texts = ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")
    places = {each.text: float(each.get("x")) for each in texts}
    assert places[WROTE] > places[BOY]


@pytest.mark.parametrize("text", [ATTACK, "a\x1b[2J\x00\u202eb\ufffe"])
def test_users_text_stays_text(tmp_path, text):
    for picture in everything(text):
        assert not re.search("[\x00\x1b\u202e]", str(picture))
        picture.save(tmp_path / "picture.svg")
        tags = {
            each.tag.partition("}")[2]
            for each in ElementTree.parse(tmp_path / "picture.svg").iter()
        }
        assert tags <= {"svg", "g", "rect", "path", "text"}


def test_notebooks_get_the_same_pictures(toy):
    assert toy[0]._repr_html_() == pw.show(toy[0])._repr_html_()
    assert (toy._repr_html_().count("<svg"), "and 145 more" in toy._repr_html_()) == (5, True)


def test_mistakes(toy, tmp_path):
    with pytest.raises(pw.PartwiseError, match="same text"):
        pw.show(toy[:1], gold=toy[1:2])
    with pytest.raises(pw.PartwiseError, match="ending"):
        pw.show(toy).save(tmp_path / "tree.png")
    with pytest.raises(pw.PartwiseError, match='"text"'):
        pw.show([{"label": "pos"}])


MEASURE = """<pre id="found"></pre><script>
const boxes = [...document.querySelectorAll('text[font-size]')].map(e => e.getBoundingClientRect());
const apart = (a, b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top;
found.textContent = JSON.stringify({
  ran: document.title == 'ran', elements: document.querySelectorAll('script, img').length - 1,
  overlaps: boxes.filter((a, at) => at && !apart(a, boxes[at - 1])).length,
  wide: document.documentElement.scrollWidth > innerWidth,
  shown: document.querySelector('body').textContent.split('<scr' + 'ipt>').length > 12});
</script>"""


def test_the_page_in_a_browser(tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    long = "".join(f"{n}\tWWmm{n}\t_\tX\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 80))
    pictures = [*everything(ATTACK), pw.show(from_text(f"{ARABIC}\n{long}"))]
    pictures[0].save(tmp_path / "page.html")
    assert not re.search(r"<(script|link|img)|url\(", (tmp_path / "page.html").read_text("utf-8"))
    # As a notebook holds them, without the page's policy that would forbid scripts anyway.
    fragments = "".join(each._repr_html_() for each in pictures)
    (tmp_path / "all.html").write_text(f'<meta charset="utf-8">{fragments}{MEASURE}', "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom window-size=1000,3000"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        chromium,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}/own",
    ]
    done = subprocess.run(
        [*command, (tmp_path / "all.html").as_uri()], capture_output=True, check=True, timeout=120
    )
    found = re.search('<pre id="found">(.*?)</pre>', done.stdout.decode())[1]
    assert found == '{"ran":false,"elements":0,"overlaps":0,"wide":false,"shown":true}'
