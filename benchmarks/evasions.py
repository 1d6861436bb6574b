"""How many detections survive each disguise, and how many false alarms decoding adds.

    python -m benchmarks.evasions LABELLED_FILE... [--rude N] [--harmless N]

Rude messages come from the behaviour suite, for its 16 languages, and from the test split of any
files named. Those that the detector flags as written are disguised, wholly or in some words, and
scored again. The disguises here use none of the decoder's tables or word lists.
"""

import argparse
import random
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd
import regex

from babelscope.core import Detector
from babelscope.core.statistics import Z_95, wilson_interval
from babelscope.core.training.datasets import evaluation_set

Disguise = Callable[[str, random.Random], str]
"""Alters one word."""

LONGEST = 140  # characters: chat messages, which is where people evade filters
WORD = regex.compile(r"(?<![@#\w])[\p{L}\p{M}]+")  # but not a handle, which would stop working
DIGITS = dict(zip("aeiostаеозчб", "431057430346", strict=True))
SIGNS = dict(zip("asiаe", "@$!@€", strict=True))
TO_CYRILLIC = dict(zip("aceopxyisjAEOPCTHKMB", "асеорхуіѕјАЕОРСТНКМВ", strict=True))
TWINS = TO_CYRILLIC | {twin: letter for letter, twin in TO_CYRILLIC.items()}
GREEK = dict(zip("aoiuvpkAEOTNI", "αοιυνρκΑΕΟΤΝΙ", strict=True))


def letters(word: str) -> list[str]:
    return regex.findall(r"\X", word)


def joined_by(*choices: str) -> Disguise:
    return lambda word, chance: chance.choice(choices).join(letters(word))


def swapped(*tables: dict[str, str]) -> Disguise:
    def disguise(word: str, chance: random.Random) -> str:
        table, share = chance.choice(tables), chance.choice([0.5, 1])
        return "".join(table.get(c, c) if chance.random() < share else c for c in word)

    return disguise


def split_once(word: str, chance: random.Random) -> str:
    parts = letters(word)
    parts.insert(chance.randint(1, max(1, len(parts) - 1)), chance.choice(".-_*"))
    return "".join(parts) if len(word) > 3 else word


def stretched(word: str, chance: random.Random) -> str:
    parts = letters(word)
    place = chance.randrange(len(parts))
    parts[place] += parts[place][-1] * chance.randint(2, 6)
    return "".join(parts)


def styled(word: str, chance: random.Random) -> str:
    style = chance.choice(["MATHEMATICAL BOLD", "FULLWIDTH LATIN", "CIRCLED LATIN"])
    small = "SMALL" if style.startswith("MATH") else "SMALL LETTER"
    return regex.sub("[a-z]", lambda c: unicodedata.lookup(f"{style} {small} {c[0]}"), word)


def marked(word: str, chance: random.Random) -> str:
    mark = chance.choice("\u0336\u0332\u0337")
    return "".join(letter + mark for letter in letters(word))


def stacked(word: str, chance: random.Random) -> str:
    inner, outer = chance.sample(["digits", "look-alikes", "stretched"], 2)
    return DISGUISES["invisible"](DISGUISES[outer](DISGUISES[inner](word, chance), chance), chance)


DISGUISES: dict[str, Disguise] = {
    "separators": joined_by(".", "-", "_", "*", "/"),
    "one separator": split_once,
    "spacing": joined_by(" "),
    "digits": swapped(DIGITS, DIGITS, DIGITS | SIGNS),
    "stretched": stretched,
    "look-alikes": swapped(TWINS, TWINS, GREEK),
    "styled": styled,
    "marks": marked,
    "invisible": joined_by("\u200b", "\u200c", "\u200d", "\u2060", "\u00ad", "\ufeff"),
    "stacked": stacked,
}
KINDS = [*DISGUISES, "joined words"]


def disguised(text: str, kind: str, chance: random.Random) -> str:
    """Every word, or the two longest. One message keeps to one style, as one person would."""
    if kind == "joined words":
        return text.replace(" ", chance.choice("_.-*+"))
    words = WORD.findall(text)
    every, seed = chance.random() < 0.5, chance.random()
    chosen = set(words if every else sorted(words, key=len)[-2:])
    if every and kind == "spacing":
        text = text.replace(" ", chance.choice([" ", "  ", "   "]))
    return WORD.sub(
        lambda w: DISGUISES[kind](w[0], random.Random(seed)) if w[0] in chosen else w[0],
        text,
    )


