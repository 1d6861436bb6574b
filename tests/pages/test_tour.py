"""The presenter's journey, on a tiny model."""

import re

from playwright.sync_api import expect

OVERFLOW = """() => {
    const main = document.querySelector("[data-testid=stMain]");
    return Math.max(main.scrollHeight - innerHeight, main.scrollWidth - innerWidth);
}"""
HOSTILE = "<b>hushword</b> $a$ %{x}"


def on_step(page, slug, words):
    """Waits for the step, which must have a link onward and fit the projector."""
    expect(page).to_have_url(re.compile(f"step={slug}"))
    expect(page.locator(".st-key-answer").first).to_contain_text(words)
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    expect(page.get_by_role("link", name="Go further").first).to_be_in_viewport()
    page.wait_for_function(f"({OVERFLOW})() <= 0", timeout=30_000)


def call_out(page, request, remark):
    page.get_by_label(request).fill(HOSTILE)
    page.get_by_label(request).press("Enter")
    expect(page.locator(".st-key-tour-remark").first).to_contain_text(remark)
    expect(page.locator(".annotation-text").filter(has_text=HOSTILE).first).to_be_visible()
    assert "hushword" not in page.url


def test_a_presenter_steps_through_the_story_and_leaves_a_file_behind(page, visit):
    remark = page.locator(".st-key-tour-remark").first
    visit("tour", step="detector")
    on_step(page, "detector", "flags the insult in")
    call_out(page, "write a message", "the threshold is 0.50")

    page.get_by_role("button", name="Next: Translations").click()
    on_step(page, "translations", "are its own translations")
    page.keyboard.press("PageDown")
    on_step(page, "layers", "in 3 steps, called layers")
    page.get_by_role("slider").first.press("End")
    expect(remark).to_contain_text("Layer 3 is right")

    page.get_by_role("button", name="Next: Language").click()
    on_step(page, "language", "in its own language")
    call_out(page, "drop a sentence", "Its 5 nearest neighbours")
    page.get_by_role("button", name="Next: Meaning").click()
    on_step(page, "meaning", "subtracting")
    expect(remark).to_contain_text("nearest dots")
    page.keyboard.press("ArrowRight")
    on_step(page, "fine-tuning", "no before and after")
    page.keyboard.press("ArrowRight")
    on_step(page, "mistakes", "768 model-written test messages")
    page.get_by_role("slider").first.press("Home")
    expect(remark).to_contain_text("misses 0 of 320 rude messages and flags 448 of 448")

    with page.expect_download() as download:
        page.locator(".st-key-report button").first.click()
    report = download.value.path().read_text("utf-8")
    assert "768 model-written test messages" in report
    assert "hushword" not in report

    page.go_back()
    on_step(page, "fine-tuning", "no before and after")
    page.locator(".st-key-tour-to-language button").first.click()
    expect(page.get_by_label("drop a sentence")).to_have_value(HOSTILE)
    layer = re.search(r"as layer (\d)", page.locator(".st-key-answer").first.inner_text())[1]
    page.get_by_role("link", name="Go further on the Language map page").click()
    expect(page.locator(".st-key-answer").first).to_contain_text(f"At layer {layer}")


def test_a_classifier_with_unclear_labels_is_asked_about(page, visit, make_model):
    visit("", model=make_model(auto="AutoModelForSequenceClassification"))
    page.get_by_role("combobox", name="Which of this model's labels means rude?").click()
    page.get_by_role("option", name="LABEL_1").click()
    expect(page.locator(".st-key-answer").first).to_contain_text("flags the insult in")
    expect(page).to_have_url(re.compile("toxic_label=LABEL_1"))

    page.get_by_test_id("stPopoverButton").filter(has_text="Model").first.click()
    page.get_by_role("button", name="Choose the rude label again").first.click()
    expect(page.get_by_role("heading", name="does not say which").first).to_be_visible()
    expect(page).not_to_have_url(re.compile("toxic_label"))
