"""LibreOffice's spreadsheets, a row at a time: the libraries for them load a whole sheet."""

import zipfile
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, iterparse

from . import limits
from .headers import Row
from .source import Source
from .workbooks import Sheets

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}"
    for part in ("office", "style", "table", "text")
)
_WHITE_SPACE = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


def ods_sheets(source: Source) -> Sheets:
    archive = zipfile.ZipFile(source.reader())
    limits.check_members(source.name, [archive.getinfo("content.xml")])

    def sheets() -> Iterator[tuple[str, Iterator[Row]]]:
        for title, rows in groupby(_rows(source.name, archive), lambda titled: titled[0]):
            yield title, (row for _, row in rows)

    return sheets


def _rows(name: str, archive: zipfile.ZipFile) -> Iterator[tuple[str, Row]]:
    parents: list[Element] = []
    hiding_styles, title, is_hidden, line = set(), "", False, 1
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        if event == "start":
            parents.append(element)
            limits.check_nesting(name, len(parents))
            if element.tag == f"{_TABLE}table":
                title, line = element.get(f"{_TABLE}name", ""), 1
                is_hidden = element.get(f"{_TABLE}style-name") in hiding_styles
            continue
        parents.pop()
        if element.get(f"{_TABLE}display") == "false" and element.tag.startswith(_STYLE):
            hiding_styles.add(parents[-1].get(f"{_STYLE}name", ""))
        elif element.tag == f"{_TABLE}table-row":
            repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            if not is_hidden and (cells := _cells(name, element)):
                limits.check_rows(name, line + repeats - 1)
                limits.check_unpacked_size(name, repeats * sum(map(len, cells)))
                yield from ((title, Row(at, cells)) for at in range(line, line + repeats))
            line += repeats
            parents[-1].remove(element)


def _cells(name: str, row: Element) -> list[str]:
    cells: list[str] = []
    width = 0
    for cell in (child for child in row if child.tag in _CELLS):
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if text := _shown(name, cell):
            limits.check_columns(name, width + repeats)
            cells += [""] * (width - len(cells)) + [text] * repeats
        width += repeats
    return cells


def _shown(name: str, cell: Element) -> str:
    if truth := cell.get(f"{_OFFICE}boolean-value"):
        return truth
    text = "\n".join(_paragraph(name, part) for part in cell.iterfind(f"{_TEXT}p"))
    return text or cell.get(f"{_OFFICE}value", "")


def _paragraph(name: str, element: Element) -> str:
    parts = [element.text or ""]
    size = 0
    for child in element:
        count = int(child.get(f"{_TEXT}c", 1))
        size += count
        limits.check_cell_length(name, size)
        space = _WHITE_SPACE.get(child.tag)
        parts += [space * count if space else _paragraph(name, child), child.tail or ""]
    return "".join(parts)
