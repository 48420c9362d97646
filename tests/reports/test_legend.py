"""A legend explains the marks of its own picture, and no others."""

import re

import pytest
from support import from_text, with_heads

import partwise as pw

UNSURE = "1\ta\t_\tX\t_\t_\t0\troot\t_\tHeadConfidence=0.410\n"
CROSSED = [3, 4, 0, 3]
CASES = {
    "a plain tree": (with_heads([0, 1]), None, []),
    "a tree that is right": (with_heads([0, 1]), with_heads([0, 1]), []),
    "a tree that is wrong": (with_heads([0, 1]), with_heads([2, 0]), ["Red", "Green"]),
    "an unsure arc": (from_text(UNSURE), None, ["Dotted"]),
    "a sure arc": (from_text(UNSURE.replace("0.410", "0.900")), None, []),
    "crossing arcs": (with_heads(CROSSED), None, ["Violet"]),
    "wrong crossing arcs": (with_heads(CROSSED), with_heads([2, 3, 0, 3]), ["Red", "Green"]),
    "unsure spans": (from_text("Ada B-PER 0.400\nleft O 1.000\n"), None, []),
    "a wrong span": (from_text("Ada B-PER\n"), from_text("Ada B-LOC\n"), ["Red", "Green"]),
    "words that look like marks": (from_text('class="gold" B-X\nfill="#c81e1e" O\n'), None, []),
}


@pytest.mark.parametrize("style", ["svg", "html", "text"])
@pytest.mark.parametrize("case", CASES)
def test_a_legend_lists_only_what_the_picture_shows(case, style):
    shown, gold, expected = CASES[case]
    drawn = pw.show(shown, gold=gold).drawn(style)
    assert re.findall("(Dotted|Violet|Red|Green): ", drawn) == ([] if style == "text" else expected)
    assert ("Green: the gold label." in drawn) == (style != "text" and "Green" in expected)
