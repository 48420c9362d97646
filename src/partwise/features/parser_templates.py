"""The parser's feature templates. A model file keeps its own copy, so these may change."""

from partwise.features.templates import split_templates

# Daumé (2009), section 6.2. s0 is the top of the stack and n0 the next word of the buffer.
PAPER = split_templates("""
    bias, tag[s0] tag[n0], distance[s0]
    tag[s0.previous.previous], tag[s0.previous], tag[s0], tag[s0.next], tag[s0.next.next]
    tag[n0.previous.previous], tag[n0.previous], tag[n0], tag[n0.next], tag[n0.next.next]
    tag[s0.head], tag[s0.left], tag[s0.right], tag[n0.left]
""")

RICH = PAPER + split_templates("""
    word[s0], word[n0], word[n0.next], lemma[s0] tag[s0], lemma[n0] tag[n0]
    finetag[s0], finetag[n0], finetag[n0.next], finetag[s0] finetag[n0]
    feats[s0] tag[s0], feats[n0] tag[n0], feats[n0.next] tag[n0.next]
    feats[s0] tag[s0] tag[n0], tag[s0] feats[n0] tag[n0], feats[s0] tag[s0] feats[n0] tag[n0]
    feats:Case[s0] feats:Case[n0] tag[s0] tag[n0]
    feats:Gender:Number[s0] feats:Gender:Number[n0] tag[s0] tag[n0]
    suffix2[s0] tag[s0] tag[n0], suffix2[n0] tag[s0] tag[n0]

    word[s0] tag[n0], tag[s0] word[n0], lemma[s0] lemma[n0]
    lemma[s0] tag[s0] finetag[n0], finetag[s0] lemma[n0] tag[n0]
    tag[n0] word[n0.next], word[n0] tag[n0.next], word[n0] word[n0.next]
    tag[s0] tag[n0] word[n0.next], tag[s0] word[n0] tag[n0.next], word[s0] tag[n0] tag[n0.next]
    word[n0.next.next] tag[n0]

    tag[n0] tag[n0.next], tag[s0] tag[n0] tag[n0.next], tag[n0] tag[n0.next] tag[n0.next.next]
    finetag[n0] finetag[n0.next] finetag[n0.next.next], finetag[s0] finetag[n0] finetag[n0.next]
    tag[s0] tag[n0] tag[n0.next] tag[n0.next.next]
    tag[n0] tag[n0.next] tag[n0.next.next] tag[n0.next.next.next]
    tag[s0] tag[s0.next] tag[n0], tag[s0.previous] tag[s0] tag[n0], tag[s0] tag[n0.previous] tag[n0]
    tag[s0] word[n0.previous] tag[n0]

    distance[s0] tag[s0], distance[s0] tag[n0], distance[s0] tag[s0] tag[n0]
    distance[s0] word[s0], distance[s0] word[n0]

    side[s0] tag[s0] tag[n0], opens[s0] side[s0] tag[n0]
    tag[s0.below] side[s0] tag[s0] tag[n0], finetag[s0.below] side[s0] finetag[s0] finetag[n0]
    tag[s0.below.below] side[s0.below] tag[s0.below] side[s0] tag[s0] tag[n0]
    lemma[s0.below] side[s0] tag[n0], lemma[s0.below] side[s0] lemma[n0]
    tag[s0.below] tag[s0] word[n0], word[s0.below] word[s0]
    tag[s0.open] lefttags[s0.open] side[s0] tag[n0], finetag[s0.open] side[s0] finetag[n0]

    tag[s0] tag[s0.left] tag[n0], tag[s0] tag[s0.right] tag[n0], tag[s0] tag[n0] tag[n0.left]
    tag[s0] tag[s0.left] tag[s0.left.inner], tag[s0] tag[s0.right] tag[s0.right.inner]
    tag[n0] tag[n0.left] tag[n0.left.inner], tag[s0] tag[n0] tag[n0.left] tag[n0.left.inner]
    word[s0.left], word[s0.right], word[n0.left], word[n0.left.inner]
    word[s0.left] tag[s0] tag[n0], word[n0.left] tag[s0] tag[n0], word[s0.right] tag[s0] tag[n0]
    word[n0.left] finetag[s0] finetag[n0], word[n0.left.inner] tag[s0] tag[n0]
    lemma[s0] word[n0.left], lemma[n0] word[n0.left] tag[s0], lemma[s0.below] word[n0.left] side[s0]
    word[s0.left] word[n0.left] tag[s0] tag[n0], word[s0.left] lemma[n0] tag[s0]
    word[s0.left] side[s0] tag[s0] word[n0], tag[s0.below] tag[s0] word[n0.left] tag[n0]
    word[s0.right.left] tag[s0] tag[n0] tag[n0.left]

    lefttags[s0] tag[s0] side[s0], righttags[s0] tag[s0], lefttags[n0] finetag[n0]
    lefttags[s0] tag[s0] side[s0] tag[n0], lefttags[n0] tag[s0] tag[n0]
    lefttags[n0] finetag[n0] side[s0] tag[s0], lefttags[s0] lefttags[n0] tag[s0] tag[n0]
    righttags[s0] tag[s0] tag[n0], righttags[s0] lemma[s0], lefttags[n0] lemma[n0]
    lefttags[s0] tag[s0] word[n0], lefttags[n0] tag[n0] tag[n0.next]
    lefts[s0] tag[s0], rights[s0] tag[s0], lefts[n0] tag[n0]
""")

# d is the word to label and h its head. Words to the left of d have their relations already.
RELATIONS = split_templates("""
    bias, tag[d] side[d], tag[h] side[d], tag[d] tag[h] side[d], tag[d] tag[h] distance[h]
    word[d], lemma[d] tag[d] side[d], lemma[d] tag[h], lemma[h] tag[d] side[d], suffix3[d] tag[d]
    finetag[d] side[d], finetag[d] finetag[h] side[d], feats[d] tag[d] side[d]
    feats:Case[d] tag[d] tag[h], feats[h] tag[h] tag[d] side[d]
    feats:Number:Person[d] feats:Number:Person[h] feats:Case[d] tag[h] side[d]
    lefttags[d] tag[d] side[d], lefttags[d] tag[d] tag[h] side[d], righttags[d] tag[d] side[d]
    word[d.left] tag[d], word[d.left] tag[h] side[d], word[d.left.inner] tag[d]
    word[d.right] tag[d], lemma[h] tag[d.left] side[d]
    lefttags[h] tag[d] side[d], righttags[h] tag[d] side[d]
    relations[h] tag[d] side[d], relations[d] tag[d] side[d], relation[h] tag[d] side[d]
    tag[d.inner] relation[d.inner] tag[d] side[d], word[d.inner] tag[d] side[d]
    tag[d.previous] tag[d] tag[d.next], word[d.previous] tag[d], word[d.next] tag[d]
    tag[h.head] tag[h] tag[d] side[d], tag[h.right] tag[h] tag[d] side[d]
""")

# Without tags, `tag` is the word itself, so unseen words need templates of their own.
UNTAGGED_RELATIONS = split_templates("""
    side[d], side[d] distance[h], suffix1[d] side[d], suffix2[d] side[d], shape[d] side[d]
    suffix2[h] side[d], relations[h] side[d], relations[d] side[d], word[d.left] side[d]
""")
