import streamlit as st

from babelscope.core.tour import STEPS
from babelscope.pages.tour import frame, preparation, trials
from babelscope.pages.widgets import display
from babelscope.pages.widgets.chart import show_chart

step = frame.current_step()
with frame.top_bar(step):
    models = frame.chosen_models()
    rehearsal = preparation.rehearsal_for(models, step)
    preparation.report_button(rehearsal)
stage = st.container(key="tour-stage")
onward = frame.bottom_bar(step)

with stage:
    measured = preparation.measurements(rehearsal)
    headline = st.container()
    words, picture = st.columns([35, 65], gap="large")

with words:
    answer = st.container()
    finding = trials.tried(step, measured)
    if finding.figure is None:
        frame.offer_way_on(measured.tables)
    else:
        display.terms(*step.terms)

headline.title(finding.headline, anchor=False)
with answer:
    if step == STEPS[0]:
        frame.introduction()
    elif step == STEPS[1] and models.exploring != models.scoring:
        frame.note_change_of_model(measured)
    display.answer(finding.caption)

if finding.figure is not None:
    with picture:
        show_chart(finding.figure, "tour-chart", finding.headline, footnote=finding.footnote)
        with st.container(key="tour-method"):
            st.caption(display.literal(finding.footnote))

with onward:
    preparation.carry_on(rehearsal)
    if finding.figure is not None:
        frame.link_onward(step, finding)
