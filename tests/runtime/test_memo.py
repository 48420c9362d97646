import pickle

from partwise.runtime import memo
from partwise.runtime.memo import Memo


def test_only_new_keys_are_computed_and_a_full_memo_starts_anew(monkeypatch):
    monkeypatch.setattr(memo, "_MOST", 3)
    own, asked = Memo(), []

    def upper(keys):
        asked.append("".join(keys))
        return map(str.upper, keys)

    for keys in ("ab", "ba", "bc", "cde", "a"):
        assert own.of(keys, upper) == list(keys.upper())
    assert asked == ["ab", "c", "de", "a"]


def test_a_pickle_holds_none_of_the_words():
    (own := Memo()).of(["secret"], lambda keys: keys)
    assert b"secret" not in pickle.dumps(own)
