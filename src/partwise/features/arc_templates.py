"""Templates of the graph-based parser. A model file keeps its own copy, so these may change."""

from partwise.features.templates import split_templates

# These score every pair of words, so they are few.
PRUNER = split_templates("""
    tag[h] tag[d], alike[h] tag[h] tag[d], alike[d] tag[h] tag[d], between[h] tag[h] tag[d]
    tag[h.previous] tag[h] tag[d], tag[h] tag[h.next] tag[d]
    tag[h] tag[d.previous] tag[d], tag[h] tag[d] tag[d.next]
    word[h] tag[d], tag[h] word[d], finetag[h] finetag[d]
""")

# McDonald, Crammer and Pereira (2005), with lemmas and morphology.
ARCS = split_templates("""
    tag[h], tag[d], word[h] tag[h], word[d] tag[d], tag[h] tag[d], finetag[h] finetag[d]
    word[h] tag[d], tag[h] word[d], lemma[h] lemma[d]
    lemma[h] tag[h] finetag[d], finetag[h] lemma[d] tag[d]
    prefix4[h] tag[h] tag[d], tag[h] prefix4[d] tag[d]
    suffix2[h] tag[h] tag[d], tag[h] suffix2[d] tag[d]
    feats[h] tag[h] tag[d], tag[h] feats[d] tag[d], feats[h] tag[h] feats[d] tag[d]
    feats:Case[h] feats:Case[d] tag[h] tag[d]
    feats:Gender:Number[h] feats:Gender:Number[d] tag[h] tag[d]

    tag[h.previous] tag[h] tag[d], tag[h] tag[h.next] tag[d]
    tag[h] tag[d.previous] tag[d], tag[h] tag[d] tag[d.next]
    tag[h] tag[h.next] tag[d.previous] tag[d], tag[h.previous] tag[h] tag[d.previous] tag[d]
    tag[h] tag[h.next] tag[d] tag[d.next], tag[h.previous] tag[h] tag[d] tag[d.next]
    tag[h] tag[d.previous.previous] tag[d.previous] tag[d]
    tag[h] tag[d] tag[d.next] tag[d.next.next]
    tag[h.previous.previous] tag[h.previous] tag[h] tag[d]
    word[h.previous] tag[h] tag[d], tag[h] word[h.next] tag[d]
    tag[h] word[d.previous] tag[d], tag[h] tag[d] word[d.next]

    between[h] tag[h] tag[d], alike[h] tag[h] tag[d], alike[d] tag[h] tag[d]
    alike[h] tag[h] word[d]
""")

SIBLINGS = split_templates("""
    tag[s] tag[d], tag[h] tag[s] tag[d], finetag[h] finetag[s] finetag[d]
    word[s] tag[d], tag[s] word[d], word[s] word[d], lemma[h] tag[s] tag[d]
    tag[h] tag[s] tag[d.previous] tag[d], tag[h] tag[s.previous] tag[s] tag[d]
""")

# With few trees most pairs of tags are unseen, so these back off to each word alone.
BACKOFF = split_templates("""
    bias, word[h], word[d], finetag[h], finetag[d], feats[h], feats[d]
    between[h], between[h] tag[h], between[h] tag[d]
    alike[h] tag[h], alike[d] tag[d], alike[h] tag[d]
    tag[d] tag[d.next], tag[d.previous] tag[d], tag[h] tag[h.next], tag[h.previous] tag[h]
    tag[h.next] tag[d], tag[h.previous] tag[d], tag[h] tag[d.next], tag[h] tag[d.previous]
""")

# Features of a guide, another parser's tree: children, such as a noun's preposition, and heads.
GUIDED = split_templates("""
    guides[h], guides[h] tag[d], guides[h] tag[h], guides[h] tag[h] tag[d]
    word[d.left] tag[d] tag[h], word[d.left] lemma[h], word[d.left] lemma[d] tag[h]
    word[h.left] tag[h] tag[d], word[h.left] word[d.left] tag[h] tag[d]
    word[d.right] tag[d] tag[h], word[h.right] tag[h] tag[d]
    lefttags[d] tag[d] tag[h], lefttags[h] tag[h] tag[d], righttags[d] tag[d] tag[h]
    tag[h.head] side[h] tag[h] tag[d], guides[h] tag[d.left] tag[d] tag[h]
    guides[h] tag[d.head] side[d] tag[h] tag[d]
""")
