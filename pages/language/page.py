from babelscope.pages.language import detect, probe
from babelscope.pages.widgets import display, state

display.heading("Language detection", "Which language is this, and where does the model keep that?")

TABS = {"Typed text": detect.show_typed, "A file": detect.show_file, "Probe the layers": probe.show}
label, tab = state.tabs(list(TABS), "language_tab")
with tab:
    TABS[label]()
