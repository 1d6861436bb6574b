import streamlit as st

from babelscope.pages.moderate import chat, check, queue
from babelscope.pages.moderate.controls import load_detector, threshold_slider
from babelscope.pages.moderate.desk import open_desk
from babelscope.pages.widgets import display, model, state

CHECK, CHAT, QUEUE = "Check a message", "Chat preview", "Work a queue"

title, control = st.columns([5, 2])
with title:
    display.heading("Moderate", "Would this message hurt or harass the person who gets it?")
with st.sidebar:
    name = model.scoring_model()

detector = load_detector(name)
view, place = state.tabs([CHECK, CHAT, QUEUE], "desk")
desk = open_desk(detector) if view == QUEUE else None  # first, since a review brings its threshold
with control:
    threshold = threshold_slider(detector)
with place:
    if desk:
        queue.show(desk, detector, threshold)
    elif view == CHAT:
        chat.show(detector, threshold)
    else:
        check.show(detector, threshold)
