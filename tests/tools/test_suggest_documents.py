import numpy as np
import pytest
from support import toy_topics

import partwise as pw
from partwise.tools.suggesting.documents import _NOISE, most_telling

ROWS = toy_topics(200, 0)
SHEET = [
    {"text": row["text"], "label": row["topic"] if at < 30 else None} for at, row in enumerate(ROWS)
]


@pytest.fixture(scope="module")
def model():
    return pw.DocumentClassifier().fit(SHEET)


@pytest.mark.parametrize("seed", range(3))
def test_each_choice_takes_the_most_variance_from_the_others(seed):
    random = np.random.default_rng(seed)
    features, uncertainty, known = random.normal(size=(11, 5)), random.random(8), [8, 9, 10]

    def variances(rows):
        covariance = np.linalg.inv(np.eye(5) + features[rows].T @ features[rows] / _NOISE)
        return np.diag(features[:8] @ covariance @ features[:8].T)

    def gain(row):
        taken = (variances(known) - variances([*known, row])) * uncertainty**2
        return uncertainty[row] * (taken.sum() - taken[row])

    for chosen in most_telling(features @ features.T, uncertainty, 4).tolist():
        assert chosen == max(set(range(8)) - set(known), key=gain)
        known.append(chosen)


def test_it_gives_doubtful_rows_with_a_guess_and_no_label(model):
    chosen = pw.suggest(model, SHEET, 10)
    labels, confidences = zip(
        *model.predict([r["text"] for r in chosen], confidence=True), strict=True
    )
    assert [(row["label"], row["suggested_label"]) for row in chosen] == [(None, x) for x in labels]
    assert all(row.keys() == {"text", "label", "suggested_label"} for row in chosen)
    assert max(confidences) < np.median(model.predict_proba(SHEET[30:]).max(axis=1))


def test_what_is_labelled_annotated_repeated_or_empty_is_left_out(model):
    copies = [{"text": row["text"].upper()} for row in SHEET]
    chosen = pw.suggest(model, [*SHEET, *copies, ""], 1000, annotated=SHEET[30:50])
    assert sorted(row["text"] for row in chosen) == sorted(row["text"] for row in SHEET[50:])
    for X in (SHEET[:30], []):
        with pytest.raises(pw.PartwiseError, match="no text without a label"):
            pw.suggest(model, X)
