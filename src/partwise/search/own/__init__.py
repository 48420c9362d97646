"""Pickles from release 90fed59 name `Searn` by this package's path."""
