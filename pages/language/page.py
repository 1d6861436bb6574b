import streamlit as st

from babelscope.pages.language import detect
from babelscope.pages.language import probe as language_probe
from babelscope.pages.widgets import display

display.heading("Language detection", "Which language is this, and where does the model keep that?")

typed, file, probe = st.tabs(
    ["Typed text", "A file", "Probe the layers"], key="language_tab", bind="query-params"
)
if typed.open:
    with typed:
        detect.show_typed()
elif file.open:
    with file:
        detect.show_file()
else:
    with probe:
        language_probe.show()
