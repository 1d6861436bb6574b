"""The list of pages, and start-up."""

from pathlib import Path

import streamlit as st

from babelscope.core.errors import BabelscopeError, unexpected
from babelscope.core.runtime.garbage import collect_seldom
from babelscope.pages.map.chart import PLOTLY_ROUTE
from babelscope.pages.widgets import downloads, sharing, state
from babelscope.pages.widgets.display import show_error

FOLDER = Path(__file__).resolve().parent / "pages"
PAGES = {
    "tour": ("Tour", ":material/explore:"),  # the first is served at the root
    "compare": ("Compare", ":material/compare_arrows:"),
    "retrieval": ("Retrieval", ":material/manage_search:"),
    "map": ("Language map", ":material/scatter_plot:"),
    "language": ("Language detection", ":material/translate:"),
    "rudeness": ("Rudeness", ":material/stacked_line_chart:"),
    "moderate": ("Moderate", ":material/shield:"),
}


def main() -> None:
    # Our own icon: Streamlit would fetch a Material one from a CDN.
    st.set_page_config(page_icon=FOLDER / "icon.svg", layout="wide")
    st.logo(FOLDER / "logo.svg", size="large")
    st.html(FOLDER / "style.css")
    pages = [
        st.Page(FOLDER / name / "page.py", title=title, icon=icon, url_path=name)
        for name, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    state.open_page(page.url_path)
    try:
        page.run()
    except BabelscopeError as error:
        show_error(error)
    except Exception as error:  # Streamlit would log its text, which may quote a message
        show_error(unexpected(error))


collect_seldom()
# Without st.App, a deep link to a fresh server would take pages/ for Streamlit's own layout.
app = st.App(
    main,
    lifespan=sharing.announce,
    routes=[downloads.ROUTE, PLOTLY_ROUTE],
    middleware=[sharing.COOKIES],
)
