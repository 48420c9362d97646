"""Second-order non-projective trees. The best is NP-hard to find (McDonald and Pereira 2006)."""

from partwise.runtime.arrays import Array, Ints
from partwise.runtime.jit import kernel, subroutine
from partwise.structures.tree.parts import TreeParts, next_child, sibling_part

_LEAST_GAIN = 1e-6


@kernel
def climb(parts: TreeParts, scores: Array, single_root: bool, heads: Ints) -> None:
    """Change the one head that gains most, until no change that leaves a tree gains anything."""
    for _ in range(len(heads) ** 2):
        best, highest = -1, _LEAST_GAIN
        for arc in range(len(parts.heads)):
            head, word = parts.heads[arc], parts.dependents[arc]
            if head == heads[word] or (single_root and head == 0):
                continue
            gain = _arc_score(parts, scores, heads, head, word)
            gain -= _arc_score(parts, scores, heads, heads[word], word)
            if gain > highest:
                while head and head != word:
                    head = heads[head]
                if not head:
                    best, highest = arc, gain
        if best < 0:
            return
        heads[parts.dependents[best]] = parts.heads[best]


@subroutine
def _arc_score(parts: TreeParts, scores: Array, heads: Ints, head: int, word: int) -> float:
    """What attaching `word` to `head` adds to the score, including the change of sibling parts."""
    outward = 1 if word > head else -1
    inner, outer = next_child(heads, head, word, -outward), next_child(heads, head, word, outward)
    score = (
        float(scores[parts.numbers[head, word]]) + scores[sibling_part(parts, head, inner, word)]
    )
    if outer != head:
        score += scores[sibling_part(parts, head, word, outer)]
        score -= scores[sibling_part(parts, head, inner, outer)]
    return float(score)
