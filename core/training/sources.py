"""The recipe's public data: each file fetched from its publisher and converted to our columns.

`data/sources.toml` says where each file is and how to read it. Where the shipped detector's file
was a selection, `data/fingerprints.npz` has a checksum of each text in it, and only those are kept.
"""

import gzip
import html
import io
import re
import tomllib
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from ..corpora.downloads import RemoteFile
from ..errors import BabelscopeError, first_line
from ..progress import Progress
from ..runtime.files import atomic_path

PUBLICATIONS = Path(__file__).parent / "data" / "sources.toml"
FINGERPRINTS = PUBLICATIONS.with_name("fingerprints.npz")
HELD_OUT = "jigsaw_en_heldout"  # the one test file that can be fetched only in part
_JIGSAW_KINDS = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]
_SPAN_TYPES = {
    "insult": "Insult",
    "obscene": "Profane/Obscene",
    "identity_attack": "Identity based Attack",
    "threat": "Threat",
}
_MENTION = r"(?<!\w)@[A-Za-z0-9_]{2,}"
_SPACES_AND_STOPS = re.compile(r"[\s.!?…,;。！？，؟،।]")


@dataclass(frozen=True)
class PublishedFile:
    repository: str
    commit: str
    path: str
    sha256: str | None = None
    member: str | None = None
    """The table inside a zip."""
    pattern: str | None = None
    """For a file that is no table: matches a line, with a named group for each column."""
    columns: dict[str, str] = field(default_factory=dict)
    """Our name to the publisher's."""
    lang: str | None = None
    split: str | None = None
    label: int | None = None

    @property
    def url(self) -> str:
        place = f"{self.repository}/{self.commit}/{quote(self.path)}"
        return f"https://raw.githubusercontent.com/{place}"

    def table(self, content: bytes) -> pd.DataFrame:
        rows = self._parsed(content)
        renamed = {ours: rows[theirs] for ours, theirs in self.columns.items()}
        given = {"lang": self.lang, "split": self.split, "label": self.label}
        return rows.assign(**renamed | {k: v for k, v in given.items() if v is not None})

    def _parsed(self, content: bytes) -> pd.DataFrame:
        if self.path.endswith(".xlsx"):
            return pd.read_excel(io.BytesIO(content), engine="openpyxl", dtype=str, na_filter=False)
        if self.member:
            content = zipfile.ZipFile(io.BytesIO(content)).read(self.member)
        # A lone carriage return is part of a message, and would end its row.
        text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", " ")
        if self.pattern:
            return pd.Series(text.removesuffix("\n").split("\n")).str.extract(self.pattern)
        if self.path.endswith(".json"):
            return pd.read_json(io.StringIO(text))
        separator = "\t" if self.path.endswith(".tsv") else ","
        return pd.read_csv(io.StringIO(text), sep=separator, dtype=str, keep_default_na=False)


@dataclass(frozen=True)
class Publication:
    name: str
    """The converted file's path in the data folder."""
    files: list[PublishedFile]
    converter: str = "stacked"
    labels: dict[str, int] | None = None
    """The publisher's labels to ours, unless they are 0 and 1 already."""
    keep: list[str] = field(default_factory=list)
    """Columns beside `text`, `label`, `lang` and `split`."""
    replace: dict[str, str] = field(default_factory=dict)
    """Patterns in the texts, such as the publisher's placeholders, to what stands for them."""
    one_line: bool = False
    """Collapses white space, and writes a link as URL instead of <url>."""

    def convert(self, contents: list[bytes]) -> pd.DataFrame:
        """The rows in our columns, given the content of each of `files`."""
        tables = [file.table(content) for file, content in zip(self.files, contents, strict=True)]
        rows = _CONVERTERS[self.converter](*tables).dropna(subset="text")
        rows = rows.assign(
            text=rows["text"].map(self._tidied),
            label=rows["label"].map(self.labels) if self.labels else pd.to_numeric(rows["label"]),
            split=rows.get("split", ""),
        )
        rows = rows[(rows["text"] != "") & rows["label"].notna()].astype({"label": int})
        rows = self._chosen(rows[["text", "label", "lang", "split", *self.keep]])
        if rows.empty:
            raise ValueError("it has none of the expected rows")
        return rows

    def _tidied(self, text: str) -> str:
        for pattern, replacement in self.replace.items():
            text = re.sub(pattern, replacement, text)
        text = re.sub(r"https?://\S+", "URL" if self.one_line else "<url>", html.unescape(text))
        text = re.sub(_MENTION, "@user", text)
        return " ".join(text.split()) if self.one_line else text.strip()

    def _chosen(self, rows: pd.DataFrame) -> pd.DataFrame:
        stem = Path(self.name).name.removesuffix(".csv.gz")
        with np.load(FINGERPRINTS) as known:
            if stem in known:
                rows = rows[fingerprints(rows["text"]).isin(known[stem])]
            if self.name.startswith("train/"):
                rows = rows[~fingerprints(rows["text"]).isin(known[HELD_OUT])]
                rows = rows[rows.groupby("text")["label"].transform("nunique") == 1]
        # Of a repeated text, the copy in the publisher's test split stays, so it is never learned.
        tests_first = rows.sort_values("split", key=lambda splits: splits != "test", kind="stable")
        return tests_first.drop_duplicates(["text", "lang"]).sort_index()


