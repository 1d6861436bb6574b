"""A file of sentences and their translations, in any of the usual shapes."""

import pandas as pd

from ...errors import BabelscopeError
from ..aligned import Aligned
from ..languages import UNDETERMINED, language_name
from ..opus import read_moses
from .columns import ID_NAMES, LANGUAGE_NAMES, TEXT_NAMES, find_column
from .formats import ZIP_SIGNATURE, is_workbook, read_table
from .language_columns import cell_language, language_columns
from .source import Source
from .table import Table
from .wording import listed, quoted


def read_parallel(source: Source) -> Aligned:
    if source.content.startswith(ZIP_SIGNATURE) and not is_workbook(source.content):
        return read_moses(source.name, source.content)
    table = read_table(source)
    text = find_column(table.frame, TEXT_NAMES)
    language = find_column(table.frame, LANGUAGE_NAMES)
    if text and language:
        aligned = _from_long_form(source.name, table, text, language)
    else:
        aligned = _from_columns(source.name, table)
    if aligned.frame.empty:
        raise BabelscopeError(
            f"Found no sentences with a language in {source.name}, whose columns are "
            f"{listed(list(table.frame.columns))}. Name a column after each language, such as en "
            "and fr, or use the columns id, language and text."
        )
    return aligned


def _from_columns(name: str, table: Table) -> Aligned:
    headers = language_columns(name, table.frame)
    frame = pd.DataFrame({code: table.frame[header] for code, header in headers.items()})
    notes = table.notes
    if others := [header for header in table.frame.columns if header not in headers.values()]:
        notes += (f"Left out the columns with no language's sentences: {listed(others)}.",)
    return Aligned(frame, notes)


def _from_long_form(name: str, table: Table, text: str, language: str) -> Aligned:
    frame = table.frame
    id_header = find_column(frame, ID_NAMES)
    ids = frame[id_header].str.strip() if id_header else pd.Series("", index=frame.index)
    codes = frame[language].map(cell_language)
    unknown = codes == UNDETERMINED
    sentences = Aligned(pd.DataFrame({"id": ids, "code": codes, "text": frame[text]}), table.notes)
    sentences = sentences.without(
        unknown, f"with an unknown language: {listed(list(frame[language][unknown].unique()))}"
    )
    sentences = sentences.without(sentences.frame["text"].str.strip() == "", "with no text")
    sentences = sentences.without(
        sentences.frame.duplicated() & (sentences.frame["id"] != ""), "repeated in full"
    )

    rows: dict[str | int, dict[str, str]] = {}
    for at, sentence_id, code, sentence in sentences.frame.itertuples():
        translations = rows.setdefault(sentence_id or at, {})  # with no id, it stands alone
        if code in translations:
            raise BabelscopeError(
                f"Data row {at + 1:,} of {name} is a second {language_name(code)} sentence with "
                f"the id {quoted(sentence_id)}. Give each set of translations an id of its own."
            )
        translations[code] = sentence
    return Aligned(pd.DataFrame(list(rows.values()), dtype=str).fillna(""), sentences.notes)
