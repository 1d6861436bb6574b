"""The map's sidebar: which sentences, and how they are projected."""

import streamlit as st

from babelscope.core.corpora.catalog import Corpus
from babelscope.core.maps import METHODS, MapPlan, languages_of, usual_languages
from babelscope.pages.map import labels
from babelscope.pages.widgets import corpus, display, model

_METHOD_OF = {title: method for method, title in METHODS.items()}


def draft_plan() -> MapPlan:
    """All but the layer and Remove language, which are chosen above the map."""
    with st.sidebar:
        name = model.exploring_model()
        method = _method_picker()
        with st.container(horizontal=True):
            shape = st.segmented_control(
                "View", ["2D", "3D"], default="2D", required=True, key="view", bind="query-params"
            )
            pooling = model.pooling_picker()
        corpora = _corpora_picker()
    if not corpora:
        display.ask_in_sidebar("Upload a corpus in the sidebar, and check its columns.")
    corpora = tuple(map(labels.labelled, corpora))

    with st.sidebar:
        languages = _languages_picker(corpora)
        samples = st.number_input(
            "Sentences in each",
            1,
            value=MapPlan.samples,
            step=20,
            key="sentences",
            bind="query-params",
        )
        with st.expander("More settings"):
            parallel = st.toggle(
                "Same sentences in each",
                MapPlan.parallel,
                help="So that translations are on the map. Tatoeba, TED talks and Books have them "
                "only for English and one other language at a time. The article draws different "
                "sentences in each language.",
                key="same_sentences",
                bind="query-params",
            )
            perplexity = st.slider(
                "Perplexity",
                2,
                100,
                int(MapPlan.perplexity),
                help=display.explained("perplexity"),
                disabled=method != "tsne",
                key="perplexity",
                bind="query-params",
            )
            max_tokens, seed = model.token_limit_picker(), corpus.seed_picker()
    return MapPlan(
        corpus=corpora[0],
        pooled_with=corpora[1:],
        languages=tuple(languages),
        model=name,
        samples=samples,
        parallel=parallel,
        pooling=pooling,
        method=method,
        dimensions=int(shape[0]),
        perplexity=perplexity,
        max_tokens=max_tokens,
        seed=seed,
    )


def _method_picker() -> str:
    title = st.segmented_control(
        "Method",
        _METHOD_OF,
        default=METHODS[MapPlan.method],
        required=True,
        help=display.explained(
            "t-SNE",
            "UMAP",
            "PCA",
            then="t-SNE is the article's. UMAP compiles for up to 4 minutes the first time after "
            "an install.",
        ),
        key="method",
        bind="query-params",
    )
    return _METHOD_OF[title]


def _corpora_picker() -> tuple[Corpus, ...]:
    first = st.selectbox(
        "Corpus", corpus.CORPUS_CHOICES, help=corpus.CORPUS_HELP, key="corpus", bind="query-params"
    )
    others = st.multiselect(
        "Pooled with",
        corpus.CORPUS_CHOICES,
        placeholder="No other corpus",
        help="The article pools ted2013 with books.",
        key="pooled",
        bind="query-params",
    )
    return corpus.chosen_corpora(list(dict.fromkeys([first, *others])))


def _languages_picker(corpora: tuple[Corpus, ...]) -> list[str]:
    """Until the user changes them, the languages follow the corpus and its corrections."""
    usual = list(usual_languages(corpora))
    before = st.session_state.get("map_usual_languages", usual)
    if before != usual and st.session_state.get("languages") == before:
        st.session_state["languages"] = usual
    st.session_state["map_usual_languages"] = usual
    return corpus.languages_picker("Languages", languages_of(corpora), usual, "languages")
