from pathlib import Path

import streamlit as st

from core.story import STEPS
from pages.components import display, tour_frame, tour_preparation, tour_trials
from pages.components.chart import show_chart

st.html(Path(tour_frame.__file__).with_suffix(".css"))

step = tour_frame.current_step()
name = tour_frame.top_bar(step)
stage = st.container(key="tour-stage")
footer = st.container(key="tour-footer")
onward = tour_frame.bottom_bar(footer, step)

with stage:
    rehearsal = tour_preparation.rehearsal_for(name, step)
    tables = tour_preparation.measurements(rehearsal)
    finding = step.tell(rehearsal.subject, tables)
    st.title(finding.headline, anchor=False)
    words, picture = st.columns([35, 65], gap="large")

with words:
    if step == STEPS[0]:
        tour_frame.introduction()
    display.answer(finding.caption)
    if finding.figure is None:
        tour_frame.offer_way_on(tables)
    else:
        trial = tour_trials.offer(step, rehearsal.subject, tables)
        display.terms(*step.terms)

if finding.figure is not None:
    with picture:
        show_chart(trial.figure if trial else finding.figure, "tour-chart", finding.headline)
        with st.container(key="tour-method"):
            st.caption(display.literal(finding.method))

with onward:
    tour_preparation.carry_on(rehearsal)
    if finding.figure is not None:
        tour_frame.link_onward(step, name, finding.link)
