"""Several files that are read as one corpus."""

from pathlib import Path

import pytest

import partwise as pw


def test_titled_columns_in_another_order_are_refused(tmp_path):
    (tmp_path / "a.tsv").write_text("word\tpos\tner\nAnn\tNNP\tB-PER\nran\tVBD\tO\n\n")
    (tmp_path / "b.tsv").write_text("word\tner\tpos\nBob\tB-PER\tNNP\nsat\tO\tVBD\n\n")
    with pytest.raises(pw.PartwiseError, match="different places"):
        pw.read(tmp_path)


def test_a_column_that_only_some_files_have_is_not_dropped_in_silence(tmp_path):
    titles, row = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC", "1\tAnn" + "\t_" * 8
    Path(tmp_path, "a.conllup").write_text(f"# global.columns = {titles} NE\n{row}\tPER\n\n")
    Path(tmp_path, "b.conllu").write_text(f"{row}\n\n")
    with pytest.warns(pw.PartwiseWarning, match="column ne is left out"):
        assert len(pw.read(tmp_path)) == 2
