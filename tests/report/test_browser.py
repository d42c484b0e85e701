"""The page in headless Chromium and Firefox. Without a browser and its driver they are skipped, except in CI."""

import os
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

import pytest

from checkers.report import html
from checkers.results import Formula

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)], byId = (id) => document.getElementById(id);
const search = byId("search");
"""
PATIENCE = 60  # seconds


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    names, driver = PROGRAMS[request.param]
    program, driver_path = next(filter(None, map(shutil.which, names)), None), shutil.which(driver)
    if not (program and driver_path and find_spec("selenium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs selenium, and {names[0]} and {driver} on PATH")
    from selenium import webdriver

    if request.param == "chromium":
        start, options, service = webdriver.Chrome, webdriver.ChromeOptions(), webdriver.ChromeService(driver_path)
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        options.arguments.extend([*OFFLINE, "--disable-dev-shm-usage", *["--no-sandbox"] * is_root])
    else:
        start, options, service = webdriver.Firefox, webdriver.FirefoxOptions(), webdriver.FirefoxService(driver_path)
    options.binary_location = program
    options.add_argument("--headless")
    with start(options=options, service=service) as started:
        started.set_window_size(1200, 800)
        yield started


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, result, address="", width=None):
        """A narrow page is shown in a frame, since a window has a least width."""
        folder = Path(mkdtemp(dir=self.folder))
        path = folder / "report.html"
        path.write_text(html.render(result), encoding="utf-8")
        if width:
            path = folder / "phone.html"
            path.write_text(f'<iframe src="report.html" width="{width}" height="600"></iframe>')
        self.load(lambda: self.browser.get(path.as_uri() + address), path.as_uri())
        if width:
            self.browser.switch_to.frame(0)
        self.run("window.errors = []; addEventListener('error', (event) => errors.push(event.message))")
        self.until("document.fonts.status == 'loaded'")

    def load(self, navigate, address):
        """Firefox's driver may return while the old document is still there, if that one has just used the history."""
        self.run("window.isLeft = true; addEventListener('pageshow', () => (window.isLeft = false))")
        navigate()
        self.until(f"!window.isLeft && document.readyState == 'complete' && location.href.startsWith({address!r})")

    def run(self, script, *arguments):
        return self.browser.execute_script(HELPERS + script, *arguments)

    def value(self, expression):
        return self.run(f"return {expression}")

    def until(self, expression):
        from selenium.common.exceptions import JavascriptException
        from selenium.webdriver.support.wait import WebDriverWait

        # A script fails if its document is unloaded under it.
        waiting = WebDriverWait(self.browser, PATIENCE, 0.02, ignored_exceptions=[JavascriptException])
        waiting.until(lambda _: self.value(expression), expression)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def click(self, selector):
        self.run("arguments[0].scrollIntoView({block: 'center'})", element := self.find(selector))
        element.click()

    def choose(self, kind):
        self.find(f"#filter [value='{kind}']").click()

    def search(self, text):
        self.run("search.value = arguments[0]; search.dispatchEvent(new Event('input'))", text)
        return self.shown

    @property
    def shown(self):
        return self.value("all('#steps .entry').filter((e) => e.offsetHeight).map((e) => e.id.replace('step-', ''))")

    def top(self, selector):
        return self.run("return arguments[0].getBoundingClientRect().top", self.find(selector))


@pytest.fixture
def page(browser, tmp_path):
    """Every test also checks that the page raised no error and fetched nothing."""
    yield (opened := Page(browser, tmp_path))
    assert opened.value("window.errors ?? []") == []
    assert opened.value("performance.getEntriesByType('resource').filter((r) => !r.name.startsWith('data:'))") == []


def test_filter_and_links_to_hidden_steps(page, failing):
    page.open(failing)
    assert len(page.shown) == 19
    page.choose("refuted")
    assert page.shown == ["tangent"]
    assert "Partial printout: only 1 of 19" in page.value("all('header .filtered:not([hidden])')[0].textContent")
    page.choose("blocked")
    assert page.shown == ["theorem1"]
    page.click("#verdict a[href='#step-markov']")
    assert len(page.shown) == 19 and page.value("all('.filtered:not([hidden])')") == []


def test_search_reads_a_query_as_a_person_means_it(page, passing):
    fact = replace(passing.steps[0], title="The Paley-Zygmund and Hölder inequalities", source="Hoeffding's book")
    decoy = replace(passing.steps[1], title="A stable rule 1, for Theorem 12", file="theorem.py", line=1)
    page.open(replace(passing, steps=(fact, decoy, *passing.steps[2:])))
    assert page.top("#search") < 50
    page.find("body").send_keys("/", "OMITS range")
    assert page.shown == ["tangent"]
    expected = {
        **dict.fromkeys(["Theorem 1", "thm 1", "gamma", "γ", "γ ≤ L"], ("theorem1",)),
        **dict.fromkeys(["Paley–Zygmund", "paley zyg", "Hoeffding’s", "holder"], ("markov",)),
        **dict.fromkeys(["(1)", "eq. (1)", "Equation 1"], ("tangent",)),
        "q_star": ("theorem1", "definition-q_star"),
        "Table 1": (),
    }
    assert {query: tuple(page.search(query)) for query in expected} == expected
    assert page.find("#count").text == "Nothing matches"


