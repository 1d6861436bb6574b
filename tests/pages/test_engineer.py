"""An ML engineer in the browser, on tiny models."""

import re
from pathlib import Path

from playwright.sync_api import expect

from babelscope.core.corpora.catalog import starter_sentences
from tests.pages.steps import answer, downloaded, explanation, open_page, open_tab, type_in

SENTENCES = ["The secret train is late.", "Le train secret est en retard.", "I like warm soup."]
HOSTILE = ["=1+1", "<b>hi</b>", "![x](/x)", "$a$ :red[x]", "%{x} </script>"]


def test_an_engineer_goes_from_three_sentences_to_a_benchmark_of_their_own(
    page, visit, tiny, tiny_classifier, tmp_path
):
    visit("compare", overlay=tiny)
    learns_why_every_cosine_is_high(page)
    exports_what_they_typed(page)
    open_page(page, "Language detection")
    open_page(page, "Compare")
    expect(page.locator("textarea")).to_have_value("\n".join(SENTENCES + HOSTILE))
    assert "secret" not in page.url

    visit("retrieval", corpora="your own file")
    benchmarks_their_own_file(page, tmp_path / "mine.csv")
    expect(answer(page)).to_contain_text(f"In {Path(tiny_classifier).name}, ")
    reads_the_misses_and_exports(page)


def learns_why_every_cosine_is_high(page):
    type_in(page, *SENTENCES)
    expect(page.locator(".legendtext").filter(has_text="Le train secret")).to_be_visible()
    expect(answer(page)).to_contain_text(re.compile("Unrelated .* score .*; centred, the"))
    expect(explanation(page, "Centred")).to_contain_text("what all sentences share")

    page.get_by_role("slider", name="Layer").press("Home")
    expect(answer(page)).to_contain_text("At layer 0 of")
    page.get_by_text("bos", exact=True).click()
    expect(answer(page)).to_contain_text("every sentence is the same")
    page.get_by_role("slider", name="Layer").press("ArrowRight")
    expect(answer(page)).to_contain_text("At layer 1 of")


def exports_what_they_typed(page):
    type_in(page, *SENTENCES, *HOSTILE)
    for text in HOSTILE:
        expect(page.locator(".legendtext").filter(has_text=text)).to_have_count(1)
    page.get_by_role("button", name="Correct languages").click()
    page.get_by_role("combobox", name="en retard").fill("Breton")
    page.get_by_role("option", name="Breton").click()
    expect(page.locator(".legendtext").filter(has_text="2 Breton")).to_be_visible()
    page.get_by_role("heading", name="Compare").click()

    open_tab(page, "All pairs")
    expect(page.locator(".ytick").filter(has_text="<b>hi</b>")).to_be_visible()
    open_tab(page, "Token by token")
    expect(page.get_by_text("each other's best match")).to_be_visible()
    open_tab(page, "Table")
    table = downloaded(page)
    assert "'=1+1" in set(table["text_b"])
    assert "br" in set(table["language_b"])
    assert table["model"].nunique() == 2


def benchmarks_their_own_file(page, file):
    starter_sentences()[["de", "es"]].head(30).to_csv(file, sep=";", index=False)
    page.locator("input[type=file]").set_input_files(file)
    expect(answer(page)).to_contain_text("guessing would find 9.")
    expect(page.get_by_text("Uses all 30 pairs that there are, not 100")).to_be_visible()

    page.get_by_text("both", exact=True).click()
    expect(answer(page)).to_contain_text("guessing would find 5.")
    page.get_by_role("slider").last.press("End")
    expect(answer(page)).to_contain_text("guessing would find 2.")
    page.get_by_text("centre", exact=True).click()
    expect(page.get_by_text("fitted on the scored sentences")).to_be_visible()


def reads_the_misses_and_exports(page):
    for tab, proof in [
        ("By pair", "German → Spanish"),
        ("By N", "Wrong candidates (N)"),
        ("Language of misses", "Won by German"),
        ("Misses", "translations do not come first"),
        ("Table", "--pairs=de-es"),
    ]:
        open_tab(page, tab)
        expect(page.get_by_role("tabpanel").get_by_text(proof).first).to_be_visible()
    settings = downloaded(page)[["negatives", "mixed", "corrections", "seed"]].drop_duplicates()
    assert settings.to_numpy().tolist() == [[29, True, "centre", 0]]


def test_the_article_preset_says_what_it_costs_before_it_starts(page, visit, make_model):
    visit("retrieval", article="true", model=make_model(num_hidden_layers=5))
    expect(
        page.get_by_text(re.compile(r"downloads 10 files \(78 MB\) and takes about"))
    ).to_be_visible()
    expect(page.get_by_text("non-commercial use only")).to_be_visible()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("point BABELSCOPE_MIRROR at a copy")).to_be_visible()
