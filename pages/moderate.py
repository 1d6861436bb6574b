import streamlit as st

from core import Detector
from core.charts.moderation import score_scale
from core.experiments.headlines import verdict_headline
from core.moderation.labels import AmbiguousLabelsError
from pages.components import display, jobs, model

EXAMPLE = "Honestly, talking to you is a waste of everyone's time."

display.heading("Moderate", "Would this message hurt or harass the person who gets it?")

with st.sidebar:
    name = model.model_picker()

with st.form("message", border=False):
    message = st.text_area(
        "A message, in any language", EXAMPLE, key="message-text", persist_state="session"
    )
    st.form_submit_button("Check", type="primary")

[encoder] = model.load_encoders(name)
label = None
try:
    detector = Detector.load(name)
except AmbiguousLabelsError as error:
    label = st.selectbox(
        "Which of this model's labels means rude?",
        error.labels,
        index=None,
        key="toxic_label",
        bind="query-params",
    )
    if label is None:
        st.stop()
    detector = Detector.load(name, toxic_label=label)

if not message.strip():
    st.info("Type a message to have it scored.")
    st.stop()

[score] = jobs.required(
    "score",
    (encoder.fingerprint, label, message),
    lambda progress: detector.score([message], progress=progress),
)
display.answer(verdict_headline(score, detector.threshold))
display.chart(score_scale(score, detector.threshold), "score")
st.caption(
    "Rude means an insult, a put-down, a threat, an unwanted sexual demand or an attack on "
    "identity. Mentioning an identity, objecting to abuse and friendly swearing are not rude. "
    "The score is there to assist a person, and can be wrong."
    if detector.calibrated
    else "This is another publisher's classifier. Its scores and threshold are not calibrated here."
)