def publications() -> dict[str, Publication]:
    """What can be fetched, by its path in the data folder."""
    entries = tomllib.loads(PUBLICATIONS.read_text(encoding="utf-8"))
    of_files = {setting.name for setting in fields(PublishedFile)}
    found = {}
    for name, own in entries.items():
        entry = entries.get(own.get("like", name), {}) | own
        shared = {key: value for key, value in entry.items() if key in of_files}
        rest = {key: entry[key] for key in entry.keys() - of_files - {"files", "like"}}
        files = [PublishedFile(**shared | file) for file in entry["files"]]
        found[name] = Publication(name, files, **rest)
    return found


def provide(folder: Path, name: str, progress: Progress) -> Path:
    """The path of a recipe's file, which is fetched first if it is missing and published."""
    path = folder / name
    if path.exists() or not (publication := publications().get(name)):
        return path
    instead = f"put the converted file at {path}"
    remote = [RemoteFile(file.url, None, file.sha256, instead) for file in publication.files]
    contents = [file.read(progress) for file in remote]
    try:
        table = publication.convert(contents).to_csv(index=False, lineterminator="\n")
        with atomic_path(path) as scratch:
            scratch.write_bytes(gzip.compress(table.encode(), mtime=0))
    except (KeyError, ValueError, OSError) as error:
        raise BabelscopeError(
            f"Cannot make {path} from {publication.files[0].url} ({first_line(error)}). "
            "Choose another folder, or put the converted file there yourself.",
            argument="data",
        ) from error
    return path


def fingerprints(texts: "pd.Series[str]") -> "pd.Series[int]":
    """Equal for texts that differ only in case, spacing or stops."""
    return texts.map(lambda text: zlib.crc32(_SPACES_AND_STOPS.sub("", text.casefold()).encode()))


