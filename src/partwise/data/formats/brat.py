"""brat's standoff files: `note.ann` has the entities of `note.txt`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any

from partwise.data.annotated import AnnotatedText, annotated_texts, check_entity
from partwise.data.documents import Document
from partwise.data.entities import Entity, as_item
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.tokens import Conventions
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import File, explained, name_of, read_text, suffix_of
from partwise.runtime.outputs import write_text

_ENTITY = re.compile(
    r"(T\S+)\s+(\S+) (-?[0-9]{1,18} -?[0-9]{1,18}(?:;[0-9]{1,18} [0-9]{1,18})*)(?:\s(.*))?"
)
# Relations, events, attributes, normalisations, notes and equivalences.
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\t.+")
_LINE = re.compile(r"[^\r\n]+")


class Brat(Format):
    """A document's "source" is its name, and "relations" has the lines that are no entities.

    It takes two files, so it is written by `write_brat`.
    """

    name, content, suffixes = "brat", "documents", (".ann",)
    gives_documents = True
    is_whole = True

    @staticmethod
    def detect(head: Head) -> bool:
        return head.suffix == ".ann"

    def parse(self, block: LineBlock, conventions: Conventions | None) -> list[Document]:
        path, is_annotated = Path(self.source), suffix_of(self.source) != ".txt"
        if not (partner := path.with_suffix(".txt")).is_file():
            raise PartwiseError(
                f"{self.source}, line 1: brat keeps the text of these entities in {partner.name}, "
                "which is missing; put it in the same folder"
            )
        # brat's offsets count both characters of a CRLF, and any byte-order mark.
        text, entities, others = read_text(partner, self.options.encoding), [], []
        for number, line in enumerate(block.lines if is_annotated else (), block.first_line):
            place, line = f"{self.source}, line {number}", line.lstrip("\ufeff")
            if found := _ENTITY.fullmatch(line):
                entities.append((found, place))
            elif _OTHER.fullmatch(line):
                others.append(line.rstrip())
            elif line.strip():
                raise PartwiseError(
                    f"{place}: this line is not in brat's format; an entity has its ID, a tab, "
                    "its label, start and end, a tab, and its text"
                )
        title = PurePath(self.title).with_suffix("").parts
        document = Document.at(self.source, {"source": "/".join(title[1:] or title)})
        document |= dict(zip(("text", "entities"), _fitted(text, entities), strict=True))
        document |= {"relations": others} if others else {}
        document.format = self.name
        return [document]


def _fitted(text: str, lines: Sequence[tuple[re.Match[str], str]]) -> tuple[str, list[Any]]:
    """The text and its entities. If the offsets do not fit, it is tried without a byte-order mark
    and with other line ends, which an editor or git may have changed since the annotation.
    """
    bare = text.removeprefix("\ufeff")
    plain, errors = bare.replace("\r\n", "\n"), []
    for variant in dict.fromkeys([text, bare, plain, plain.replace("\n", "\r\n")]):
        try:
            return variant, [_item(variant, *line) for line in lines]
        except PartwiseError as error:
            errors.append(error)
    raise errors[0]


def _item(text: str, line: re.Match[str], place: str) -> dict[str, Any]:
    name, label, ranges, quote = line.groups()
    fragments = sorted([*map(int, each.split())] for each in ranges.split(";"))
    for start, end in fragments:
        check_entity(text, Entity(start, end, (quote or "") * (len(fragments) == 1), label), place)
    start, end = fragments[0][0], max(end for _, end in fragments)
    item = {"id": name} | as_item(Entity(start, end, text[start:end], label))
    # An entity that runs over a line end is written in fragments too.
    has_gaps = any(text[one[1] : other[0]].strip() for one, other in pairwise(fragments))
    return item | {"fragments": fragments} if has_gaps else item


def in_collection(files: Sequence[File], reads_text: bool) -> Iterator[tuple[int, bool]]:
    """The numbers of the files that are to be read, and whether each is brat's.

    An `.ann` file stands for its text too. In its folder, a text without one is not yet annotated.
    """
    paths = [Path(name_of(file)) for file in files]
    annotations = {path.with_suffix("") for path in paths if path.suffix.lower() == ".ann"}
    folders = {path.parent for path in annotations}
    for number, path in enumerate(paths):
        suffix, is_beside = path.suffix.lower(), path.parent in folders
        is_paired = suffix == ".txt" and path.with_suffix("") in annotations
        is_covered = suffix == ".ann" if reads_text else is_paired
        if not (is_covered or (suffix == ".conf" and folders)):
            yield number, is_beside and suffix in (".ann", ".txt") and not reads_text


def write_brat(documents: Sequence[Mapping[str, Any]], name: str, encoding: str) -> None:
    """To a folder, or for one document, to an `.ann` file with its text beside it."""
    if (is_one := suffix_of(name) == ".ann") and len(documents) > 1:
        raise PartwiseError(
            f"{name}: an .ann file holds one text, and there are {len(documents):,}; name a "
            "folder, without an ending"
        )
    texts = annotated_texts(documents, "documents", guesses=True)
    stems = [Path(name).stem] if is_one else _stems([each.document for each in texts])
    folder, files = Path(name).parent if is_one else Path(name), {}
    for stem, each in zip(stems, texts, strict=True):
        files[folder / f"{stem}.txt"] = each.text
        files[folder / f"{stem}.ann"] = "".join(_lines(each))
    sources = {Path(each.document.place).resolve() for each in texts}
    for path, content in files.items():
        if path.resolve() in sources:
            raise PartwiseError(f"{path}: this is also an input; choose another name for output")
        if path.suffix == ".txt" and path.exists() and read_text(path, encoding) != content:
            raise PartwiseError(f"{path}: this file holds another text; choose another name")
    for path, content in files.items():
        with explained(str(path), "write"):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, [content], encoding)


def _stems(documents: Sequence[Mapping[str, Any]]) -> list[str]:
    """File names for documents: their sources or IDs if unique and safe, and otherwise numbers."""
    for key in ("source", "id"):
        names = [str(each.get(key, "")).removesuffix(".txt") for each in documents]
        parts = (part for name in names for part in name.replace(os.sep, "/").split("/"))
        are_harmless = all(re.fullmatch(r"\w[\w .,()+-]{0,100}", part) for part in parts)
        if are_harmless and len({name.casefold() for name in names}) == len(names):
            return names
    return [f"{at:0{len(str(len(documents)))}}" for at in range(1, len(documents) + 1)]


def _lines(annotated: AnnotatedText) -> Iterator[str]:
    """Entities that came from brat keep their IDs, to which its other lines refer."""
    text, entities, document, _ = annotated
    items = document.get("entities", [])
    if not (document.format == Brat.name and all("id" in item for item in items)):
        items = [{"id": f"T{at}"} | as_item(each) for at, each in enumerate(entities or (), 1)]
    for item in items:
        if " " in item["label"]:
            raise PartwiseError(
                f"{document.place}: brat cannot hold the space in the label {item['label']!r:.60}; "
                "write JSON Lines, or rename the label"
            )
        ranges = [
            line.span()
            for start, end in item.get("fragments") or [(item["start"], item["end"])]
            for line in _LINE.finditer(text, start, end)
        ] or [(item["start"], item["end"])]
        offsets = ";".join(f"{start} {end}" for start, end in ranges)
        quote = re.sub(r"[\r\n]", " ", " ".join(text[start:end] for start, end in ranges))
        yield f"{item['id']}\t{item['label']} {offsets}\t{quote}\n"
    yield from (f"{line}\n" for line in document.get("relations", ()) if isinstance(line, str))
