from support import SAMPLE, from_text

from partwise.reports.text_tree import draw_tree


def test_dependents_hang_under_their_heads():
    assert draw_tree(from_text(SAMPLE)[0]).splitlines() == [
        "Do n't go # _",
        "",
        "go  (root)",
        "├─ Do  (aux)",
        "├─ n't  (advmod)",
        "└─ #  (obl:npmod)",
        "   └─ _  (nummod)",
    ]