def _stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def _labels_apart(texts: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """Line for line. An array, unlike a column, must have the right length."""
    return texts.assign(label=labels["label"].to_numpy())


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """A rater who did not vote is NaN, and one who voted twice ("1, 1") counts once."""
    digits = {name: column.str.extract(r"^(\d+)", expand=False) for name, column in cells.items()}
    return pd.DataFrame(digits).astype(float)


def _majority(rude: "pd.Series[bool]", harmless: "pd.Series[bool]") -> "pd.Series[float]":
    """Rows that are neither have no label."""
    return rude.astype(float).where(rude | harmless)


def _jigsaw(*tables: pd.DataFrame) -> pd.DataFrame:
    rows = _stacked(*tables)
    return rows.assign(label=_numbers(rows[_JIGSAW_KINDS]).max(axis="columns"))


def _jigsaw_translated(*tables: pd.DataFrame) -> pd.DataFrame:
    rows = _stacked(*tables)
    return rows.assign(pair_id="mf" + rows["id"])


def _civil_types(comments: pd.DataFrame, votes: pd.DataFrame, spans: pd.DataFrame) -> pd.DataFrame:
    """The share of a comment's raters who found it toxic, and who marked a span of each type."""
    marked = {
        kind: votes["annotation"].isin(spans["annotation"][spans["type"] == name])
        for kind, name in _SPAN_TYPES.items()
    }
    ballots = pd.DataFrame({"toxicity": votes["not toxic"] == "False", **marked})
    rows = comments.join(ballots.groupby(votes["comment_id"]).mean().round(3), on="comment_id")
    return rows[rows["toxicity"] > 0.5].assign(text=rows["comment_text"], label=1)


def _convabuse(*tables: pd.DataFrame) -> pd.DataFrame:
    rows = _stacked(*tables)

    def votes(answer: str) -> "pd.Series[float]":
        return _numbers(rows.filter(regex=rf"^Annotator\d_{answer}$")).sum(axis="columns")

    raters = votes(r"is_abuse\.-?\d")
    abusive = votes(r"is_abuse\.-\d") / raters
    return rows.assign(
        label=_majority(abusive > 0.5, abusive < 0.5),
        sex_harassment=(votes("sex_harassment") / raters).round(3),
    )


def _hatemoji(*tables: pd.DataFrame) -> pd.DataFrame:
    rows = _stacked(*tables)
    return rows.assign(
        threat=(rows["type"] == "threateninglanguage").astype(int),
        pair_id=_numbers(rows[["entry_id", "matched_id"]]).min(axis="columns").astype(int),
    )


def _japanese(rows: pd.DataFrame) -> pd.DataFrame:
    votes = _numbers(rows[["Not Toxic", "Toxic", "Very Toxic", "annotation_num"]])
    toxic, half = votes["Toxic"] + votes["Very Toxic"], votes["annotation_num"] / 2
    return rows.assign(label=_majority(toxic >= half, (toxic == 0) & (votes["Not Toxic"] > half)))


def _told_br(rows: pd.DataFrame, dev: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    kinds = ["homophobia", "obscene", "insult", "racism", "misogyny", "xenophobia"]
    most = _numbers(rows[kinds]).max(axis="columns").astype(int)
    own = fingerprints(rows["text"])
    among = [own.isin(fingerprints(part["text"])) for part in (test, dev)]
    split = np.select(among, ["test", "dev"], "train")
    return rows.assign(label=most.clip(upper=1), max_votes=most, split=split)


def _rewrites(*tables: pd.DataFrame) -> pd.DataFrame:
    """Each rude comment, and its first polite rewrite."""
    pairs = _stacked(*(t.assign(pair_id=t["split"] + t.index.astype(str)) for t in tables))
    return _stacked(
        pairs.assign(text=pairs["toxic_comment"], label=1),
        pairs.assign(text=pairs["neutral_comment1"], label=0),
    )


def _uli(*tables: pd.DataFrame) -> pd.DataFrame:
    """A file a question. The third asks whether a post is explicit or aggressive."""
    rows = _stacked(*tables)
    rows["share"] = _numbers(rows.filter(regex=r"^hi_a\d$")).mean(axis="columns")
    shares = rows.pivot_table("share", index=["text", "split"], columns="key")
    labels = _majority(shares["question_3"] > 0.5, (shares < 0.5).all(axis="columns"))
    rows = labels.reset_index(name="label")
    words = rows["text"].str.replace(r"<handle replaced>|https?://\S+", "", regex=True)
    latin = words.str.count("[A-Za-z]") >= 2 * words.str.count("[\u0900-\u097f]")
    return rows.assign(lang=np.where(latin, "hi-Latn", "hi"))


def _goemotions(*tables: pd.DataFrame) -> pd.DataFrame:
    rows = _stacked(*tables)
    return _stacked(rows.assign(lang="en"), rows.assign(text=rows["ru_text"], lang="ru"))


def _xpersona(*tables: pd.DataFrame) -> pd.DataFrame:
    """A dialogue is a list of exchanges, and an exchange is two utterances."""
    rows = _stacked(*tables).explode("dialogue").explode("dialogue", ignore_index=True)
    return rows.assign(text=rows["dialogue"])


_CONVERTERS: dict[str, Callable[..., pd.DataFrame]] = {
    "stacked": _stacked,
    "labels_apart": _labels_apart,
    "jigsaw": _jigsaw,
    "jigsaw_translated": _jigsaw_translated,
    "civil_types": _civil_types,
    "convabuse": _convabuse,
    "hatemoji": _hatemoji,
    "japanese": _japanese,
    "told_br": _told_br,
    "rewrites": _rewrites,
    "uli": _uli,
    "goemotions": _goemotions,
    "xpersona": _xpersona,
}
