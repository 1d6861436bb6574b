"""The width of the visitor's window. Plotly cannot stack a chart's panels on a phone by itself."""

import streamlit as st

_SCRIPT = """export default function ({ data, setStateValue }) {
  const narrow = matchMedia("(width < 640px)");
  narrow.onchange = () => setStateValue("narrow", narrow.matches);
  if (narrow.matches !== data.narrow) narrow.onchange();
  return () => (narrow.onchange = null);
}"""


def is_narrow() -> bool:
    """Once in a run. A wide window is assumed until the browser says otherwise."""
    known = st.session_state.get("narrow", False)
    ask = st.components.v2.component("screen", js=_SCRIPT)
    told = ask(key="screen", data={"narrow": known}, on_narrow_change=lambda: None)["narrow"]
    narrow: bool = known if told is None else told
    st.session_state["narrow"] = narrow
    return narrow
