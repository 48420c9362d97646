"""The pieces that `Parser` is made of."""
