from dataclasses import replace

import streamlit as st

from babelscope.core.maps import COLOURINGS, MapPlan
from babelscope.core.model.views import View, along
from babelscope.pages.map import labels, views
from babelscope.pages.map.setup import draft_plan
from babelscope.pages.widgets import display, model

STILL, FILM, CURVES = "Map", "Play", "By layer"

display.heading(
    "Language map", "Each point is a sentence; those that the model finds alike lie close."
)

draft = draft_plan()
[encoder] = model.load_encoders(draft.model)
with st.container(horizontal=True, gap="medium"):
    shown = st.segmented_control(
        "Show",
        [STILL, FILM, CURVES],
        default=STILL,
        required=True,
        help="**Play** glides through every layer's map. **By layer** sets how far languages "
        "stand apart against how well translations are found.",
        key="map_show",
        bind="query-params",
    )
    view = View(draft.pooling, min(MapPlan.layer, encoder.last_layer))
    if shown == STILL:
        view = model.layer_picker(along(encoder.views(), draft.pooling), view, "map_layer")
    colour = st.selectbox(
        "Colour by",
        COLOURINGS,
        disabled=shown == CURVES,
        width=130,
        key="colour",
        bind="query-params",
    )
    with st.container(width=190, height=68, border=False, gap=None, vertical_alignment="center"):
        remove_language = st.toggle(
            "Remove language",
            help=display.explained("remove language", "vector"),
            key="remove_language",
            bind="query-params",
        )
        join = st.toggle(
            "Join translations", disabled=shown == CURVES, key="join", bind="query-params"
        )

plan = replace(draft, pooling=view.pooling, layer=view.layer, remove_language=remove_language)
if shown == STILL:
    views.still(plan, encoder.fingerprint, colour, join)
elif shown == FILM:
    views.film(plan, encoder.fingerprint, colour, join)
else:
    views.curves(plan, encoder.fingerprint)
labels.offer_corrections(plan.corpora)
