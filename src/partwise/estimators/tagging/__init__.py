"""The parts of `Tagger`."""
