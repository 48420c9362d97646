import pytest
from support import MEETING

from partwise.data.prose import leaves, word_count


def test_sentences_know_their_line():
    found = leaves("\ufeffA title\n\nDr. Lee came\nhome. He left.\n\n\nThe end.", "en", "a.txt")
    assert [(leaf["source"], leaf["text"]) for leaf in found] == [
        ("a.txt:1", "A title"),
        ("a.txt:3", "Dr. Lee came home."),
        ("a.txt:4", "He left."),
        ("a.txt:7", "The end."),
    ]


def test_a_long_list_without_full_stops_is_cut_at_its_lines():
    assert len(leaves("one more item here\n" * 40, "en")) == 40


def test_a_long_wrapped_sentence_stays_whole():
    assert len(leaves("one more item here\n" * 40 + "and so on.", "en")) == 1


def test_a_transcript_has_speakers_and_turns_that_run_on():
    assert leaves(MEETING, "en", "m")[-3] == {
        "text": "The case of the remote control could be yellow rubber, which is cheap.",
        "speaker": "Cy",
        "source": "m:6",
    }


@pytest.mark.parametrize(
    ("line", "time"),
    [
        ("[00:01:02] {}: Hi.", "00:01:02"),
        ("10:05 - {}: Hi.", "10:05"),
        ("{} (0:05): Hi.", "0:05"),
        ("{}\uff1aHi.", ""),
        ("{} : Hi.", ""),
        ("[10:01 AM] {}: Hi.", "10:01 AM"),
        ("**{}:** Hi.", ""),
        ("{} (Acme Corp): Hi.", ""),
        ("7\n00:00:05.000 --> 00:00:08.000\n{}: Hi.", "0:05"),
        ("{}  0:05\nHi.\n", "0:05"),
        ("{}   00:00:05  \n\nHi.\n", "00:00:05"),
        ("{} - 00:05\nHi.", "00:05"),
        ("[{}] 00:00:05\nHi.", "00:00:05"),
    ],
)
def test_forms_of_a_turn(line, time):
    found = leaves("\n".join(map(line.format, ["Dr. Ann Lee", "Bo"])), "en")
    timed = {"time": time} if time else {}
    assert found == [{"text": "Hi.", "speaker": name, **timed} for name in ("Dr. Ann Lee", "Bo")]


def test_prose_with_colons_is_no_transcript():
    text = "Note: it rains.\nSee https://example.org now.\nWarning: it is 10:30.\nThat is all."
    assert not any("speaker" in leaf for leaf in leaves(text, "en"))


def test_words_are_counted_between_spaces_or_by_character():
    assert list(map(word_count, ["it's a b .", "déjà-vu, oui", "电池很好。OK"])) == [4, 2, 5]
