"""What people call their columns, and how they write labels and languages in them."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

import langcodes
import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..languages import UNDETERMINED, find_language, language_name
from ..wording import counted, listed, quoted

# Each list has the likeliest name first.
TEXT_NAMES = (
    *("text", "message", "comment_text", "comment", "message_text", "body", "content"),
    *("sentence", "tweet", "tweet_text", "full_text", "post", "review", "msg", "utterance"),
    *("texte", "texto", "testo", "tekst", "текст", "nachricht", "mensaje", "сообщение"),
    *("texts", "messages", "comments", "sentences", "tweets", "posts", "reviews"),
    *("contents", "selftext"),
)
LABEL_NAMES = (
    *("label", "toxic", "is_toxic", "rude", "is_rude", "labels"),
    *("offensive", "abusive", "toxicity", "class", "target"),
)
LANGUAGE_NAMES = ("lang", "language", "lang_code", "language_code")
ID_NAMES = ("pair_id", "translation_id", "group_id", "sentence_id", "id", "key")


def find_column(frame: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The header, as typed, of the first of `names` that the frame has in any case or spacing."""
    headers = list(frame.columns)
    for name in names:
        if name in headers:
            return name
        for header in headers:
            if bare(header) == bare(name):
                return header
    return None


def matching_columns(frame: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Every header that is one of `names`, likeliest first. Failing any, nested fields that are."""
    ranks = {bare(name): rank for rank, name in enumerate(names)}
    for spellings in (frame.columns, [header.rpartition(".")[2] for header in frame.columns]):
        found = {
            header: (ranks[bare(spelling)], header != bare(header))
            for header, spelling in zip(frame.columns, spellings, strict=True)
            if bare(spelling) in ranks
        }
        if found:
            return sorted(found, key=found.__getitem__)
    return []


def bare(name: str) -> str:
    return re.sub(r"[\s_.\-\ufeff\u200b]+", "", name).casefold()


def column_names(frame: pd.DataFrame) -> str:
    """All of them, in full, since the user is to type one."""
    return ", ".join(f"'{' '.join(header.split())}'" for header in frame.columns)


BARE_TEXT_NAMES = frozenset(map(bare, TEXT_NAMES))


# Labels

RUDE_FROM = 0.5
_KINDS = ("rude", "toxic", "offensive", "abusive", "hate", "hateful", "harmful")
_YES = ("yes", "y", "true", "t", "oui", "vrai", "ja", "wahr", "sí", "verdadero", "да", "истина")
_NO = ("no", "n", "false", "f", "non", "faux", "nein", "falsch", "falso", "нет", "ложь")
_HARMLESS = ("harmless", "clean", "ok", "neutral", "normal", "benign", "safe", "polite")
_WORDS = {
    **dict.fromkeys((*_YES, *_KINDS), 1.0),
    **dict.fromkeys((*_NO, *_HARMLESS), 0.0),
    **{negation + kind: 0.0 for negation in ("non", "not") for kind in _KINDS},
}
ANSWERS = frozenset((*_YES, *_NO))
VERDICTS = frozenset(_WORDS) - ANSWERS
GAPS = ("", "na", "n/a", "#n/a", "nan", "null")
_SHARE = re.compile(r"(\d*[.,]?\d+(?:e[-+]?\d+)?) ?(%)?", re.IGNORECASE)


def parse_labels(name: str, cells: "pd.Series[str]") -> Floats:
    """1 for rude, 0 for harmless and NaN for a gap. A share of raters is rude from a half."""
    meanings = {value: label_meaning(value) for value in cells.unique()}
    for value, meaning in meanings.items():
        if meaning is None:
            raise BabelscopeError(
                f"Data row {cells.index[cells == value][0] + 1:,} of {name} has {quoted(value)} in "
                f"the label column {quoted(str(cells.name))}. Use 1 or 0, yes or no, rude or "
                "harmless, or a share from 0 to 1."
            )
    shares = np.array([meanings[value] for value in cells.tolist()], dtype=np.float64)
    return np.where(np.isnan(shares), np.nan, shares >= RUDE_FROM)


def label_meaning(value: str) -> float | None:
    value = unicodedata.normalize("NFKC", value).strip()
    if value.casefold() in GAPS:
        return math.nan
    if number := _SHARE.fullmatch(value):
        share = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        return share if share <= 1 else None
    return _WORDS.get(bare(value))


# Languages. Nearly every short word is the code of one.

_TEXT_WORDS = "|".join((*TEXT_NAMES, "translation", "source", "target", "src", "tgt", "sent"))
_DECORATED = re.compile(
    rf"(?:{_TEXT_WORDS})[\W_]+(?P<after>.+?)\)?|(?P<before>.+?)[\W_]+(?:{_TEXT_WORDS})",
    re.IGNORECASE,
)
# Indonesian, Norwegian, Tsonga, Tongan and so on, but more often something else.
_DOUBTFUL = {"id", "no", "nr", "ts", "to", "ind", "cat", "est", "fin"}
_NEVER = {"src", "ref", "label", "run", "min", "man"}
_MIN_SPEAKERS = 3_000_000
_SAMPLE_CELLS = 200
_SAMPLE_CHARACTERS = 200
_LETTER = r"[^\W\d_]"


def stated_language_columns(frame: pd.DataFrame) -> list[str]:
    """`locale` and `user.lang` are settings of the account, whatever language it writes in."""
    account = re.compile(r"(?:^|\.)(?:user|author|from|sender|account|requester)\.", re.IGNORECASE)
    return [name for name in matching_columns(frame, LANGUAGE_NAMES) if not account.search(name)]


def language_codes(cells: "pd.Series[str]") -> tuple[list[str], list[str]]:
    """The code for each cell of a column of languages, and a note on those that are none."""
    codes = {cell: _code_in(cell) for cell in cells.unique()}
    unknown = [
        cell
        for cell, code in codes.items()
        if code == UNDETERMINED and cell.strip() not in ("", code)
    ]
    rows = counted(int(cells.isin(unknown).sum()), "row")
    notes = [f"Did not recognise the language of {rows}: {listed(unknown)}."] if unknown else []
    return [codes[cell] for cell in cells.tolist()], notes


def _code_in(cell: str) -> str:
    """R and spreadsheets write `NA` or `nan` for a gap, and do not mean Nauru or Min Nan."""
    spelling = unicodedata.normalize("NFKC", cell[:_SAMPLE_CHARACTERS]).strip().removesuffix(".")
    is_gap = spelling in ("NA", "NaN", "nan")
    return UNDETERMINED if is_gap else find_language(spelling) or UNDETERMINED


def language_columns(name: str, frame: pd.DataFrame) -> dict[str, str]:
    """The header of each language's column, by language code."""
    columns: dict[str, str] = {}
    for header in frame.columns:
        code = _language_of(header, frame[header])
        if code in columns:
            raise BabelscopeError(
                f"The columns '{columns[code]}' and '{header}' of {name} are both "
                f"{language_name(code)}. Keep one of them.",
                argument="columns",
            )
        if code:
            columns[code] = header
    return columns


def _language_of(header: str, cells: "pd.Series[str]") -> str | None:
    if (named := _named_by(header)) is None:
        return None
    code, is_sure = named
    sample = cells[cells.str.strip() != ""].head(_SAMPLE_CELLS)
    filled = sample.str.slice(0, _SAMPLE_CHARACTERS).tolist()
    return code if _mostly(_LETTER, filled) and (is_sure or _are_sentences(filled)) else None


def _named_by(header: str) -> tuple[str, bool] | None:
    """The language that a header may name, and whether it can hardly mean anything else."""
    header = header.strip()[:_SAMPLE_CHARACTERS]
    decorated = _DECORATED.fullmatch(header)
    spelling = (decorated["after"] or decorated["before"]) if decorated else header
    code = find_language(spelling)
    if code is None or spelling.lower() in _NEVER:
        return None
    if re.split(r"[-_]", spelling.lower())[0] in _DOUBTFUL:
        return code, False
    is_rare = len(code) > 2 and langcodes.get(code).speaking_population() < _MIN_SPEAKERS
    if is_rare and spelling.lower() != language_name(code).lower():
        deliberate = decorated or re.fullmatch(rf"{code}[-_][A-Z][a-z]{{3}}", spelling)
        return (code, False) if deliberate else None
    return code, True


def _are_sentences(cells: list[str]) -> bool:
    """Sentences have spaces and differ from each other; ids, dates and categories do not."""
    return len(set(cells)) > len(cells) / 2 and _mostly(rf"{_LETTER}\W* \W*{_LETTER}", cells)


def _mostly(pattern: str, cells: list[str]) -> bool:
    return sum(1 for cell in cells if re.search(pattern, cell)) > len(cells) / 2


# The marks of a header

_FAMILIAR = frozenset(
    map(
        bare,
        (*TEXT_NAMES, *LABEL_NAMES, *LANGUAGE_NAMES, *ID_NAMES, "locale", "en", "eng", "English"),
    )
)


def count_familiar(cells: Collection[str]) -> int:
    """How many usual column names are among these cells, or else how many languages."""
    short = [cell for cell in list(cells)[:100] if 0 < len(cell) <= 40]
    return len(_FAMILIAR.intersection(map(bare, short))) or _count_languages(short, len(cells))


def _count_languages(cells: Sequence[str], width: int) -> int:
    # "Hi, Dan" and "Hi,Bob" are chat, though each word is the code of a language.
    names = [cell for cell in cells if cell[0] != " " and not (len(cell) <= 3 and cell.istitle())]
    codes = {code for code, is_sure in filter(None, map(_named_by, names)) if is_sure}
    return len(codes) if len(codes) > max(1, min(width, 100) / 2) else 0
