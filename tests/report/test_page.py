"""The HTML page in headless Chromium, opened from a file as a visitor would."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from ece_bench.data import load_dataset, to_record
from ece_bench.report import build_report, render_table, write_report
from ece_bench.report.page import build_page
from ece_bench.report.tables.table import Section
from ece_bench.results.record import Declaration
from ece_bench.runner.importing import import_predictions
from ece_bench.schema import Argument, CausalPair, Event
from tests.report.chromium import CHROMIUM, chromium
from tests.report.committed_tables import PAGE, TABLES
from tests.report.factory import on_corpus, write_imported, write_row

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
MARKUP = """</script><img src=x onerror="document.title='run'">😀 & co"""
PHONE, DESKTOP = (390, 844), (1280, 800)


def pair(cause, effect):
    return CausalPair(
        Event("供给减少", (Argument("product", cause),)),
        Event("市场价格提升", (Argument("product", effect),)),
    )


def write_browsed(out, folder):
    """A corpus of 30 test texts. `good` is right but for text 1, and `poor` only on text 1."""
    texts = [
        f"{MARKUP} PA66短缺，尼龙涨价",
        "猪肉短缺，牛肉涨价",
        *(f"铜短缺，电线涨价 {n}" for n in range(28)),
    ]
    gold = [pair("PA66", "尼龙"), pair("猪肉", "牛肉"), *[pair("铜", "电线")] * 28]
    folder.mkdir()
    (folder / "ece-bench.json").write_text(json.dumps({"english": {"供给减少": "Supply cut"}}))
    for split in ("train", "dev", "test"):
        records = [to_record(f"t{n}", [p], f"{texts[n]} {split}") for n, p in enumerate(gold)]
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    good = [[p] for p in gold]
    good[1] = []
    poor = [[pair("PA66", "尼"), pair(MARKUP, "尼龙")], [gold[1]], *[[pair("铜", "铝")]] * 28]
    for name, predicted in (("good", good), ("poor", poor), ("silent", [[]] * 30)):
        records = [to_record(f"t{n}", pairs) for n, pairs in enumerate(predicted)]
        (file := folder.parent / "predictions.json").write_text(json.dumps(records))
        import_predictions(file, name, out=out, dataset=load_dataset(folder))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    out = folder / "results"
    write_browsed(out, folder / "market")
    for model, skill in (("dualcor", 0.5), ("casece", 0.3), ("pair-first", 0.9), (MARKUP, 0.1)):
        write_row(out, model, 2, skill, texts=16)
    for model, skill in (("dualcor", 0.2), ("casece", 0.8)):
        write_row(
            out, model, 2, 1 - skill, pair_skill=skill, texts=16, **on_corpus("scite", "pair")
        )
    entry = Declaration(
        method=MARKUP, encoder=MARKUP, extra_data=MARKUP, link='https://x.test/"><b>'
    )
    write_imported(out, "entry", 2, 0.7, texts=16, declaration=entry, experiment="submitted")
    chapters = build_report(out)
    (file,) = write_report(chapters, folder, ["html"], texts=folder / "market")
    (folder / "elsewhere.html").write_text("<p>Another page</p>")
    return file, {table.name: table for table in build_page(chapters).tables}


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, site):
    """Opens the page. No test may cause a console error, or a request for anything else."""
    problems, context = [], browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

    def open_page(address="", size=DESKTOP, file=site[0], scheme="light"):
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.emulate_media(color_scheme=scheme)
        page.goto(file.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert not problems


def names(scope):
    return scope.locator("tbody:first-of-type th.name")


def test_the_first_screen_says_what_the_task_is_and_ranks_the_models(visit):
    page = visit()
    board = page.locator(".ranking:visible")
    expect(page.get_by_text("find every pair of events")).to_be_in_viewport()
    expect(board.locator("h2")).to_contain_text("PairFirst leads")
    expected = [
        "PairFirst",
        f"{MARKUP} submitted, not run by us extra data",
        "DualCor",
        "CasECE",
        MARKUP,
    ]
    expect(names(board)).to_have_text(expected)
    for cell in ("interval", "lead", "encoder", "cost"):
        expect(board.locator(f"td.{cell}").first).to_be_in_viewport(ratio=1)
    expect(board.locator("td.lead").first).to_contain_text("Significant")
    expect(board.get_by_role("link")).to_have_attribute("href", 'https://x.test/"><b>')
    expect(board.locator("tr", has_text="46.63").locator(".tag")).to_have_text("published")
    assert page.locator("img[src=x]").count() == 0 and page.title() == "Leaderboard · ECE-Bench"


def test_corpus_and_metric_are_chosen_in_place_and_back_undoes_it(visit):
    page = visit()
    board = page.locator(".ranking:visible")
    page.get_by_role("radio", name="SCITE").check()
    expect(page.locator("input[value=pair]")).to_be_checked()
    expect(names(board)).to_have_text(["CasECE", "DualCor"])
    page.locator("input[value=ece]").check()
    page.reload()
    expect(names(board)).to_have_text(["DualCor", "CasECE"])
    page.go_back()
    expect(names(board)).to_have_text(["CasECE", "DualCor"])
    page.go_back()
    expect(page.get_by_role("radio", name="ECE-CCKS")).to_be_checked()


@pytest.mark.parametrize("address", ["#nowhere", "#leaderboard?corpus=x&metric=%", "#menu"])
def test_a_mistyped_address_shows_the_leaderboard(visit, address):
    expect(names(visit(address).locator(".ranking:visible")).first).to_have_text("PairFirst")


def copied(page, scope, label):
    page.evaluate("navigator.clipboard.writeText('')")
    scope.get_by_role("button", name=label).click()
    expect(page.locator("#toast")).to_have_text(f"Copied as {label}")
    return page.evaluate("navigator.clipboard.readText()")


def test_a_table_sorts_and_is_copied_as_it_is_shown(visit, site):
    page, table = visit("#table1-compact-main"), site[1]["table1-compact-main"]
    block, formats = page.locator("#table1-compact-main"), ("LaTeX", "Markdown", "CSV")
    for label in formats:
        assert copied(page, block, label) == render_table(table, label.lower())
    original = names(block).all_text_contents()

    header = block.locator("thead th").last
    header.get_by_role("button").click()
    expect(header).to_have_attribute("aria-sort", "descending")
    rows = [row for section in table.sections for row in section.rows]
    rows.sort(key=lambda row: -float(row[-1].text) if row[-1].is_number else 1)
    expect(names(block)).to_have_text([row[0].text for row in rows])
    in_order = replace(table, sections=[Section("", rows)])
    assert copied(page, block, "LaTeX") == render_table(in_order, "latex")
    assert copied(page, block, "CSV").splitlines()[1].count("PairFirst") == 1
    header.get_by_role("button").click()
    expect(names(block).first).to_have_text(MARKUP)
    header.get_by_role("button").click()
    expect(names(block)).to_have_text(original)


def test_published_rows_are_sorted_apart_and_copied_as_published(visit, site):
    page = visit()
    board = page.locator(".ranking:visible")
    assert copied(page, board, "LaTeX") == render_table(
        site[1]["leaderboard-ece-ccks-ece"], "latex"
    )
    board.get_by_role("button", name="Model").click()
    expect(names(board).last).to_have_text("PairFirst")
    expect(board.locator("tr.published .name").first).to_contain_text("BERT-CRF")


def test_without_a_clipboard_the_table_is_shown_selected(visit, site):
    page = visit("#corpora")
    page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    page.locator("#corpora").get_by_role("button", name="Markdown").click()
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value(
        render_table(site[1]["corpora"])
    )


def test_the_menu_stays_in_view_and_reaches_every_table_and_figure(visit, site):
    page = visit("#table1-compact-cost")
    expect(page.locator("#table1-compact-cost table")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 1000
    linked = set(page.locator("#menu a").evaluate_all("links => links.map(a => a.hash.slice(1))"))
    figures = page.locator("figure").evaluate_all("figures => figures.map(f => f.id)")
    assert {name for name in site[1] if not name.startswith("leaderboard-")} | {*figures} <= linked
    button = page.get_by_role("button", name="All tables and figures")
    expect(button).to_be_in_viewport()
    button.click()
    page.locator("#menu a[href='#scite-compact-figure-subsets']").click()
    expect(page.locator("#menu")).to_be_hidden()
    image = page.locator("#scite-compact-figure-subsets img")
    expect(image).to_be_in_viewport(ratio=1)
    figure, table = (
        image.bounding_box(),
        page.locator("#scite-compact-subsets table").bounding_box(),
    )
    assert figure["x"] >= table["x"] + table["width"] and figure["width"] >= 320
    assert image.evaluate("image => image.naturalWidth") > 0
    page.go_back()
    expect(page.locator("#table1-compact-cost table")).to_be_in_viewport()


def test_the_error_browser_marks_two_models_against_gold(visit):
    page = visit("#texts")
    expect(page.locator("#count")).to_contain_text("30 of 30")
    gold, good, poor = page.locator("article").first.locator("section").all()
    expect(gold.locator(".text")).to_contain_text(MARKUP)
    expect(gold.locator("mark")).to_have_text(["PA66", "尼龙"])
    expect(good.locator("h3")).to_have_text("A: good seed 0")
    expect(good.locator(".verdict")).to_have_text(["✓ Right"])
    expect(poor.locator(".verdict")).to_have_text(["≈ Close", "✗ Wrong"])
    expect(poor.locator(".stray")).to_have_text(["尼", MARKUP])
    assert page.locator("img[src=x]").count() == 0
    page.get_by_text("What the marks and kinds of error mean").click()
    expect(page.locator(".key").get_by_text("a gold argument is not predicted")).to_be_visible()

    page.get_by_role("link", name="Next").click()
    expect(page.locator("article")).to_have_count(10)
    page.get_by_label("Kind of error").select_option(label="Missing arguments")
    expect(page.locator("#count")).to_contain_text("28 of 30")
    page.get_by_label("Kind of error").select_option(label="Any")
    page.locator("select[name=show]").select_option(label="Only B is right")
    expect(page.locator("article .verdict")).to_have_text(["Missed", "✓ Right"])
    page.get_by_role("link", name="Text t1").click()
    page.reload()
    expect(page.locator("article h2")).to_have_text(["Text t1"])


def test_back_from_another_page_shows_the_same_view(visit, site):
    page = visit("#texts")
    page.get_by_label("Model A").select_option("silent")
    page.get_by_label("Model B").select_option("good")
    page.get_by_label("Search").press_sequentially("pa66")
    shown = page.locator("#list").inner_text()
    page.goto(site[0].with_name("elsewhere.html").as_uri())
    page.go_back()
    expect(page.get_by_label("Model A")).to_have_value("silent")
    expect(page.get_by_label("Search")).to_have_value("pa66")
    assert page.locator("#list").inner_text() == shown and "A: silent" in shown
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("")
    expect(page.get_by_label("Model B")).to_have_value("good")


def test_search_finds_words_ids_and_types_however_they_are_typed(visit):
    page = visit("#texts")
    counts = {
        "pa66": 1,
        "ＰＡ６６": 1,
        "猪肉 ": 1,
        "t29": 1,
        "supply CUT": 30,
        "供给减少": 30,
        ".*": 0,
    }
    for search, count in counts.items():
        page.get_by_label("Search").fill(search)
        expect(page.locator("#count")).to_contain_text(f"{count} of 30")
    page = visit("#texts?show=both&q=猪肉")
    page.get_by_role("link", name="Show 1 more that the filters hide").click()
    expect(page.locator("article h2")).to_have_text(["Text t1"])


def test_the_keyboard_reaches_the_menu_the_choices_and_the_sorting(visit):
    page = visit()

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("header button")
    page.keyboard.press("Enter")
    tab_to("#menu a")
    page.keyboard.press("Escape")
    tab_to("input[name=corpus]")
    page.keyboard.press("ArrowRight")
    expect(page.locator("input[value=scite]")).to_be_focused()
    tab_to(".score .sort")
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(names(page.locator(".ranking:visible"))).to_have_text(["DualCor", "CasECE"])


def test_on_a_phone_the_names_stay_in_view_and_nothing_else_scrolls_sideways(visit):
    for address in ("#texts", "#about", "#corpora", "#leaderboard", "#table1-compact-main"):
        page = visit(address, PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0], address
    block = page.locator("#table1-compact-main")
    assert block.locator(".scroll").evaluate("box => (box.scrollLeft = 9999, box.scrollLeft)") > 200
    expect(names(block).first).to_be_in_viewport(ratio=0.95)
    expect(block.locator("thead th").last).to_be_in_viewport(ratio=0.95)


def test_on_a_phone_an_encoder_is_labelled_as_it_has_no_column(visit):
    cell = visit("", PHONE).locator(".ranking:visible td.encoder").first
    assert "Encoder" in cell.evaluate("cell => getComputedStyle(cell, '::before').content")


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_committed_page_fits_the_screen_in_light_and_dark(visit, size):
    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    for scheme in ("light", "dark"):
        page = visit("", size, TABLES / PAGE, scheme)
        assert (int(page.evaluate(brightness)) < 64) == (scheme == "dark")
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]
        expect(page.locator(".ranking:visible td.encoder").first).to_be_in_viewport(ratio=1)
        assert page.locator(".ranking:visible .scroll").evaluate(
            "e => e.scrollWidth == e.clientWidth"
        )
    page.get_by_role("link", name="Errors", exact=True).click()
    expect(page.get_by_text("holds no corpus text")).to_be_visible()
