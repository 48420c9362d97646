"""File formats: a file for each, the table of them in `registry`, and reading and writing."""
