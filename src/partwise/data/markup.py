"""HTML inside a cell or any other text, told from what only looks like it."""

import re
from functools import cache
from html import unescape
from html.entities import html5

from partwise.data.cues import is_subtitles
from partwise.data.extracted import ExtractedText

_VALUE = r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++)"""
_TAG = re.compile(
    r"<(?P<end>/?)(?P<name>[a-z][a-z0-9]*+(?:[:-][a-z0-9]++)*+)"
    rf"(?P<rest>(?:\s++[\w:-]++(?:{_VALUE}|(?P<valueless>)))*+\s*+/?)>",
    re.IGNORECASE | re.ASCII,
)
# Word also writes conditions, such as <![endif]>, which browsers take for comments.
_COMMENT = r"<!--(?s:(?!<!--).)*?-->|<!\[(?:if |endif)[^<>]*+>"
_TAG_OR_BRACKET = re.compile(rf"(?P<comment>{_COMMENT})|{_TAG.pattern}|<", _TAG.flags)
# Browsers need no semicolon, and so would find an entity in `?page=2&copy=1`.
_ENTITY = re.compile(r"&(?:#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|(?P<name>[A-Za-z][A-Za-z0-9]++;))?")
_PAGE = re.compile(
    r"[\s\ufeff]*+(?:<\?xml[^>]*+>\s*+)?(?><!--.*?-->\s*+)*+<(?:!doctype\s+html|html)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# These are often left open. Any other tag that is, such as that of `Vec<U>`, is text.
_LEFT_OPEN = frozenset(["br", "BR", "Br", "hr", "p", "li"])
# These are left open too, but count only at the start of a text or beside a tag that is closed.
_LEFT_OPEN_IN_PAGES = frozenset(["P", "LI", "HR", "dd", "dt", "td", "th", "tr", "TD", "TH", "TR"])


def prose_of(text: str) -> str:
    """The text that a browser would show, with a blank line between blocks.

    A text without HTML comes back as it is, also if it has `a < b`, `<laughs>` or `AT&T`.
    """
    if ("<" not in text and "&" not in text) or isinstance(text, ExtractedText):
        return text
    if is_subtitles(text):
        return text  # Their tags name the speakers, and `leaves` reads them.
    if is_page(text):
        return _shown(text, keeps_line_ends=False)
    html = with_false_tags_escaped(text)
    if not _TAG.search(html):
        return _without_entities(text)
    # The parser would take any ampersand for an entity.
    html = _ENTITY.sub(
        lambda found: found[0] if _is_entity(found) else f"&amp;{found[0][1:]}", html
    )
    return _shown(f"<body>{html}", keeps_line_ends=True)


def is_page(text: str) -> bool:
    """Whether a text starts as a whole page of HTML does."""
    return bool(_PAGE.match(text))


def with_false_tags_escaped(text: str) -> str:
    """Escape each `<` that starts no real tag, since a parser takes any `<` before a letter for
    one.
    """
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["end"]}

    def escaped(found: re.Match[str]) -> str:
        is_real = found["comment"] or (found["name"] and _is_html(found, closed))
        return found[0] if is_real else found[0].replace("<", "&lt;")

    return _TAG_OR_BRACKET.sub(escaped, text)


def starts_with_false_tag(text: str) -> bool:
    """Whether the text starts with a tag that HTML does not have, such as `<laughs>`."""
    tag = _TAG.match(text.lstrip())
    return tag is not None and not _is_known(tag["name"])


def _is_html(tag: re.Match[str], closed: set[str]) -> bool:
    name = tag["name"]
    if name.lower() in closed:
        return _is_known(name)
    if tag["valueless"] is not None and '"' not in tag["rest"]:
        return False  # This is the likes of `a <b and c> d`.
    if name in _LEFT_OPEN or (name in _LEFT_OPEN_IN_PAGES and (closed or not tag.start())):
        return True
    return bool(tag["rest"].strip()) and _is_known(name)


def _is_known(name: str) -> bool:
    """Whether it is an HTML tag, one of Word's (with a colon) or a custom one (with a hyphen)."""
    return not name.isalnum() or name.lower() in _tag_names()


@cache
def _tag_names() -> frozenset[str]:
    from lxml.html import defs

    return frozenset([*defs.tags, "bdi", "dialog", "main", "picture", "template"])


def _is_entity(found: re.Match[str]) -> bool:
    return found["name"] in html5 if found["name"] else len(found[0]) > 1


def _without_entities(text: str) -> str:
    plain = _ENTITY.sub(lambda found: unescape(found[0]) if _is_entity(found) else found[0], text)
    return text if plain == text else ExtractedText.of_lines(plain)


def _shown(html: str, keeps_line_ends: bool) -> ExtractedText:
    from partwise.data.html_text import text_of_html

    source = f"the text {html.removeprefix('<body>')!r:.40}"
    return text_of_html(html, source, only_prose=False, keeps_line_ends=keeps_line_ends)
