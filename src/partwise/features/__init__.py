"""From an input to 64-bit feature keys."""
