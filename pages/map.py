import streamlit as st

from core.charts.language_map import map_figure
from core.errors import BabelscopeError
from core.experiments.headlines import map_headline
from core.experiments.language_map import MapPlan, draw_map
from core.model.views import View, along
from pages.components import corpus, display, jobs, model

display.heading("Language map", "Each point is a sentence; near points have similar vectors.")

with st.sidebar:
    name = model.model_picker()
    choice = st.selectbox(
        "Corpus", corpus.CORPUS_CHOICES, help=corpus.CORPUS_HELP, key="corpus", bind="query-params"
    )
    corpora = corpus.chosen_corpora([choice])
if not corpora:
    raise BabelscopeError("There is no corpus yet. Upload one in the sidebar.")

[source] = corpora
with st.sidebar:
    languages = corpus.languages_picker(
        "Languages", source.languages, source.usual_languages(), "languages"
    )
    samples = st.number_input(
        "Sentences in each", 1, value=MapPlan.samples, step=20, key="sentences", bind="query-params"
    )
    with st.expander("More settings"):
        perplexity = st.slider(
            "Perplexity",
            2,
            100,
            int(MapPlan.perplexity),
            help="Roughly how many neighbours of each sentence t-SNE tries to keep close.",
            key="perplexity",
            bind="query-params",
        )
        max_tokens, seed = model.token_limit_picker(), corpus.seed_picker()

[encoder] = model.load_encoders(name)
with st.container(horizontal=True, gap="medium"):
    shape = st.segmented_control(
        "View", ["2D", "3D"], default="2D", required=True, key="view", bind="query-params"
    )
    pooling = model.pooling_picker()
    view = model.layer_picker(
        along(encoder.views(), pooling), View(pooling, MapPlan.layer), "map_layer"
    )

plan = MapPlan(
    corpus=source,
    languages=tuple(languages),
    model=name,
    samples=samples,
    pooling=view.pooling,
    layer=view.layer,
    dimensions=int(shape[0]),
    perplexity=perplexity,
    max_tokens=max_tokens,
    seed=seed,
)
drawn = jobs.required("map", (plan, encoder.fingerprint), lambda progress: draw_map(plan, progress))

display.answer(map_headline(drawn))
display.notes(drawn.notes)
display.chart(map_figure(drawn), "language-map")
st.caption(
    f"{len(drawn.points):,} sentences, by PCA to 50 dimensions and then t-SNE. Neighbours are "
    "meaningful; the sizes of clusters and the gaps between them are not."
)
with st.expander("Coordinates"):
    display.table(drawn.points, "language-map")
