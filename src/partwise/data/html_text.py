"""The text of HTML, which lxml parses: all that a reader sees, or only a page's prose."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from lxml import etree

from partwise.data.extracted import ExtractedText, Position
from partwise.data.line_ends import SENTENCE_END
from partwise.runtime.errors import PartwiseError

Element = etree._Element


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS, _CELLS = _names("h1 h2 h3 h4 h5 h6"), _names("td th")
_BLOCKS = (_HEADINGS | _CELLS) | _names(
    """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hr legend li main menu nav ol p pre section summary table
    tr ul
    """
)
_UNSEEN = _names("iframe noembed noframes noscript rp rt script style svg template title xml")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# What stands around a page's prose, by its tag, and by its role, class or ID.
_BOILERPLATE = _names("aside audio button del dialog footer label menu nav select textarea video")
_BOILERPLATE_NAMES = _names(
    """
    banner breadcrumb breadcrumbs complementary contentinfo cookie-banner cookie-notice footer
    footnote-backref footnote-ref headerlink menu mw-editsection nav navbar navigation search
    sidebar site-footer site-header skip-link sr-only toc visually-hidden
    """
)
# A table's cell or a link of fewer characters is a value or a menu item, unless it is a sentence.
_SHORTEST_PHRASE = 60
_SPACES = re.compile(r"[ \t\r\f]{2,}|[\t\r\f]")
# libxml2 stops counting an element's line here.
_LAST_LINE = 65_535


def _source_line(element: Element) -> int | None:
    line = element.sourceline
    return line if line and line < _LAST_LINE else None


def text_of_html(
    html: str,
    source: str,
    *,
    only_prose: bool,
    keeps_line_ends: bool,
    line_of: Callable[[Element], int | None] = _source_line,
) -> ExtractedText:
    """A blank line follows each block. `line_of` tells an element's line in the file, if it can.

    With `only_prose`, menus, footers, code and the values in tables are left out.
    """
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    # Browsers show what follows the end of the page, and libxml2 would drop it.
    html = re.sub(r"(?i)</(?:html|body)>", "", html)
    root = etree.fromstring(html.encode("utf-8", "replace"), parser)
    for error in parser.error_log.filter_from_fatals():
        raise PartwiseError(
            f"{source}, line {error.line}: this HTML cannot be read ({error.message.strip()}); "
            "close its tags, or save it as text"
        )
    if root is None:
        return ExtractedText()
    unread = {*filter(_is_unseen, root.iter(etree.Element))}
    if only_prose:
        unread.update(_around_prose(root, unread))
    paragraphs = _paragraphs(root, unread, keeps_line_ends, line_of)
    kept = [each.parts for each in paragraphs if each.parts and (each.is_prose or not only_prose)]
    for parts in kept:
        while not parts[-1][0].strip():
            parts.pop()
        parts[-1] = (parts[-1][0].rstrip() + "\n\n" * (parts is not kept[-1]), parts[-1][1])
    return ExtractedText.of(chain.from_iterable(kept))


def _is_unseen(element: Element) -> bool:
    # A page may hide its whole body until a script has run.
    is_hidden = element.get("hidden") == "" or element.get("hidden") == "hidden"
    return element.tag in _UNSEEN or (
        element.tag not in ("html", "body")
        and (is_hidden or bool(_HIDING_STYLE.search(element.get("style", ""))))
    )


def _around_prose(root: Element, unseen: set[Element]) -> Iterator[Element]:
    mains = [
        each
        for each in root.iter(etree.Element)
        if "main" in (each.tag, each.get("role"))
        and unseen.isdisjoint([each, *each.iterancestors()])
    ]
    if len(mains) == 1 and _size(mains[0]):
        for inner in (mains[0], *mains[0].iterancestors()):
            yield from chain(inner.itersiblings(), inner.itersiblings(preceding=True))
    # An element that holds the content is kept whatever its name, since it may be unclosed.
    holders = {
        above for each in root.iter("main", "article", "h1") for above in each.iterancestors()
    }
    most = _size_of_paragraphs(root) / 2
    for element in root.iter(etree.Element):
        if _is_boilerplate(element) and element not in holders:
            # A class such as `sidebar` may also mean that the content has one.
            is_content = element.tag not in _BOILERPLATE and _size_of_paragraphs(element) > most
            if not is_content:
                yield element
    # Preformatted text is code, unless it is most of the page, as in an archive of mail.
    blocks = list(root.iter("pre"))
    bare = [each for each in blocks if not len(each.findall(".//code") + each.findall(".//span"))]
    is_text = bare and sum(map(_size, bare)) > 4 * sum(map(_size, root.iter("p", "li")))
    yield from set(blocks).difference(bare if is_text else ())


def _is_boilerplate(element: Element) -> bool:
    if element.tag in _HEADINGS or element.tag in ("html", "body", "main", "article"):
        return False
    if element.tag == "header":
        return next(element.iterancestors("article", "main", "section"), None) is None
    # The ID of a section is made from its heading, which may well be "Search" or "Menu".
    keys = ("role", "class") if element.tag == "section" else ("role", "class", "id")
    names = " ".join(element.get(key, "") for key in keys).lower().split()
    return element.tag in _BOILERPLATE or not _BOILERPLATE_NAMES.isdisjoint(names)


def _size(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _size_of_paragraphs(element: Element) -> int:
    return sum(map(_size, element.iter("p")))


@dataclass
class _Paragraph:
    """The text between two edges of blocks. `block` is the tag of the one that it lies in."""

    block: str
    parts: list[tuple[str, Position]] = field(default_factory=list)
    has_unlinked_words: bool = False

    def add(self, text: str, line: int, is_link: bool) -> None:
        if "  " in text or not text.isprintable():  # This is much quicker than the pattern.
            text = _SPACES.sub(" ", text)
        if not self.parts:
            text = text.lstrip()
        elif self.parts[-1][0][-1] in " \n":
            text = text.lstrip(" ")
        if text:
            self.parts.append((text, Position(line)))
            self.has_unlinked_words |= not is_link and any(map(str.isalnum, text))

    @property
    def is_prose(self) -> bool:
        if self.block in _HEADINGS or (self.has_unlinked_words and self.block not in _CELLS):
            return True
        text = "".join(part for part, _ in self.parts)
        return len(text) >= _SHORTEST_PHRASE or bool(SENTENCE_END.search(text))


def _paragraphs(
    root: Element,
    unread: set[Element],
    keeps_line_ends: bool,
    line_of: Callable[[Element], int | None],
) -> list[_Paragraph]:
    """Unread elements are walked too, since their lines count."""
    paragraphs, line = [_Paragraph("")], 1
    opened: list[tuple[str, bool, bool]] = [("", True, False)]
    for event, element in etree.iterwalk(root, ("start", "end", "comment", "pi")):
        block, is_read, is_link = opened[-1]
        tag, text = element.tag, element.tail or ""
        if event == "start":
            line, text = line_of(element) or line, element.text or ""
            block = tag if tag in _BLOCKS else block
            is_link |= tag == "a" and "href" in element.attrib
            opened.append((block, is_read and element not in unread, is_link))
        elif event == "end":
            opened.pop()
        else:
            line += (element.text or "").count("\n")
        if is_read and tag in _BLOCKS:
            paragraphs.append(_Paragraph(opened[-1][0]))
        block, is_read, is_link = opened[-1]
        is_break = is_read and tag == "br" and event == "end"
        if is_break:
            paragraphs[-1].add("\n", line, is_link)
        for number, part in enumerate(text.split("\n")):
            line += number > 0
            # A line end after <br> only repeats it.
            is_kept = (keeps_line_ends or block == "pre") and not (is_break and number == 1)
            if is_read and number:
                paragraphs[-1].add("\n" if is_kept else " ", line, is_link)
            if is_read and part:
                paragraphs[-1].add(part, line, is_link)
    return paragraphs
