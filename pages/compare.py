from functools import partial

import streamlit as st

from core.charts import compare as charts
from core.data.examples import COMPARISONS
from core.experiments.compare import align, check_sentences, compare, references_for, table_of
from core.experiments.headlines import compare_headline
from core.model.views import View, along
from pages.components import display, jobs, model

display.heading("Compare", "How close are these sentences, and at which layer?")

with st.sidebar:
    example = st.radio("Example", COMPARISONS, key="example", bind="query-params")
    left, right = st.columns(2)
    with left:
        first = model.model_picker()
    with right:
        second = model.second_model_picker("overlay")
    pooling = model.pooling_picker()
    focus = st.container()
    with st.expander("More settings"):
        max_tokens = model.token_limit_picker()

typed = st.text_area(
    "Sentences in any languages, one on each line",
    "\n".join(COMPARISONS[example]),
    height=128,
    key=f"sentences-{example}",
    persist_state="session",
)
texts = tuple(line.strip() for line in typed.split("\n") if line.strip())
check_sentences(texts)

encoders = model.load_encoders(first, second)
weights = tuple((encoder.name, encoder.fingerprint) for encoder in encoders)
comparisons = jobs.required(
    "compare",
    (weights, texts, max_tokens),
    lambda progress: [compare(encoder, texts, max_tokens, progress) for encoder in encoders],
)

result = st.container()
references = (
    jobs.latest("reference", (weights, max_tokens), partial(references_for, encoders, max_tokens))
    or {}
)
comparisons = [each.against(references.get(each.model)) for each in comparisons]
main, views = comparisons[0], along(comparisons[0].views, pooling)
names = [f"{number} · {text[:60]}" for number, text in enumerate(texts, 1)]
with focus:
    view = model.layer_picker(views, View(pooling, round(encoders[0].last_layer * 2 / 3)), "layer")
    numbers = range(1, len(texts) + 1)
    anchor = (
        st.selectbox("Compare against sentence", numbers, key="anchor", bind="query-params") - 1
    )

with result:
    display.answer(compare_headline(main, view, anchor))
    display.notes(note for each in comparisons for note in each.notes)
    by_layer, matrix, tokens, table = st.tabs(
        ["By layer", "All pairs", "Token by token", "Table"], key="compare_tab", bind="query-params"
    )

if by_layer.open:
    with by_layer:
        display.chart(charts.cosine_by_layer(comparisons, pooling, anchor), "cosine-by-layer")
        st.caption(
            "A cosine of 1 means that two vectors point the same way. Most of that is shared by "
            "all sentences, so what counts is how far a line stands above the grey band."
        )
elif matrix.open:
    with matrix:
        display.chart(charts.cosine_matrices(main, view), "cosine-matrix")
elif tokens.open:
    with tokens:
        others = [row for row in range(len(texts)) if row != anchor]
        other = st.selectbox(
            f"Align sentence {anchor + 1} with", others, format_func=names.__getitem__
        )
        pair = texts[anchor], texts[other]
        states = jobs.required(
            "tokens",
            (weights[0], pair, max_tokens),
            lambda _: [encoders[0].token_states(text, max_tokens=max_tokens) for text in pair],
        )
        display.chart(charts.token_alignment(*align(states, view.layer)), "token-alignment")
        st.caption(f"Layer {view.layer}. A dot marks two tokens that are each other's best match.")
else:
    with table:
        display.table(table_of(comparisons), "comparison", digits=7)