def test_back_and_forward_restore_the_search_and_the_place(page, passing):
    page.open(passing)
    page.search("(1)")
    page.click("#step-tangent summary")
    link = "#step-tangent a[href='#step-glue']"
    page.run(f"""document.querySelector("{link}").scrollIntoView({{block: 'center'}})""")
    place = page.top("#step-tangent")
    page.find(link).click()
    assert len(page.shown) == 19 and 0 < page.top("#step-glue") < 100
    page.browser.back()
    page.until("search.value == '(1)'")
    assert page.shown == ["tangent"] and page.top("#step-tangent") == pytest.approx(place, abs=2)
    page.browser.forward()
    page.until("search.value == ''")
    assert len(page.shown) == 19 and 0 < page.top("#step-glue") < 100


def test_back_keeps_the_place_when_the_address_names_another_step(page, passing):
    page.open(passing, "#step-glue")
    # In one script, since the driver's own click, or the page as it settles, may scroll in between.
    page.run("scrollTo(0, 40); arguments[0].click()", page.find("#verdict a[href='#step-theorem1']"))
    page.until("location.hash == '#step-theorem1' && scrollY > 40")
    page.browser.back()
    page.until("location.hash == '#step-glue' && scrollY == 40")


def test_the_filter_and_the_theme_outlast_leaving_the_page(page, passing):
    page.open(passing)
    background = "getComputedStyle(document.body).backgroundColor"
    before = page.value(background)
    page.click("#theme")
    page.choose("tested")
    address = page.browser.current_url
    assert address.endswith("#show=tested")
    page.load(lambda: page.browser.get("about:blank"), "about:blank")
    for come_back in (page.browser.back, page.browser.refresh):
        page.load(come_back, address)
        page.until("byId('filter')?.value == 'tested'")
        assert page.shown == ["audit"] and page.value(background) != before


def test_a_click_in_the_graph_shows_what_a_result_rests_on(page, passing):
    page.open(passing)
    page.click(".node[data-step='step-lemma2'] rect")
    assert page.value("all('.node:not(.faded)').map((node) => node.dataset.step)") == ["step-lemma2", "step-markov"]
    assert "Markov's inequality" in page.find("#chosen").text and "audit" not in page.find("#chosen").text
    page.find("body").send_keys("\ue00c")  # Escape
    assert (page.value("all('.faded')"), page.find("#chosen").text) == ([], "")


def test_values_take_the_place_of_names_and_give_it_back(page, passing):
    page.open(passing)
    claim = "all('#step-tangent .claim')[0].innerHTML"
    named = page.value(claim)
    page.click("#values")
    assert "share" not in page.value(claim) and "<mfrac><mn>1</mn><mn>4</mn></mfrac>" in page.value(claim)
    page.click("#values")
    assert page.value(claim) == named


def test_a_title_that_holds_a_script_stays_text(page, hostile):
    page.open(hostile)
    assert page.find("h1").text.startswith("<script>document.title = 'run'</script> <img src=x>")
    assert page.browser.title.startswith("<script>")


def test_on_a_phone_formulas_wrap_or_say_that_they_scroll_and_the_bar_covers_nothing(page, failing):
    wide = replace(failing.steps[3], statement=Formula("x", rf"\sqrt{{{'x+' * 40}x}}"))
    page.open(replace(failing, steps=(*failing.steps[:3], wide, *failing.steps[4:])), width=360)
    page.click("#expand")
    too_wide = "all('html, .formula').filter((part) => part.scrollWidth > part.clientWidth + 1)"
    [hint] = page.value(f"{too_wide}.map((part) => getComputedStyle(part, '::before').content)")
    assert "scrolls sideways" in hint
    page.click("#verdict a[href='#step-markov']")
    bar = page.value("byId('tools').offsetHeight")
    assert bar <= page.top("#step-markov") < bar + 30
    page.run("byId('step-lemma2').querySelector('summary').scrollIntoView(); scrollBy(0, 60)")
    page.find("#step-lemma2 summary").send_keys("\ue008")  # Shift, which only gives it the focus
    assert page.top("#step-lemma2 summary") >= bar


def test_print_is_light_and_its_graph_is_legible(page, passing):
    if page.browser.name != "chrome":
        pytest.skip("only Chromium can be told to show a page as printed")
    steps = [
        replace(s, is_result=True, uses=(passing.steps[i - 1].id,) if i else ()) for i, s in enumerate(passing.steps)
    ]
    page.open(replace(passing, steps=tuple(steps)))
    page.run("document.documentElement.dataset.theme = 'dark'; document.body.style.width = '178mm'")
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        assert page.value("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
        assert not page.find("#tools").is_displayed() and not page.find("#drawing").is_displayed()
        points = "parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a * 0.75"
        assert min(page.value(f"all('.sheet text').map((text) => {points})")) >= 8
    finally:
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
