"""Language detection in the browser."""

from playwright.sync_api import expect

AGREED = """() => {
    const [layer, kept] = ["Layer", "Dimensions kept"].map(
        (name) => document.querySelector(`[aria-label="${name}"][aria-valuetext]`)?.ariaValueText);
    const view = layer === "pooled" ? "the pooled output" : `layer ${layer}`;
    const plot = document.querySelector(".js-plotly-plot");
    return document.querySelector(".st-key-answer")?.innerText.startsWith(`From ${view},`)
        && plot?.layout?.annotations[1].text.endsWith(view)
        && plot.data.some(({ name }) => [`${kept} kept`, `All ${kept} dimensions`].includes(name));
}"""


def test_a_visitor_types_narrows_uploads_and_probes(page, visit, tmp_path):
    answer = page.locator(".st-key-answer")
    visit("language", candidate_languages=["German", "Italian"])
    page.locator("textarea").fill("<b>Dove</b> sei stato ieri sera?")
    page.locator("textarea").press("Control+Enter")
    expect(answer.filter(has_text="This is Italian")).to_be_visible()
    expect(page.locator(".ytick").filter(has_text="<b>Dove</b>")).to_be_visible()
    assert "Dove" not in page.url

    (file := tmp_path / "chat.csv").write_text("text\nWo bist du?\n12345\n")
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(answer.filter(has_text="1 of 2 messages")).to_be_visible()

    page.get_by_role("tab", name="Probe the layers").click()
    expect(answer.filter(has_text="of 120 unseen texts; guessing would name 17%")).to_be_visible()
    expect(page.get_by_text("True language")).to_be_visible()

    layer = page.get_by_role("slider", name="Layer")

    def agreed_layer():
        """The sliders, the answer and the chart all name one layer and one size."""
        page.wait_for_function(AGREED)
        return layer.get_attribute("aria-valuetext")

    agreed_layer()
    page.get_by_text("More settings").click()
    page.get_by_text("bos", exact=True).click()
    expect(page.locator(".xtick").filter(has_text="pooled")).to_be_visible()
    assert agreed_layer() != "0"  # where every BOS vector is the same
    layer.press("Home")
    expect(answer).to_contain_text("From layer 0, a probe names the language of 17%")
    assert agreed_layer() == "0"
