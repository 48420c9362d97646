"""A choice of items, such as sentences, whose lengths fit a budget.

The parts are the items, and then groups of items that overlap: two that are alike, or all that hold
some word. A group's part occurs once for each chosen member after the first, so its score, usually
negative, is a redundancy penalty. At least one item is chosen.
"""
