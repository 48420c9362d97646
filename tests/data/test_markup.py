"""HTML inside a cell is read as a browser shows it, and any other text stays as it is."""

import pytest

import partwise as pw
from partwise.data.markup import prose_of


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Nothing special.\r\n  Two lines. ",
        "a < b and c > d",
        "a <b and c> d",
        "if a<b and c=1 then d>e",
        "x <p or q> y",
        "I <3 it, <3 <3 >_<",
        "Write to <name@example.org> or Ann <a.lee@example.org>.",
        "See <https://example.org/?page=2&copy=1&reg=2>.",
        "AT&T, R&D; Q&A; fish & chips",
        "It was <laughs> fine. <unk> <UNK>",
        "Vec<U>, List<int> and Map<P, B>",
        "Put a <div> around it, and your <title> here.",
        "<review>Good.</review>",
        "It was <cross-talk> and <o:p>.",
        "<!-- never closed",
    ],
)
def test_text_that_only_looks_like_html_is_unchanged(text):
    assert prose_of(text) is text


@pytest.mark.parametrize(
    ("html", "prose"),
    [
        ("Good.<br /><br />Bad.", "Good.\n\nBad."),
        ("One<BR>two<br>\r\nthree", "One\ntwo\nthree"),
        ("<p>One<p>Two", "One\n\nTwo"),
        ("<ul><li>cheap</li><li>fast</li></ul>", "cheap\n\nfast"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a\n\nb"),
        ("un<b>believ</b>able, <I>really</I>", "unbelievable, really"),
        ("It&#39;s &quot;fine&quot; &amp; caf&eacute; &#x1F600;", 'It\'s "fine" & café 😀'),
        ("&lt;b&gt; is a tag", "<b> is a tag"),
        ('<a href="/x?a=1&b=>" download>Link</a> <img src=a.png>here', "Link here"),
        ("<b>I <3 it</b> if a < b, <a@b.org> <sighs>", "I <3 it if a < b, <a@b.org> <sighs>"),
        ("<b>See</b> /?page=2&copy=1 &nope;", "See /?page=2&copy=1 &nope;"),
        ("<style>p {x: 1}</style><script>if (a<b) c()</script>Hi", "Hi"),
        ('<span style="display: none">Preview</span>Shown', "Shown"),
        ("<!--[if mso]><xml><w:V>1</w:V></xml><![endif]--><p>Word<o:p></o:p></p>", "Word"),
        ("<p><![if !supportLists]>1. <![endif]>First</p>", "1. First"),
        ("<star-rating>Five</star-rating> stars", "Five stars"),
        ("<nav>All</nav><pre>of it</pre><footer>stays</footer>", "All\n\nof it\n\nstays"),
        ("<!DOCTYPE html><html><title>T</title><p>A\nmail</p></html>P.S.", "A mail\n\nP.S."),
        ('<html><meta charset="latin-1"><p>café', "café"),
        ('<input type="checkbox" checked> Done', "Done"),
        ("cut off</b>", "cut off"),
        ("<p>&nbsp;</p><br>", ""),
    ],
)
def test_html_gives_what_a_browser_shows(html, prose):
    assert prose_of(html) == prose


def test_prose_is_not_read_as_html_a_second_time():
    assert prose_of(prose_of("Write &lt;br&gt; or &amp;amp;")) == "Write <br> or &amp;"


@pytest.mark.parametrize("odd", ["\0", "\x0b", "\ud83d", "\uffff"])
def test_an_odd_character_loses_no_words(odd):
    prose = prose_of(f"<p>before {odd} after</p>")
    assert (prose.split()[0], prose.split()[-1]) == ("before", "after")


def test_html_that_is_too_deep_for_the_parser_is_refused_and_not_cut_short():
    assert prose_of("<div>" * 500 + "Deep.</div>") == "Deep."
    with pytest.raises(pw.PartwiseError, match=r"the text '<div>.*cannot be read.*close its tags"):
        prose_of("<div>" * 5000 + "Deep.</div>")
