"""Sequences of labels, scored by each label and each pair of neighbours.

The kernels share one layout. `scores` is a flat matrix with rows of `width` values, of which the
first `labels` count. Row `previous` holds the transitions from that label, and row
`labels + position` the scores of that position's labels. `offsets` cuts the positions into
sequences, so that one call can serve many.
"""
