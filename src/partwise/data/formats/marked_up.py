"""Web pages, Markdown and subtitles: files whose text is taken out of markup."""

from dataclasses import replace

import numpy as np

from partwise.data.cues import is_subtitles
from partwise.data.documents import Document
from partwise.data.extracted import ExtractedText
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.formats.token_rows import check_lengths
from partwise.data.markup import is_page
from partwise.data.prose import leaves, within_line_limit
from partwise.data.running_text import Place, table_of_texts
from partwise.data.subtitles import text_of_subtitles
from partwise.data.table import Origin, Table
from partwise.data.tokens import Conventions
from partwise.runtime.errors import warn


class MarkedUp(Format):
    """A file is one document, or running text. A format of plain text says how else to cut it."""

    content = "marked-up text"
    gives_documents = True
    is_whole = True

    def extract(self, text: str) -> ExtractedText:
        raise NotImplementedError

    @property
    def shape(self) -> str:
        return str(self.options.format) if self.options.format in ("lines", "tokens") else "text"

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table | list[Document]:
        lines = within_line_limit(block.lines, self.source, block.first_line)
        text = self.extract("\n".join(lines).replace("\ufeff", ""))
        if self.options.plain or self.options.shows_sentences:
            return self._documents(text)
        if not text:
            warn(f"{self.source}: there is no text, so it is skipped")
        place = Place(self.source, self.title, is_followed=self.options.has_several_files)
        table = table_of_texts([(text, place)], self.shape, self.options.language, conventions)
        check_lengths(table)
        # Offsets into the extracted text would point at the wrong characters of the file.
        origin = Origin.of(table)
        return replace(table, origin=origin._replace(spans=np.full_like(origin.spans, -1)))

    def _documents(self, text: ExtractedText) -> list[Document]:
        if self.shape == "lines":
            return [
                Document.at(f"{self.source}, line {at.line}", {"text": line, **at.as_keys()})
                for line, at in text.lines()
            ]
        document = Document.at(self.source, {"text": text})
        if self.options.shows_sentences:
            document["children"] = leaves(text, self.options.language, self.source)
        return [document]


class Html(MarkedUp):
    name, suffixes = "html", (".html", ".htm", ".xhtml")

    @staticmethod
    def detect(head: Head) -> bool:
        return is_page("\n".join(head.lines))

    def extract(self, text: str) -> ExtractedText:
        from partwise.data.html_text import text_of_html

        return text_of_html(text, self.source, only_prose=True, keeps_line_ends=False)


class Markdown(MarkedUp):
    name, suffixes = "markdown", (".md", ".markdown")

    def extract(self, text: str) -> ExtractedText:
        from partwise.data.markdown_text import text_of_markdown

        return text_of_markdown(text, self.source)


class Subtitles(MarkedUp):
    name, suffixes = "subtitles", (".vtt", ".srt")

    @staticmethod
    def detect(head: Head) -> bool:
        return is_subtitles("\n".join(head.lines))

    def extract(self, text: str) -> ExtractedText:
        return text_of_subtitles(text, self.source, joins_cues=self.shape == "text")
