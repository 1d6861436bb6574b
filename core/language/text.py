"""Answers, as Markdown, and notes on detected languages. None quotes a user's text."""

from collections.abc import Sequence

import pandas as pd

from ..languages import UNDETERMINED, language_name
from ..model.views import View
from .detector import LEAST_CONFIDENCE, verdicts
from .probe import LayerProbes

_MOST_NAMED = 4
_WORTH_NAMING = 0.01
_NORWEGIAN = ("nb", "nn")


def percent(share: float) -> str:
    """Never rounded up to certainty."""
    return f"{min(share, 0.99):.0%}"


def typed_headline(probabilities: pd.DataFrame) -> str:
    found = verdicts(probabilities)["language"]
    if len(found) > 1:
        return tally_headline(found, "lines")
    top = probabilities.iloc[0].nlargest(3)
    named = [
        f"{language_name(str(code))} ({percent(share)})"
        for code, share in top.items()
        if share >= _WORTH_NAMING
    ]
    if found[0] == UNDETERMINED:
        hints = f" Likeliest: {', '.join(named)}." if named else ""
        return f"**Undetermined**: no language passes {LEAST_CONFIDENCE:.0%}.{hints}"
    rivals = f"Next: {', '.join(named[1:])}." if named[1:] else "No other language reaches 1%."
    return (
        f"This is **{language_name(found[0])}**, with {percent(top.iloc[0])} confidence. {rivals}"
    )


def tally_headline(languages: "pd.Series[str]", unit: str) -> str:
    counts = languages[languages != UNDETERMINED].value_counts()
    if counts.empty:
        return f"**None of the {unit} tells its language.**"
    named = _MOST_NAMED if len(counts) > _MOST_NAMED + 1 else len(counts)  # never "and 1 more"
    names = [language_name(str(code)) for code in counts.index[:named]]
    more = f" and {len(counts) - named} more" if len(counts) > named else ""
    answer = f"**{counts.sum():,} of {len(languages):,} {unit} tell their language**: "
    rest = len(languages) - counts.sum()
    undetermined = f" {rest:,} {'is' if rest == 1 else 'are'} undetermined." if rest else ""
    return f"{answer}{', '.join(names)}{more}.{undetermined}"


def probe_headline(result: LayerProbes, view: View, kept: int) -> str:
    """About the layer and the number of dimensions that the charts show."""
    accuracies, best = result.probes[view].accuracies, result.best_view()
    answer = (
        f"From {view.title}, a probe **names the language of {_share(accuracies[-1])} of "
        f"{result.held_out:,} unseen texts**; guessing would name {_share(result.chance)}."
    )
    if kept < result.dimensions[-1]:
        answer += (
            f" With **{kept} of its {result.dimensions[-1]:,} dimensions** it names "
            f"{_share(accuracies[result.dimensions.index(kept)])}."
        )
    if (most := result.probes[best].accuracies[-1]) > accuracies[-1]:
        answer += f" {best.title.capitalize()} does best, with {_share(most)}."
    return answer


def _share(rate: float) -> str:
    return "100%" if rate == 1 else percent(rate)


def excluded_notes(unrestricted: pd.DataFrame, candidates: Sequence[str]) -> list[str]:
    """Narrowing forces a choice, so say where a language outside it would have won."""
    return [
        f"Among all languages, line {line} would be {language_name(code)}."
        for line, code in enumerate(unrestricted["language"], 1)
        if code not in (UNDETERMINED, *candidates)
    ]


def excluded_tally_notes(unrestricted: pd.DataFrame, candidates: Sequence[str]) -> list[str]:
    """The same for a file, in one sentence."""
    languages = unrestricted["language"]
    counts = languages[~languages.isin([UNDETERMINED, *candidates])].value_counts()
    named = [f"{count:,} {language_name(str(code))}" for code, count in counts.items()]
    listed = ", ".join(named[:_MOST_NAMED]) + (" and others" if named[_MOST_NAMED:] else "")
    note = (
        f"Among all languages, {counts.sum():,} of these messages would get one that is not a "
        f"candidate: {listed}."
    )
    return [note] if named else []


def agreement_notes(found: pd.DataFrame, stated: Sequence[str] | None) -> list[str]:
    """How detection compares with a file's own language column, where both name a language."""
    theirs = pd.Series(stated or UNDETERMINED, found.index)
    both = (found["language"] != UNDETERMINED) & (theirs != UNDETERMINED)
    # Plain "Norwegian" covers both of its written forms, which the detector tells apart.
    norwegian = (theirs == "no") & found["language"].isin(_NORWEGIAN)
    agreed = ((found["language"] == theirs) | norwegian)[both].sum()
    note = f"Agrees with the file's own language in {agreed:,} of {both.sum():,} rows."
    return [note] if both.any() else []
