"""The tagger's feature templates. A model file keeps its own copy, so these may change."""

from collections.abc import Sequence

from partwise.features.templates import split_templates

_WORDS = split_templates("""
    bias, form[0], word[0], word[-1], word[1], word[-2], word[2]
    word[-1] word[0], word[0] word[1]
    prefix1[0], prefix2[0], prefix3[0], prefix4[0], prefix5[0]
    suffix1[0], suffix2[0], suffix3[0], suffix4[0], suffix5[0], suffix3[-1], suffix3[1]
    shape[0], shape[-1] shape[0], shape[0] shape[1]
""")

# For each further column, written c.
_COLUMN = """
    c[-2], c[-1], c[0], c[1], c[2]
    c[-2] c[-1], c[-1] c[0], c[0] c[1], c[1] c[2]
    c[-2] c[-1] c[0], c[-1] c[0] c[1], c[0] c[1] c[2]
    c[-1] word[0], word[0] c[1], word[-1] c[0]
"""

# Entities are recognised by words and capitalisation. Many features of other columns add noise.
_ENTITY_COLUMN = "c[-1], c[0], c[1]"
_CAPITALS = split_templates("""
    shape[-2], shape[-1], shape[1], shape[2]
    word[-2] shape[-1] shape[0], word[-1] shape[0] shape[1], shape[-1] word[0] shape[1]
    shape[-1] shape[0] shape[1], shape[-2] word[-1] shape[0], shape[0] word[1] shape[2]
""")

# How often the word is capitalised in raw text.
CAPITAL_COUNTS = ("capitals[0] shape[0]",)

# Where a word stands in a gazetteer's name, and that name's types.
GAZETTEER = split_templates("""
    listed[0], listed_as[0], listed[0] listed_as[0], listed[0] shape[0], listed_as[0] shape[0]
    listed[-1] listed[0], listed[0] listed[1], listed_as[-1], listed_as[1]
""")

# Classes induced from raw text, from a few large ones to many small ones.
WORD_CLASSES = split_templates("""
    class1[0], class2[0], class3[0], class4[0], class5[0], class6[0], class7[0], class8[0]
    class9[0], class1[-1], class1[1], class4[-1], class4[1]
""")

# Classes from the labelled text alone add little to the word features, so a few are enough.
SOME_WORD_CLASSES = split_templates("class3[0], class6[0], class9[0], class4[-1], class4[1]")

# For edit scripts. The first six also tell the result's letter case.
_EDITS = """
    shape[0] c[0], word[0] c[0], shape[-1] shape[0] c[0], form[0], suffix3[0] c[0], prefix1[0] c[0]
    bias, suffix1[0], suffix2[0], suffix4[0], suffix5[0], prefix2[0], prefix3[0]
"""
LEMMAS = split_templates(_EDITS.replace(" c[0]", "") + "word[-1], word[1], suffix2[-1], suffix2[1]")
TAGGED_LEMMAS = split_templates(
    _EDITS.replace("c[0]", "upos[0]")
    + """
    word[0], suffix3[0], prefix1[0], upos[0], xpos[0], upos[0] feats[0], upos[0] suffix1[0]
    upos[0] suffix2[0]
    xpos[0] feats[0] suffix1[0], xpos[0] feats[0] suffix2[0], xpos[0] feats[0] suffix3[0]
    xpos[0] feats[0] prefix2[0], word[0] xpos[0] feats[0]
"""
)
# For the words of a multi-word token.
SPLITS = (
    *LEMMAS,
    "prefix4[0]",
    "word[-1] prefix1[0]",
    "word[0] word[1]",
    "word[0] suffix1[1]",
    "word[-1] word[0]",
)

# For the gap after a piece of text; `gap_columns` explains the columns. Each template names the
# marks at the gap, so that what a few sentences show of one mark does not spread to others.
GAPS = tuple(
    f"column2[0] column7[0] {template}"
    for template in split_templates("""
        shape[0], shape[1], shape[0] shape[1], word[0], word[1], word[-1], word[2]
        word[0] word[1], word[0] shape[1], shape[0] word[1], suffix2[0] word[1]
        word[-1] word[0], word[1] word[2], word[-1] word[0] word[1], word[0] word[1] word[2]
        shape[-1] column2[-1] word[0] shape[1], shape[0] word[1] column2[1] shape[2]
        column2[-1] word[0] word[1] column2[1], word[1] column2[1] column2[2] shape[2]
    """)
)

# For a space, which may lie within a word.
SPACES = split_templates("""
    bias, word[0], word[1], word[-1], word[2], word[0] word[1], word[-1] word[0], word[1] word[2]
    word[-1] word[0] word[1], word[0] word[1] word[2], shape[0] shape[1], word[0] shape[1]
    shape[0] word[1], shape[-1] shape[0] shape[1] shape[2], suffix2[0] suffix2[1]
    shape[0] shape[1] prefix3[1] suffix3[1]
""")

# For a gap at which a sentence may end. `sentence_columns` explains the columns. Each template
# names any abbreviation, so that the rules are overruled only for those that the treebank has.
SENTENCE_ENDS = tuple(
    f"column3[0] column8[0] {template}"
    for template in split_templates("""
        column2[0], form[0], form[1], form[-1] form[0], form[0] form[1], form[1] word[2], word[2]
        shape[0] column2[0] shape[1], form[0] column2[0] shape[1], shape[0] form[1]
        shape[-1] column2[-1] form[0] column2[0] shape[1], form[0] shape[1] column2[1] shape[2]
        form[0] column5[1], shape[0] column5[1], column5[0] column5[1] column5[2]
        column5[-1] column2[-1] shape[0] column5[1], suffix1[-1] form[0], suffix2[-1] form[0]
        word[-1] form[0] shape[1], shape[-2] shape[-1] shape[0] shape[1], suffix2[0] shape[1]
        suffix1[0] shape[1], shape[0] suffix2[1], form[0] column4[0], column4[0] shape[0] shape[1]
        column6[0] shape[0] column5[1], column6[0] column4[0] form[0], word[-2] word[-1] form[0]
    """)
)

# A generative model takes its features to be independent, so it gets few, and no neighbours.
_EMITTED = split_templates("word[0], suffix2[0] shape[0]")


def default_templates(columns: Sequence[str], generative: bool, entities: bool) -> list[str]:
    """The templates for words that come with these further columns."""
    if generative:
        return [*_EMITTED, *(f"{name}[0]" for name in columns)]
    words, column = (_WORDS + _CAPITALS, _ENTITY_COLUMN) if entities else (_WORDS, _COLUMN)
    further = [split_templates(column.replace("c[", f"{name}[")) for name in columns]
    return [template for group in (words, *further) for template in group]
