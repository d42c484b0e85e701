"""The page in headless Chromium. Without one these tests are skipped, except in CI."""

import os
import shutil
from importlib.util import find_spec

import pytest

from checkers.report import html

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (path and find_spec("playwright")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs playwright, and chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's page. Every test then also checks that it logged no error and fetched nothing."""
    path, errors, requests = tmp_path / "report.html", [], []
    page = browser.new_page(color_scheme="light")
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))

    def open_page(result):
        path.write_text(html.render(result), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def shown(page):
    return page.locator("#steps .entry:visible").evaluate_all("entries => entries.map(entry => entry.id)")


def test_filter_search_and_links_to_hidden_steps(visit, failing):
    page = visit(failing)
    assert len(shown(page)) == 19
    page.select_option("#filter", "refuted")
    assert shown(page) == ["step-tangent"]
    page.select_option("#filter", "blocked")
    assert shown(page) == ["step-theorem1"]
    page.select_option("#filter", "")
    page.fill("#search", "OMITS range")
    assert shown(page) == ["step-tangent"]
    page.fill("#search", "q_star")
    assert shown(page) == ["step-theorem1", "definition-q_star"]
    page.fill("#search", "no such words")
    assert page.inner_text("#count") == "Nothing matches"
    page.click("#verdict a[href='#step-markov']")
    page.wait_for_selector("#step-markov")
    assert len(shown(page)) == 19


def test_a_click_in_the_graph_shows_what_a_result_rests_on(visit, passing):
    page = visit(passing)
    page.click(".node[data-step='step-lemma2']")
    lit = page.locator(".node:not(.faded)").evaluate_all("nodes => nodes.map(node => node.dataset.step)")
    assert lit == ["step-lemma2", "step-markov"]
    assert "Markov's inequality" in page.inner_text("#chosen")
    assert "audit" not in page.inner_text("#chosen")
    page.keyboard.press("Escape")
    assert (page.locator(".faded").count(), page.inner_text("#chosen")) == (0, "")


def test_values_take_the_place_of_names_and_give_it_back(visit, passing):
    page = visit(passing)
    claim = page.locator("#step-tangent .claim")
    named = claim.inner_html()
    page.click("#values")
    assert "share" not in claim.text_content()
    assert claim.locator("mfrac mn").all_text_contents() == ["1", "4"]
    page.click("#values")
    assert claim.inner_html() == named


def test_a_title_that_holds_a_script_stays_text(visit, hostile):
    page = visit(hostile)
    assert page.inner_text("h1").startswith("<script>document.title = 'run'</script> <img src=x>")
    assert page.title().startswith("<script>")


def test_a_phone_needs_no_sideways_scrolling(visit, failing):
    page = visit(failing)
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("#expand")
    too_wide = "parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1).length"
    assert page.locator("html, .formula").evaluate_all(too_wide) == 0


def test_the_theme_switches_and_print_is_light(visit, passing):
    page = visit(passing)
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.click("#theme")
    assert page.evaluate(background) != light
    page.emulate_media(media="print")
    assert page.evaluate(background) == light
    assert not page.is_visible("#tools")
