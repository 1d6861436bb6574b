"""A user's own file, in the browser."""

from playwright.sync_api import expect

from babelscope.core.corpora.catalog import starter_sentences

ODD_HEADER = "<b>a</b> -> $b$ :red[c]"


def test_a_file_is_refused_then_mended_given_its_columns_and_kept(page, visit, tmp_path):
    file, pairs = tmp_path / "mine.csv", starter_sentences()[["de", "es", "topic"]].head(12)
    (ragged := tmp_path / "ragged.csv").write_text("source,target\na,b,c\nd,e\nf,g\n")
    visit("retrieval", corpora="your own file")
    page.locator("input[type=file]").set_input_files(ragged)
    expect(page.get_by_text("Line 2 of ragged.csv has 3 cells")).to_be_visible()

    pairs.to_csv(file, header=["source", "target", ODD_HEADER], index=False, encoding="cp1252")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Columns").click()
    choices = page.get_by_test_id("stPopoverBody").get_by_role("combobox")
    for at, language in enumerate(["German", "Spanish"]):
        choices.nth(at).click()
        choices.nth(at).fill(language)
        page.get_by_role("option", name=language, exact=True).click()
        expect(page.get_by_text(f"{language} from '")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Read as cp1252 text")).to_be_visible()
    assert ODD_HEADER in page.get_by_text("Left out the columns").inner_text().replace("\u2060", "")

    for name in ("Compare", "Retrieval"):
        page.get_by_test_id("stTopNavLink").filter(has_text=name).first.click()
        expect(page.get_by_role("heading", name=name)).to_be_visible()
    expect(page.get_by_text("German from 'source', Spanish from 'target'")).to_be_visible()
    page.get_by_role("tab", name="Table", exact=True).click()
    expect(page.get_by_text("--columns=source=de,target=es")).to_be_visible()
    page.get_by_role("button", name="Close file").click()
    expect(page.locator("input[type=file]")).to_be_attached()
