"""The prose of Markdown. markdown-it-py turns it into HTML, which is read as a page is."""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from partwise.data.extracted import ExtractedText
from partwise.data.html_text import Element, text_of_html
from partwise.data.markup import starts_with_false_tag, with_false_tags_escaped

# Hugo and Zola fence their front matter with plus signs, and the plugin knows only dashes.
_TOML_FENCES = re.compile(r"\A\+\+\+( *\n.*?\n)\+\+\+(?= *$)", re.DOTALL | re.MULTILINE)
# Docusaurus and Pandoc put `:::note` around a box of prose.
_COLON_FENCE = re.compile(r"^:{3,} ?(?:\w+|\{.*\})? *$", re.MULTILINE)
_ALERT = re.compile(r"\[![A-Za-z]+\]")
_LINE = "data-markdown-line"


def text_of_markdown(markdown: str, source: str) -> ExtractedText:
    parser = _parser()
    references: dict[str, Any] = {}
    markdown = _COLON_FENCE.sub("", _TOML_FENCES.sub(r"---\1---", markdown))
    tokens = parser.parse(markdown, references)
    for token in tokens:
        _keep_false_tags(token)
        # An empty element carries each block's line into the HTML.
        anchor = f'<span {_LINE}="{token.map[0] + 1}"></span>' if token.map else ""
        if token.type == "html_block":
            token.content = anchor + token.content
        elif token.children:
            if token.children[0].type == "text" and (alert := _ALERT.match(token.content)):
                token.children[0].content = token.children[0].content.removeprefix(alert[0])
            token.children.insert(0, Token("html_inline", "", 0, content=anchor))
    html = "<body>" + parser.renderer.render(tokens, parser.options, references)
    return text_of_html(html, source, only_prose=True, keeps_line_ends=True, line_of=_line_of)


@cache
def _parser() -> MarkdownIt:
    """With GitHub's additions, and the `!!! note` of MkDocs, whose prose would pass for code."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    for plugin in (admon_plugin, footnote_plugin, front_matter_plugin, tasklists_plugin):
        parser.use(plugin)
    return parser


def _keep_false_tags(token: Token) -> None:
    """Escape text such as `<laughs>` and `List<int>`, which the Markdown parser takes for HTML."""
    if token.type == "html_block" and starts_with_false_tag(token.content):
        token.content = with_false_tags_escaped(token.content)
    # A paragraph's tags are judged together. The parser has left no NUL in them.
    if tags := [each for each in token.children or () if each.type == "html_inline"]:
        judged = with_false_tags_escaped("\0".join(each.content for each in tags))
        for each, content in zip(tags, judged.split("\0"), strict=True):
            each.content = content


def _line_of(element: Element) -> int | None:
    return int(line) if (line := element.get(_LINE, "")).isdecimal() else None
