from functools import partial

import streamlit as st

from babelscope.core.compare import (
    EXAMPLES,
    check_sentences,
    compare,
    compare_headline,
    references_for,
)
from babelscope.core.model.views import View, along
from babelscope.pages.compare import language_labels
from babelscope.pages.compare.tabs import show_tabs
from babelscope.pages.widgets import display, jobs, model, state

display.heading("Compare", "How close are these sentences, and at which layer?")

with st.sidebar:
    example = state.choice(st.radio, "Example", EXAMPLES, "example")
    left, right = st.columns(2)
    with left:
        first = model.exploring_model()
    with right:
        second = model.second_model_picker("overlay")
    pooling = model.pooling_picker()
    focus = st.container()
    with st.expander("More settings"):
        max_tokens = model.token_limit_picker()

# The languages share a line with the label, so that the chart still fits a projector.
label, entry = "Sentences in any languages, one on each line", st.container(gap=None)
above = entry.container(horizontal=True, vertical_alignment="center")
above.markdown(f":small[{label}]")
typed = entry.text_area(
    label,
    "\n".join(EXAMPLES[example]),
    height=100,
    label_visibility="collapsed",
    key=f"sentences-{example}",
    persist_state="session",
)
texts = tuple(line.strip() for line in typed.split("\n") if line.strip())
check_sentences(texts)
with above:
    languages = language_labels.labelled(texts)

# Progress has a fixed place, so that nothing below is drawn afresh when it comes or goes.
with st.container():
    encoders = model.load_encoders(first, second)
    weights = tuple((encoder.name, encoder.fingerprint) for encoder in encoders)
    comparisons = jobs.required(
        "compare",
        (weights, texts, max_tokens),
        lambda progress: [compare(encoder, texts, max_tokens, progress) for encoder in encoders],
    )
    # The raw answer does not wait for the reference.
    measure = partial(references_for, encoders, max_tokens)
    references = jobs.latest("reference", (weights, max_tokens), measure) or {}
comparisons = [each.against(references.get(each.model)).labelled(languages) for each in comparisons]

with focus:
    meaningful = View(pooling, round(encoders[0].last_layer * 2 / 3))
    view = model.layer_picker(along(comparisons[0].views, pooling), meaningful, "layer")
    numbers = range(1, len(texts) + 1)
    chosen = state.choice(st.selectbox, "Compare against sentence", numbers, "anchor")

display.answer(compare_headline(comparisons[0], view, anchor=chosen - 1))
display.notes(note for each in comparisons for note in each.notes)
show_tabs(comparisons, pooling, view, anchor=chosen - 1)
if len(comparisons) > 1:
    display.notes(["The model beside the first shows only as dashed lines, and in the table."])
