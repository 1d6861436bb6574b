import streamlit as st

from pages.components import display, model, moderate_chat, moderate_check, moderate_queue
from pages.components.detector import load_detector, threshold_slider

VIEWS = {
    "Check a message": moderate_check.show,
    "Chat preview": moderate_chat.show,
    "Work a queue": moderate_queue.show,
}

title, control = st.columns([5, 2])
with title:
    display.heading("Moderate", "Would this message hurt or harass the person who gets it?")
with st.sidebar:
    name = model.model_picker()

detector = load_detector(name)
with control:
    threshold = threshold_slider(detector)

tabs = st.tabs(list(VIEWS), key="desk", bind="query-params")
for tab, show in zip(tabs, VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            show(detector, threshold)
