"""Navigation and start-up."""

from pathlib import Path

import streamlit as st

from core import BabelscopeError
from pages.components.display import show_error

PAGES = Path(__file__).resolve().parent / "pages"
# Each line of typed text takes its direction from its own script, so Arabic runs right to left.
STYLE = "<style>textarea { unicode-bidi: plaintext; text-align: start; }</style>"


def main() -> None:
    st.set_page_config(page_icon=":material/translate:", layout="wide")
    st.logo(PAGES / "logo.svg", size="large")
    st.html(STYLE)
    compare = PAGES / "compare.py"
    pages = [
        st.Page(compare, title="Compare", icon=":material/compare_arrows:", default=True),
        st.Page(PAGES / "retrieval.py", title="Retrieval", icon=":material/manage_search:"),
        st.Page(PAGES / "map.py", title="Language map", icon=":material/scatter_plot:"),
        st.Page(PAGES / "moderate.py", title="Moderate", icon=":material/shield:"),
        # The default page has no path of its own, and saved links need one that will last.
        st.Page(compare, title="Compare", url_path="compare", visibility="hidden"),
    ]
    page = st.navigation(pages, position="top")
    try:
        page.run()
    except BabelscopeError as error:
        show_error(error)


# Without st.App, a deep link to a fresh server would run a file in pages/ on its own.
app = st.App(main)
