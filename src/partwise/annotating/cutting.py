"""Splitting and joining words and sentences. Labels that still apply are kept."""

from collections.abc import Callable
from dataclasses import replace

from partwise.annotating.draft import Draft, DraftWord
from partwise.annotating.tasks.conllu import without_text_comment
from partwise.annotating.tasks.task import AnnotationTask, checked_label
from partwise.runtime.errors import PartwiseError


def split_word(task: AnnotationTask, draft: Draft, at: int, typed: str) -> None:
    """`typed` has the new words with spaces between them. The first keeps the labels.

    In a tree, they become a multi-word token if they do not spell the old word, or if they have
    a plus sign between them.
    """
    word, typed = draft.words[at], checked_label(typed, True)
    wants_token = "+" in typed and "+" not in word.form and "head" in task.columns
    forms = (typed.replace("+", " ") if wants_token else typed).split()
    if len(forms) < 2:
        raise PartwiseError("put a space where the word should be cut")
    spaces, rest = [], word.form
    for form in forms:
        after = rest.removeprefix(form) if rest.startswith(form) else "\0"
        rest = after.lstrip()
        spaces.append(after[: len(after) - len(rest)])
    in_token = word.inside or bool(word.token)
    if (rest or wants_token) and not in_token:
        if "head" not in task.columns:
            raise PartwiseError("the parts must spell the word; only add spaces")
        word.token, in_token = word.form, True
    spaces = [*([""] * len(forms) if in_token else spaces)[:-1], word.space]
    added = [DraftWord(*each, inside=in_token) for each in zip(forms[1:], spaces[1:], strict=True)]
    word.form, word.space = forms[0], spaces[0]
    for each in added:
        task.divide(word, each)
    _renumber(draft.words, lambda head: head + len(added) * (head > at + 1))
    draft.words[at + 1 : at + 1] = added
    task.mend(draft)


def join_words(task: AnnotationTask, draft: Draft, at: int) -> None:
    """A word and the next become one, with the labels of whichever is the head of the other."""
    if at + 1 == len(draft.words):
        raise PartwiseError("this is the last word, so there is none to join it to")
    (first, second), later = draft.words[at : at + 2], draft.words[at + 2 : at + 3]
    if not second.inside and (first.inside or first.token or second.token):
        raise PartwiseError("join the words within the multi-word token first")
    is_below = first.shown("head") == str(at + 2) or first.shown("entity") == "O"
    is_below |= _descends(draft.words, at + 1, at + 2)
    joined = replace(second if is_below else first, token=first.token, inside=first.inside)
    joined.form, joined.space = first.form + first.space + second.form, second.space
    joined.rest = {**second.rest, **first.rest}
    if first.token and not (later and later[0].inside):
        joined.form, joined.token = first.token, ""
    joined.forget("lemma")
    draft.words[at : at + 2] = [joined]
    _renumber(draft.words, lambda head: head - (head > at + 1))
    if _descends(draft.words, at + 1, at + 1):
        joined.forget("head", "deprel")
    task.mend(draft)


def split_sentence(task: AnnotationTask, draft: Draft, at: int) -> Draft:
    """The draft keeps the words before this one, and the others are returned."""
    if not at or draft.words[at].inside:
        raise PartwiseError("choose the word that should start the second sentence")
    second = Draft(draft.words[at:], model=draft.model)
    del draft.words[at:]
    _renumber(draft.words, lambda head: head if head <= at else None)
    _renumber(second.words, lambda head: head - at if head > at else None if head else 0)
    for each in (draft, second):
        _after_new_text(task, each)
    return second


def join_sentences(task: AnnotationTask, draft: Draft, second: Draft) -> None:
    _renumber(second.words, lambda head: head and head + len(draft.words))
    draft.words[-1].space = draft.words[-1].space + second.lead or " "
    draft.words += second.words
    _after_new_text(task, draft)


def _after_new_text(task: AnnotationTask, draft: Draft) -> None:
    if "head" in task.columns:
        without_text_comment(draft)
    task.mend(draft)


def _renumber(words: list[DraftWord], moved: Callable[[int], int | None]) -> None:
    """A confirmed arc whose head is `moved` to None is dropped."""
    for word in words:
        if "head" in word.confirmed:
            if (head := moved(int(word.confirmed["head"]))) is None:
                word.forget("head", "deprel")
            else:
                word.confirmed["head"] = str(head)


def _descends(words: list[DraftWord], word: int, ancestor: int) -> bool:
    """By confirmed heads. Words count from 1 here."""
    for _ in words:
        word = int(words[word - 1].confirmed.get("head", 0))
        if word in (0, ancestor):
            break
    return word == ancestor
