"""Each page, opened on a server that has only just started, with the real default models."""

import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("link", "pattern", "least"),
    [
        ("compare", r"sentence [23] is closest to sentence 1.*beats (\d+)%", 90),
        (
            "retrieval?partners=French&samples=40",
            r"tuned XLM-R.*translation (\d+).*find 9\..*XLM-R",
            80,
        ),
        ("map?sentences=30&view=3D", r"(\d+)% of a sentence's nearest.*Shuffled, 16%", 50),
        ("moderate", r"Flagged as rude.*It scores 0\.(\d+)", 50),
    ],
)
@pytest.mark.model
def test_a_cold_deep_link_gives_a_real_result(serve, page, request, link, pattern, least):
    if link == "moderate":
        request.getfixturevalue("real_detector")
    with serve() as (address, _):
        page.goto(f"{address}/{link}")
        answer = page.locator(".st-key-answer").first
        expect(answer).to_contain_text(re.compile(pattern))
        assert int(re.search(pattern, answer.inner_text())[1]) >= least
        expect(page.locator(".js-plotly-plot").first).to_be_in_viewport()
        expect(page.get_by_text("Running on: CPU")).to_be_visible()
