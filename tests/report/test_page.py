"""The report in a real browser."""

import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from studies import MARKUP, cell_study, study
from support import planted

import cormod
from cormod.report import payload


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report, which must raise no error and fetch nothing."""
    page, faults, file = browser.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))

    def open_report(result):
        file.write_text(result.to_html(), "utf-8")
        page.goto(file.as_uri())
        return page

    yield open_report
    assert not faults
    assert not any(word in page.inner_text("main") for word in ("undefined", "NaN", "[object"))
    page.close()


def test_the_verdict_comes_first_and_every_part_is_drawn(show):
    page = show(study())
    assert page.inner_text("main").startswith("Found 3 modules of 8 to 20 features")
    assert page.locator("#map-plot svg a").count() == 3
    assert page.locator("#trait-plot svg a").count() == len(study().traits)
    assert page.locator("#sample-plots svg").first.locator("circle > title").count() == 30
    assert page.locator("#module-page svg").count() == 4
    assert "15 of 15" in page.inner_text("#module-page")
    assert "Rosvall M, Bergstrom CT (2008)" in page.inner_text("#methods")


def test_search_and_links_open_modules(show):
    page = show(study())
    title = page.locator("#module-page h2")
    page.fill("#search", "sym33")
    expect(title).to_contain_text("M3:")
    expect(page.locator("tr.found")).to_contain_text("g00033")
    page.fill("#search", "flat")
    expect(page.locator("#module-list")).to_contain_text("flat is in no module: constant")
    page.click("#map-plot a[href='#M2']")
    expect(title).to_contain_text("M2:")
    page.click("#trait-plot a[href='#M1/1']")
    expect(title).to_contain_text("M1:")
    expect(page.locator("#module-page svg[aria-label$='against tissue']")).to_contain_text("liver")
    for menu in ("#sample-controls", "#map-controls", "#list-controls"):
        page.select_option(f"{menu} select", label="sex")


def test_no_modules(show):
    page = show(cormod.find_modules(planted(30, (), 100)[0]))
    assert page.inner_text("h1").startswith("No modules")
    assert page.locator("#sample-plots svg").count() > 0
    assert page.locator("#modules").count() == 0
    assert all(step in page.inner_text("#next") for step in ("--adjust", "cormod samples"))


def test_no_modules_with_traits_and_gene_sets(show):
    assert show(study(())).locator("#traits").count() == 0


def test_one_module(show):
    page = show(study((20,)))
    assert page.inner_text("h1").startswith("Found 1 module of 20 features")
    assert page.locator("#map-plot circle").bounding_box()["width"] > 50


def test_markup_stays_text(show):
    page = show(study(markup=True))
    assert all(text in page.inner_text("#module-page") for text in MARKUP)
    page.fill("#search", "<img")
    assert page.evaluate("window.ran") is None
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_nesting_and_second_modules(show):
    result = study()
    modules = result.modules.assign(submodule=np.arange(56) % 2 + 1, second_module=0)
    modules.loc[35, "second_module"] = 1
    summary = result.module_summary.assign(
        supermodule=[1, 1, 0], submodules=[2, 1, 0], p=0.004, fdr=0.01
    )
    page = show(replace(result, modules=modules, module_summary=summary))
    text = page.inner_text("#module-page")
    assert "supermodule 1, with M2" in text and "2 submodules" in text and "p 0.0040" in text
    assert "second module of 1 feature from elsewhere: Sym35" in text
    page.click("#module-list a[href='#M2']")
    expect(page.locator("#module-page")).to_contain_text("1 submodule:")


@pytest.mark.parametrize("options", [{}, {"damping": "none"}, {"grid": (0.2, 0.3)}])
def test_the_default_method_shows_its_steps(show, options):
    page = show(cormod.find_modules(planted(40, (20, 15), 150, 0.8)[0], **options))
    assert "(FDR) against chance" in page.inner_text("#module-page")
    assert ("were damped" in page.inner_text("#methods")) == ("damping" not in options)


def test_supermodules_come_first_and_link_to_their_modules(show):
    frame = planted(40, (40, 30), 100, 0.8)[0]
    page = show(cormod.find_modules(frame, samples=frame["g00000"].rename("dose")))
    assert page.inner_text("h1").startswith("Found 2 supermodules")
    assert page.locator("section h2").first.inner_text() == "Supermodules and traits"
    page.click("#super-trait-plot a[href='#S2/0']")
    expect(page.locator("#super-module-page h2")).to_contain_text("S2:")
    page.click("#super-module-page a[href='#M2']")
    expect(page.locator("#module-page")).to_contain_text("In supermodule 2")


def test_arms_and_survival_are_drawn(show):
    page = show(trial())

    def choose(trait):
        texts = page.locator("#module-page option").all_inner_texts()
        page.select_option("#module-page select", label=next(t for t in texts if trait in t))

    choose("arm:day")
    assert "placebo" in page.inner_text("#module-page .legend")
    assert (
        page.locator("#module-page svg[aria-label$='against day'] path[stroke-width]").count() == 2
    )
    choose("OS.time")
    assert "hazard ratio" in page.inner_text("#module-page")


def trial():
    frame, rng = planted(36, (20,), 15, 0.85)[0], np.random.default_rng(0)
    sheet = {"arm": np.repeat(["drug", "placebo"], 18), "day": np.tile([0, 2, 7], 12)}
    sheet |= {"OS.time": rng.exponential(90, 36), "OS": rng.random(36) < 0.7}
    return cormod.find_modules(frame, at=0.7, samples=pd.DataFrame(sheet, frame.index))


def test_a_large_result_is_cut_to_the_budget_and_says_so(show, monkeypatch):
    frame = planted(200, (10, 8), 5000, 0.9)[0]
    result = cormod.find_modules(frame, at=0.7)
    whole = len(result.to_html())
    monkeypatch.setattr(payload, "MAX_BYTES", 1)
    assert len(result.to_html()) < 0.9 * whole
    text = show(result).inner_text("main")
    assert "of the 5,018 features" in text and "of the 200 samples" in text


def test_a_link_brings_its_module_into_view_in_the_list(show):
    page = show(cormod.find_modules(planted(60, (6,) * 30, 0, 0.9)[0], at=0.7))
    page.click("#map-plot a[href='#M30']")
    expect(page.locator("#module-list a[href='#M30']")).to_be_in_viewport()


def test_the_address_names_the_module_that_is_shown(show):
    page = show(study())
    page.click("#map-plot a[href='#M2']")
    page.fill("#search", "sym33")
    assert page.evaluate("location.hash") == "#M3"
    page.fill("#search", "")
    page.select_option("#list-controls select", label="weight")
    assert page.evaluate("location.hash") == "#M1/0"
    expect(page.locator("#module-page h2")).to_contain_text("M1:")


def test_a_searched_gene_is_marked_and_has_neighbours_although_it_is_no_hub(show):
    result = study((40, 12))
    last = result.members(1).iloc[-1]
    page = show(result)
    page.fill("#search", last["symbol"])
    for plot in ("Network", "Profile"):
        expect(page.locator(f"svg[aria-label^='{plot}'] .found")).to_have_text(last["symbol"])
    assert page.locator("tr.found td").first.inner_text() == "40"
    assert "found" in page.locator("#module-page tr").last.get_attribute("class")
    edges = result.edges[(result.edges[["source", "target"]] == last["feature"]).any(axis=1)]
    best = edges.loc[edges["correlation"].abs().idxmax()]
    (other,) = {best["source"], best["target"]} - {last["feature"]}
    expected = f"neighbours: Sym{int(other[1:])} (r = {best['correlation']:.2f}, M1)"
    assert expected in page.inner_text(".sought")


def test_search_takes_lists_other_ids_and_names(show):
    result = study()
    page = show(
        replace(
            result,
            modules=result.modules.assign(entrez=np.arange(56) + 7000.0),
            module_summary=result.module_summary.assign(name=["", "Sym1 signalling", ""]),
            summary=result.summary | {"annotations": [*result.summary["annotations"], "entrez"]},
        )
    )
    page.fill("#search", "Sym1, sym33 7034;Nope")
    expect(page.locator("#module-list a b")).to_have_text(["M3", "M1"])
    expect(page.locator("tr.found")).to_have_count(2)
    expect(page.locator("#module-list")).to_contain_text("Not found: Nope.")
    page.fill("#search", "sym1 signal")
    expect(page.locator("#module-list a b")).to_have_text(["M2"])


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_text("utf-8")


def test_a_gene_list_is_copied_and_downloaded_hubs_first(show):
    page, members = show(study()), study().members(1)
    page.fill("#search", members["symbol"].iloc[-1])
    assert saved(page, page.get_by_text("Download ids")).split() == list(members["feature"])
    page.get_by_text("Copy names").click()
    page.fill("#search", "")
    page.press("#search", "ControlOrMeta+v")
    assert page.input_value("#search").split() == list(members["symbol"])


def test_every_plot_is_saved_as_svg_with_its_legend(show):
    page = show(study(markup=True))
    files = [ElementTree.fromstring(saved(page, b)) for b in page.locator(".plot > button").all()]
    assert len(files) == page.locator("svg").count()
    assert all(file.tag.endswith("}svg") and file.get("font-family") for file in files)
    assert not any(file.findall(f".//{{*}}{tag}") for file in files for tag in ("a", "script"))
    assert "50%" in files[0].itertext()


@pytest.mark.parametrize(("samples", "expected"), [(30, True), (60, False)])
def test_low_stability_is_flagged(show, samples, expected):
    result = cormod.find_modules(planted(samples, (20, 12), 15, 0.85)[0], at=0.7)
    page = show(replace(result, module_summary=result.module_summary.assign(stability=[0.29, 0.3])))
    expect(page.locator("#module-list a:has(.flag) b")).to_have_text(["M1"])
    text = page.inner_text("#module-page")
    assert "seldom returns" in text and ("that is expected" in text) == expected


def test_the_glossary_explains_the_terms(show):
    page = show(study())
    terms = set(page.locator("#glossary dt").all_inner_texts())
    assert terms >= {"Null tables", "eta", "Damped", "Eigengene", "FDR", "Supermodule"}
    assert page.locator("#next").count() == 0


def test_a_phone_gets_a_readable_heat_map_and_no_sideways_scroll(show):
    page = show(study(markup=True))
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator("#trait-plot svg")).to_have_attribute("style", re.compile("width"))
    assert page.locator("#trait-plot rect").first.bounding_box()["height"] > 18
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert all(text in page.inner_text("#trait-plot .legend") for text in ("r:", "-0.8", "eta:"))


def test_the_keyboard_reaches_a_module_in_a_few_keys(show):
    page = show(study())
    for key in ("Tab", "Enter", "Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#module-page h2")).to_contain_text("M2:")
    page.keyboard.press("Tab")
    expect(page.locator("#module-page :focus")).to_have_count(1)
    assert page.locator("svg a:not([tabindex='-1'])").count() == 0


def test_supermodules_are_offered_and_searched_when_there_are_no_modules(show):
    frame = planted(40, (40, 30), 100, 0.8)[0]
    broad = cormod.find_modules(frame).supermodules
    page = show(replace(cormod.find_modules(frame, at=0.99), supermodules=broad))
    page.click("#next a[href='#super-modules']")
    page.fill("#super-search", "g00045")
    expect(page.locator("#super-module-page svg .found")).to_have_count(2)


def test_cells_are_shown_by_type_and_on_their_embedding(show):
    page = show(cell_study())
    assert page.inner_text("#groups h2") == "Module scores by cell_type"
    assert page.locator("#group-plot svg a").count() == cell_study().summary["n_modules"]
    plot = page.locator('#module-page svg[aria-label="embedding2 against embedding1"]')
    assert plot.locator("circle").count() == 600
    page.locator("#group-plot svg a rect").last.click()
    assert "#M" in page.url
