from pathlib import Path

import streamlit as st

from babelscope.core.tour import STEPS
from babelscope.pages.tour import frame, preparation, trials
from babelscope.pages.widgets import display
from babelscope.pages.widgets.chart import show_chart

st.html(Path(frame.__file__).with_suffix(".css"))

step = frame.current_step()
name = frame.top_bar(step)
stage = st.container(key="tour-stage")
footer = st.container(key="tour-footer")
onward = frame.bottom_bar(footer, step)

with stage:
    rehearsal = preparation.rehearsal_for(name, step)
    tables = preparation.measurements(rehearsal)
    finding = step.tell(rehearsal.subject, tables)
    st.title(finding.headline, anchor=False)
    words, picture = st.columns([35, 65], gap="large")

with words:
    if step == STEPS[0]:
        frame.introduction()
    display.answer(finding.caption)
    if finding.figure is None:
        frame.offer_way_on(tables)
    else:
        trial = trials.offer(step, rehearsal.subject, tables)
        display.terms(*step.terms)

if finding.figure is not None:
    with picture:
        show_chart(trial.figure if trial else finding.figure, "tour-chart", finding.headline)
        with st.container(key="tour-method"):
            st.caption(display.literal(finding.method))

with onward:
    preparation.carry_on(rehearsal)
    if finding.figure is not None:
        frame.link_onward(step, name, finding.link)
