"""Labellings of variables, scored by a table for each of any number of factors."""
