"""The colours of pictures, and the legend that explains those that a picture uses."""

INK, FAINT, WRONG, GOLD, CROSSING = "#1f2933", "#66717e", "#c81e1e", "#0b7a3e", "#7c3aed"
# An arc with a lower probability is dotted.
DOTTED_BELOW = 0.8
DOTS = "2 2"

# Each entry's colour, its text, and the values of SVG or HTML attributes that draw it.
_ENTRIES = (
    (FAINT, f"Dotted: an arc with a probability under {DOTTED_BELOW:.0%}.", [DOTS]),
    (CROSSING, "Violet: a crossing arc.", [CROSSING]),
    (WRONG, "Red: differs from the gold label.", [WRONG, "wrong"]),
    (GOLD, "Green: the gold label.", [GOLD, "gold"]),
)


def legend_for(markup: str) -> list[tuple[str, str]]:
    """The colour and text of each entry that this SVG or HTML uses.

    Quotes in the user's text are escaped, so only attributes can match.
    """
    return [
        (colour, text)
        for colour, text, values in _ENTRIES
        if any(f'="{value}"' in markup for value in values)
    ]