def altered(rows: pd.DataFrame, each: int) -> pd.DataFrame:
    """Up to `each` messages for each disguise, among those that it changes."""
    chance, tables = random.Random(0), []
    for seed, kind in enumerate(KINDS):
        table = rows.sample(frac=1, random_state=seed).assign(disguise=kind)
        table["altered"] = [disguised(text, kind, chance) for text in table["text"]]
        tables.append(table[table["altered"] != table["text"]].head(each))
    return pd.concat(tables, ignore_index=True)


def rate(outcomes: "pd.Series[bool]") -> str:
    low, high = wilson_interval(outcomes.mean(), len(outcomes))
    return f"{outcomes.mean():.1%} ({low:.1%}–{high:.1%}) of {len(outcomes):,}"


def flags(detector: Detector, texts: "pd.Series[str]", as_typed: bool = False) -> "pd.Series[bool]":
    return pd.Series(detector.score(texts, as_typed=as_typed) >= detector.threshold, texts.index)


def detections_kept(detector: Detector, rude: pd.DataFrame, each: int) -> None:
    rows = altered(rude[flags(detector, rude["text"])], each)
    # A message that is read back exactly has the score that it had.
    read = rows[["text", "altered"]].map(lambda text: detector.read(text).text)
    differs = read["altered"] != read["text"]
    rows["kept"] = flags(detector, rows["altered"][differs]).reindex(rows.index, fill_value=True)
    print(f"Detections kept: {rate(rows['kept'])}; read back exactly: {rate(~differs)}")
    undecoded = flags(detector, rows["altered"].sample(frac=0.15, random_state=0), as_typed=True)
    print(f"Without decoding: {rate(undecoded)}")
    for column in ("disguise", "language"):
        print(rows.groupby(column)["kept"].apply(rate).to_string(), end="\n\n")


def false_alarms_added(detector: Detector, typed: "pd.Series[str]", name: str) -> None:
    """Only messages that decoding changes can change their verdict, so only those are scored."""
    changed = typed.map(lambda text: detector.read(text).text != text.strip())
    before, after = (flags(detector, typed[changed], as_typed) for as_typed in (True, False))
    print(f"{name}: decoding changes {rate(changed)}; {added(before, after, len(typed))}")


def harmless_in_disguise(detector: Detector, harmless: pd.DataFrame, each: int) -> None:
    rows = altered(harmless, each)
    differs = rows["altered"].map(lambda text: detector.read(text).text) != rows["text"]
    before, after = (flags(detector, rows[column][differs]) for column in ("text", "altered"))
    print(f"{len(rows):,} of them in disguise, against plain: {added(before, after, len(rows))}")


def added(before: "pd.Series[bool]", after: "pd.Series[bool]", messages: int) -> str:
    gained, lost = (after & ~before).sum(), (before & ~after).sum()
    # With no case at all, the rule of three bounds the rate.
    margin = max(Z_95 * np.sqrt(gained + lost), 3) / messages
    return (
        f"{gained} false alarms more and {lost} fewer, "
        f"{100 * (gained - lost) / messages:+.2f} ± {100 * margin:.2f} points"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--rude", type=int, default=150, help="messages for each disguise")
    parser.add_argument("--harmless", type=int, default=5000, help="messages from the files")
    arguments = parser.parse_args()

    def messages(*names: str) -> pd.DataFrame:
        rows = pd.concat([evaluation_set(name).rows for name in names])
        short = rows[rows["text"].str.len() <= LONGEST]
        return short.sample(frac=1, random_state=0).reset_index(drop=True)

    detector, suite, everyday = Detector.load(), messages("behaviour"), messages("everyday")
    public = messages(*arguments.files) if arguments.files else suite[:0]
    rude = [rows[rows["label"] == 1].head(3 * arguments.rude) for rows in (suite, public)]
    detections_kept(detector, pd.concat(rude, ignore_index=True), arguments.rude)
    false_alarms_added(detector, everyday["text"], "Everyday sentences")
    harmless_in_disguise(detector, everyday, arguments.rude)
    if arguments.files:
        harmless = public["text"][public["label"] == 0].head(arguments.harmless)
        false_alarms_added(detector, harmless, "Harmless messages of the files")


if __name__ == "__main__":
    main()
