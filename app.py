"""Navigation and start-up."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from babelscope.core.errors import BabelscopeError, unexpected
from babelscope.pages.widgets import state
from babelscope.pages.widgets.display import show_error

PAGES = Path(__file__).resolve().parent / "pages"
# Compare was once served at the root. `model` is left out, because the tour takes it too.
_COMPARE_SETTINGS = {
    "example",
    "overlay",
    "pooling",
    "layer",
    "anchor",
    "max_tokens",
    "compare_tab",
}


def main() -> None:
    # Our own icon: Streamlit would fetch a Material one from a CDN.
    st.set_page_config(page_icon=PAGES / "icon.svg", layout="wide")
    st.logo(PAGES / "logo.svg", size="large")
    st.html(PAGES / "style.css")
    tour = _page("tour", "Tour", ":material/explore:", url_path="start")
    compare = _page("compare", "Compare", ":material/compare_arrows:")
    # The first page is served only at the root, so /tour has to be led there.
    detours = {"home": compare, "tour": tour}
    pages = [
        tour,
        compare,
        _page("retrieval", "Retrieval", ":material/manage_search:"),
        _page("map", "Language map", ":material/scatter_plot:"),
        _page("language", "Language detection", ":material/translate:"),
        _page("moderate", "Moderate", ":material/shield:"),
        *(st.Page(lambda: None, title=p, url_path=p, visibility="hidden") for p in detours),
    ]
    page = st.navigation(pages, position="top")
    target = compare if page is tour and _is_link_to_compare() else detours.get(page.url_path)
    if target:
        settings = {key: st.query_params.get_all(key) for key in st.query_params}
        st.switch_page(target, query_params=settings)
    st.session_state["arrived"] = True
    state.open_page(page.url_path)
    try:
        page.run()
    except BabelscopeError as error:
        show_error(error)
    except Exception as error:  # Streamlit would log its text, which may quote a message
        show_error(unexpected(error))


def _page(folder: str, title: str, icon: str, url_path: str | None = None) -> StreamlitPage:
    script = PAGES / folder / "page.py"
    return st.Page(script, title=title, icon=icon, url_path=url_path or folder)


def _is_link_to_compare() -> bool:
    """Only on arrival: later, the URL may still hold the settings of the page that was left."""
    return "arrived" not in st.session_state and not _COMPARE_SETTINGS.isdisjoint(st.query_params)


# Without st.App, a deep link to a fresh server would take pages/ for Streamlit's own layout.
app = st.App(main)
