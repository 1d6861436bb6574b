"""A slide stands alone: the finding, the model, the settings and the whole legend."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image
from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

from tests.pages.steps import answer, open_page, open_tab, slide_text, type_in


def test_every_pages_slide_names_what_it_shows(page, visit, tiny_classifier):
    def slide_has(*parts):
        expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
        slide = slide_text(page)
        assert [part for part in (Path(tiny_classifier).name, *parts) if part not in slide] == []
        assert str(Path(tiny_classifier).parent) not in slide
        return slide

    visit("compare", pooling="bos", anchor=2)
    type_in(page, "good morning to all of you in the room", "see you at noon", "bonjour")
    expect(page.locator(".legendtext", has_text="bonjour").first).to_be_visible()
    slide_has("BOS pooling", "see you at noon", "to all of you in the room")

    visit("retrieval", samples=10, partners="French")
    expect(answer(page)).to_contain_text("guessing")
    slide_has("mean pooling", "N = 9")

    visit("map", sentences=10, method="PCA", map_layer=2, pooling="bos")
    expect(answer(page)).to_contain_text("layer 2")
    slide_has("BOS pooling", "layer 2", "PCA")

    open_page(page, "Language detection")
    open_tab(page, "Probe the layers")
    expect(page.locator(".st-key-probe-accuracy")).to_be_visible()
    slide_has("pooling")

    visit("moderate", threshold=0.25)
    expect(answer(page)).to_contain_text("0.25")
    slide_has("0.25")
    page.get_by_text("One message in many languages").click()
    expect(page.locator(".js-plotly-plot .plot-container")).to_have_count(2)
    expect(page.get_by_role("button", name="Download image")).to_have_count(2)
    second = slide_text(page, 1)
    assert page.locator('[class*="st-key-answer-"]').inner_text()[:20] in second
    assert "It scores" not in second


@pytest.mark.parametrize("legend", [{}, {"orientation": "h"}])
def test_a_legend_that_scrolls_on_the_page_is_whole_on_the_slide(page, legend):
    colours = [(3 * number, 40, 250 - 3 * number) for number in range(70)]
    figure = go.Figure(layout={"legend": legend, "height": 300})
    for number, colour in enumerate(colours):
        marker = {"color": f"rgb{colour}", "size": 12}
        figure.add_scatter(x=[None], y=[None], marker=marker, name=f"A language, no. {number}")
    page.set_content("<div></div>")
    page.add_script_tag(content=get_plotlyjs())
    page.add_script_tag(content=(files("babelscope.core") / "slide.js").read_text("utf-8"))
    with page.expect_download(timeout=240_000) as download:
        page.evaluate(
            """async (figure) => downloadSlide(
                await Plotly.newPlot(document.querySelector("div"), JSON.parse(figure)),
                { title: "Many", subtitle: "", footnote: "", tall: 300 },
            )""",
            figure.to_json(),
        )
    pixels = np.asarray(Image.open(download.value.path()).convert("RGB"))[::3, ::3]
    assert set(colours) <= set(map(tuple, np.unique(pixels.reshape(-1, 3), axis=0).tolist()))
