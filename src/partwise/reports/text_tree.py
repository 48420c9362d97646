"""A dependency tree as indented text."""

from partwise.data.corpus import Sentence


def draw_tree(sentence: Sentence) -> str:
    """The sentence, then a line a word: the root first, and dependents under their heads."""
    words, heads, relations = sentence.words, sentence.heads, sentence.column("deprel")
    children: dict[int | None, list[int]] = {}
    for word, head in enumerate(heads, 1):
        children.setdefault(head, []).append(word)
    lines = [" ".join(words), ""]
    waiting = [(word, "", "") for word in reversed(children.get(0, []))]
    while waiting:
        word, branch, indent = waiting.pop()
        lines.append(f"{branch}{words[word - 1]}  ({relations[word - 1]})")
        for from_last, child in enumerate(reversed(children.get(word, []))):
            fork, stem = ("├─ ", "│  ") if from_last else ("└─ ", "   ")
            waiting.append((child, indent + fork, indent + stem))
    return "\n".join(lines)
