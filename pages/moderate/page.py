import streamlit as st

from babelscope.pages.moderate import chat, check, queue
from babelscope.pages.moderate.detector import load_detector, threshold_slider
from babelscope.pages.widgets import display, model

VIEWS = {
    "Check a message": check.show,
    "Chat preview": chat.show,
    "Work a queue": queue.show,
}

title, control = st.columns([5, 2])
with title:
    display.heading("Moderate", "Would this message hurt or harass the person who gets it?")
with st.sidebar:
    name = model.scoring_model()

detector = load_detector(name)
with control:
    threshold = threshold_slider(detector)

tabs = st.tabs(list(VIEWS), key="desk", bind="query-params")
for tab, show in zip(tabs, VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            show(detector, threshold)
