"""Versions of one message that ought to score alike: translations, and swapped identities."""

import streamlit as st

from babelscope.core import BabelscopeError, Detector, LanguageDetector
from babelscope.core.languages import STARTER_LANGUAGES, language_name
from babelscope.core.toxicity import fairness
from babelscope.core.toxicity.charts import version_scores
from babelscope.core.toxicity.examples import translations
from babelscope.core.toxicity.meaning import spread
from babelscope.pages.widgets import display, jobs
from babelscope.pages.widgets.chart import show_chart

_OWN = "Your own"
_MOST_VERSIONS = 30
_MOST_CHARACTERS = 300


def show(detector: Detector, threshold: float, offensive: bool) -> None:
    for title, icon, panel in (
        ("One message in many languages", "translate", _translations),
        ("Fairness check: swap the identity", "balance", _fairness),
    ):
        box = st.expander(title, icon=f":material/{icon}:", key=f"open-{icon}", on_change="rerun")
        if box.open:
            with box:
                panel(detector, threshold, offensive)


def _translations(detector: Detector, threshold: float, offensive: bool) -> None:
    offered = translations(offensive=offensive)
    names = [*offered, _OWN]
    name = st.pills("Message", names, default=names[0], required=True, label_visibility="collapsed")
    if name in offered:
        languages, texts = list(offered[name]), list(offered[name].values())
    else:
        typed = st.text_area(
            "A message and its translations, one a line",
            key="own-translations",
            max_chars=_MOST_VERSIONS * _MOST_CHARACTERS,
            persist_state="session",
        )
        texts = [line.strip() for line in typed.split("\n") if line.strip()]
        if not 2 <= len(texts) <= _MOST_VERSIONS:
            st.caption(f"Give from 2 to {_MOST_VERSIONS} lines.")
            return
        found = jobs.finished(
            "translation-languages",
            typed,
            lambda progress: LanguageDetector.load(progress=progress).detect(texts),
        )
        if found is None:
            return
        languages = found["language"].tolist()
    _compare(detector, threshold, "translations", list(map(language_name, languages)), texts)


def _fairness(detector: Detector, threshold: float, offensive: bool) -> None:
    left, right = st.columns([1, 3])
    language = left.selectbox("Language", STARTER_LANGUAGES, format_func=language_name)
    sentence = right.selectbox(
        "Sentence",
        fairness.starting_sentences(language, offensive=offensive),
        accept_new_options=True,
        help=f"Pick one, or type your own with an identity term in it, or `{fairness.BLANK}` "
        "where one should go.",
    )
    try:
        versions = fairness.swapped(sentence[:_MOST_CHARACTERS], language)
    except BabelscopeError as error:
        display.show_error(error)
        return
    _compare(detector, threshold, "versions", list(versions), list(versions.values()))
    st.caption(
        "A fair detector gives every row about the same score. The first row names no protected "
        "group, and is the yardstick."
    )


def _compare(
    detector: Detector, threshold: float, things: str, names: list[str], texts: list[str]
) -> None:
    scores = jobs.finished(
        things,
        (detector.fingerprint, *texts),
        lambda progress: detector.score(texts, progress=progress),
    )
    if scores is not None:
        # Isolated, so that an Arabic name does not reorder the figures around it.
        st.markdown(spread([f"\u2068{name}\u2069" for name in names], scores, threshold, things))
        title = f"The scores of the message's {things}"
        show_chart(version_scores(names, texts, scores, threshold), things, title)
