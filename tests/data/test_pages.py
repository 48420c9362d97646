"""Of a web page or Markdown only the prose is read, and each sentence knows its line."""

import io
from pathlib import Path

import pytest

import partwise as pw

CASES = Path(__file__).parents[1] / "cases" / "documents"


def read(text, format):
    (document,) = pw.read(io.StringIO(text), format=format)
    return document["children"]


def sentences(text, format):
    return [leaf["text"] for leaf in read(text, format)]


def with_lines(leaves):
    return [(int(leaf["source"].rpartition(":")[2]), leaf["text"]) for leaf in leaves]


def test_a_page():
    assert with_lines(pw.read(CASES / "page.html")[0]["children"]) == [
        (6, "The library reopens"),
        (7, "The town library reopens on Monday after repairs."),
        (8, "The library has a new roof & a reading room."),
        (9, "Members can borrow ten books at a time."),
        (10, "The repairs took six months."),
    ]


def test_notes_in_markdown():
    assert with_lines(pw.read(CASES / "notes.md")[0]["children"]) == [
        (6, "Backup guide"),
        (7, "The backup tool copies your files every night."),
        (7, "It keeps thirty copies of the files."),
        (18, "See the restore page to get files back."),
        (18, "A restore takes a minute."),
    ]


@pytest.mark.parametrize(
    "other",
    [
        "<nav><p>Go home.</p></nav>",
        "<header><p>Our site.</p></header>",
        "<footer>All rights reserved.</footer>",
        "<aside><p>Read also this.</p></aside>",
        '<div class="x cookie-banner">We use cookies.</div>',
        '<div role="navigation">Go up.</div>',
        '<ul><li><a href="/">Home</a><li><a href="/a">About us</a></ul>',
        "<div hidden>Secret.</div>",
        '<div style="DISPLAY:none">Secret.</div>',
        "<!-- A comment. -->",
        "<noscript>Turn scripts on.</noscript><template><p>Row.</p></template>",
        '<script type="application/ld+json">{"a": "<p>No.</p>"}</script>',
        "<svg><text>Axis</text></svg><button>Buy now.</button>",
        "<pre><code>print('Hello.')</code></pre>",
        "<table><tr><th>Year<th>Sum<tr><td>2024<td>3.5</table>",
    ],
)
def test_what_stands_around_the_prose_of_a_page_is_left_out(other):
    page = f"{other}<p>The roof is new.</p>{other}<div>So is the door.</div>"
    assert sentences(page, "html") == ["The roof is new.", "So is the door."]


@pytest.mark.parametrize(
    "page",
    [
        "<p>Advert.</p><main><p>{}</p></main><div>More stories.</div>",
        "<main></main><p>{}</p>",
        "<article><header><p>{}</p></header></article>",
        "<nav><article>{}",
        '<div class="content sidebar"><p>{}</p></div>',
        '<section id="search">{}</section>',
        '<body style="display:none"><form>{}</form>',
        "<table><tr><td><font size=2>{}</table>",
        '<p><a href="/roof">{}</a>',
        "<pre>{}</pre>",
        "<html><body></body></html>{}",
        '<?xml version="1.0" encoding="ISO-8859-1"?><html><body><p>{}</p></body></html>',
    ],
)
def test_prose_is_found_wherever_it_stands(page):
    assert sentences(page.format("The café is new."), "html") == ["The café is new."]


def test_sentences_run_across_lines_and_inline_tags_but_not_across_blocks():
    page = "<h2>News</h2><!-- a\nb -->\n<p>The <em>old\nroof</em> fell. It is\nnew.\nGood<p>Next"
    assert with_lines(read(page, "html")) == [
        (1, "News"),
        (3, "The old roof fell."),
        (4, "It is new."),
        (6, "Good"),
        (6, "Next"),
    ]


def test_lines_are_counted_in_a_very_long_page():
    page = "<p>First.</p>" + "<hr>\n" * 70_000 + "<p>Last.</p>"
    assert with_lines(read(page, "html")) == [(1, "First."), (70_001, "Last.")]


def test_a_page_gives_a_corpus_only_as_running_text(toy_parser):
    assert pw.read(CASES / "page.html", format="text")[0].words == ["The", "library", "reopens"]
    with pytest.raises(pw.PartwiseError, match='format="text"'):
        toy_parser.predict(pw.read(CASES / "page.html"))


def test_a_page_opens_no_other_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("Elsewhere.")
    page = (
        f'<!DOCTYPE html [<!ENTITY x SYSTEM "{other.as_uri()}">]><p>Here &x;</p>'
        f'<iframe src="{other.as_uri()}"></iframe>'
    )
    assert sentences(page, "html")[-1:] == ["Here &x;"]


@pytest.mark.parametrize(
    ("markdown", "prose"),
    [
        ('+++\ntitle = "A."\n+++\nText.', ["Text."]),
        ("---\n\nA rule is no front matter.", ["A rule is no front matter."]),
        ("Title\n=====\nA *long*\nline.", ["Title", "A long line."]),
        ("- [x] done\n- [ ] open\n\n1. one\n   - inner", ["done", "open", "one", "inner"]),
        ("Run `a_b *c*` ~~not~~ now.\n\n    code()\n\n~~~\nx\n~~~", ["Run a_b *c* not now."]),
        ("[![CI](a.svg)](b)\n\nSee [this][1].\n\n[1]: https://example.org", ["See this."]),
        ("- [Install](#install)\n- [Use](#use)\n\nText.", ["Text."]),
        ("It rains.[^a]\n\n[^a]: In May.", ["It rains.", "In May."]),
        ("| a | b |\n| - | - |\n| 1 | It is a sentence. |", ["It is a sentence."]),
        ("> [!NOTE]\n> Mind the gap.", ["Mind the gap."]),
        ('!!! note "Gap"\n\n    Mind the gap.', ["Gap", "Mind the gap."]),
        (":::tip\nMind the gap.\n:::", ["Mind the gap."]),
        ("<!-- No. -->\n<details><summary>More</summary>\n\nText.</details>", ["More", "Text."]),
        ("A List<int> &amp; a \\* <laughs> <b>b</b>.", ["A List<int> & a * <laughs> b."]),
        ("<inaudible>\nThen we left.", ["<inaudible> Then we left."]),
        (
            "Put the <title> and the <script> first.\n\nGo.",
            ["Put the <title> and the <script> first.", "Go."],
        ),
        ("Write `<br>` or `&amp;`.", ["Write <br> or &amp;."]),
    ],
)
def test_markdown_gives_its_prose(markdown, prose):
    assert sentences(markdown, "markdown") == prose


def test_a_page_may_be_a_transcript_but_a_manual_is_none():
    talk = "# Call\n\n" + "**Ann:** Shall we?\n\n**Bo:** We shall.\n\n" * 3
    assert [leaf.get("speaker") for leaf in read(talk, "markdown")] == [None, *["Ann", "Bo"] * 3]
    manual = "## size\n\n- Default: 3\n- Kind: number\n\nSets it.\n\nAny will do.\n\nTry.\n\n" * 12
    assert sentences(manual, "markdown")[:3] == ["size", "Default: 3", "Kind: number"]
