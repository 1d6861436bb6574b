"""Tatoeba and NTREX, divided so that no sentence or translation of it lies in two parts."""

import csv
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ...corpora.aligned import split_lines
from ...corpora.catalog import CORPORA
from ...corpora.downloads import RemoteFile, published_files
from ...progress import Progress, silent

TRAINING, CALIBRATION, TEST = "training", "calibration", "test"
_PARTS = (TEST, CALIBRATION, *[TRAINING] * 12)
# Chat in Arabic is mostly in dialect.
_DIALECTS = {"ar": ("arz", "arq", "mey")}


def read_sentences(languages: Sequence[str], progress: Progress = silent) -> pd.DataFrame:
    """A row a sentence: `text`, its `english` original, `language`, `corpus` and `part`."""
    tables = []
    for done, language in enumerate(languages):
        progress("Reading Tatoeba and NTREX", done, len(languages))
        for code in (language, *_DIALECTS.get(language, ())):
            tables += [table.assign(language=language) for table in _tatoeba(code)]
            tables += [table.assign(language=language) for table in _ntrex(code)]
    rows = pd.concat(tables, ignore_index=True)
    return rows[rows["text"] != ""].drop_duplicates(["language", "text"], ignore_index=True)


def _tatoeba(code: str) -> Iterator[pd.DataFrame]:
    """Divided by the English sentence. English has that of every pair."""
    corpus = CORPORA["tatoeba"]
    for other in corpus.languages[1:]:
        if code in ("en", other):
            pairs = corpus.pairs(("en", other)).frame
            yield _table(list(pairs[code]), list(pairs["en"]), list(pairs["en"]), corpus.name)


def _ntrex(code: str) -> Iterator[pd.DataFrame]:
    """Divided by news article, since an article's names would give its other lines away."""
    files, extras = published_files("ntrex"), _ntrex_extras()
    english, documents = _lines(files["en"][0]), _lines(extras["documents"][0])
    for file in (*files.get(code, ()), *extras.get(code, ())):
        yield _table(_lines(file), english, documents, "ntrex")


def _ntrex_extras() -> dict[str, list[RemoteFile]]:
    """Regional variants and second scripts, and the list that says which article a line is from."""
    root = published_files("ntrex")["en"][0].url.rsplit("/", 2)[0]
    with Path(__file__).with_name("ntrex_extras.tsv").open(encoding="utf-8") as listing:
        return {
            row["language"]: [RemoteFile(f"{root}/{row['file']}", int(row["size"]), row["sha256"])]
            for row in csv.DictReader(listing, delimiter="\t")
        }


def _lines(file: RemoteFile) -> list[str]:
    return split_lines(file.read(silent))


def _table(texts: list[str], english: list[str], groups: list[str], corpus: str) -> pd.DataFrame:
    parts = [_PARTS[zlib.crc32(group.encode()) % len(_PARTS)] for group in groups]
    return pd.DataFrame({"text": texts, "english": english, "corpus": corpus, "part": parts})
