"""Slow work: its order, its signs, and cancelling it."""

import re

import numpy
from playwright.sync_api import expect
from viewing import settle

from .helpers import (
    canvas,
    notice,
    on_screen,
    opened,
    rendered,
    shows_the_commands_pixels,
    step,
    visit,
)

# Days of work for the whole picture, and seconds for one pixel: no orbit here escapes or repeats.
ENDLESS = "center=0.25,0&span=1e-100&format=q4.400"


def task(page, label):
    return page.locator("#tasks > div", has_text=label)


def passes():
    """Holds back the sharp strips, to see what comes before them and what becomes of them."""
    with opened("--max-iter=30") as (page, _):
        held = []
        page.route(re.compile("rows="), lambda route: held.append(route))
        with page.expect_request(re.compile("rows=")) as strip:
            visit(page, "center=-0.2,0.7&span=9")
        expect(page.locator("#picture")).to_have_attribute("data-pass", "coarse")
        assert canvas(page, "#coarse").width < 250
        # The old picture and the coarse one around it both lie where they should.
        off = numpy.abs(on_screen(page).astype(int) - rendered(page))
        assert 0 < off.mean() < 2, off.mean()

        with page.expect_event("requestfailed", lambda it: it.url == strip.value.url):
            page.keyboard.press("+")


def draft():
    with opened("--max-iter=8192", "--resolution=60x40") as (page, _):
        formats = []
        page.on(
            "request",
            lambda it: formats.extend(re.findall(r"format=([^&]+).*rows=", it.url)),
        )
        visit(page, "center=-0.74364389,0.13182590&span=1e-6&resolution=60x40")
        expect(page.locator("#device")).to_contain_text("in q4.84")
        settle(page)
        assert (formats[0], formats[-1]) == ("f64", "q4.84"), formats
        assert shows_the_commands_pixels(page)


def slow_view():
    with opened("--resolution=40x30") as (page, _):
        with step(page):
            visit(page, f"{ENDLESS}&max-iter=256&resolution=40x30")
        for is_typed in [True, False]:
            page.fill("#max-iter", "16777216")
            page.keyboard.press("Enter")
            expect(task(page, "Drawing")).to_be_visible()
            if is_typed:
                with step(page):
                    page.fill("#max-iter", "256")
                    page.keyboard.press("Enter")
            else:
                task(page, "Drawing").get_by_role("button", name="Cancel").click()
                notice(page, "Cancelled")
                expect(page.locator("#time")).to_be_hidden()
            expect(page.locator("#tasks > div")).to_have_count(0)

        # The first picture doesn't wait for the choice, and each later request has its sign too.
        for path, label in [
            ("scene", "Choosing"),
            ("forecast", "Modelling"),
            ("differences", "Comparing"),
        ]:
            page.route(re.compile(f"/{path}"), lambda route: None)
            visit(page, f"span=2.{len(path)}&resolution=40x30")
            expect(task(page, label)).to_be_visible()
            expect(page.locator("#picture")).not_to_have_attribute("data-pass", "moved")
            with page.expect_event(
                "requestfailed", lambda it, path=path: f"/{path}" in it.url
            ):
                task(page, label).get_by_role("button", name="Cancel").click()
            page.unroute_all()


def slow_save():
    with opened("--threads=1") as (page, _):
        visit(page, f"{ENDLESS}&max-iter=1000&resolution=200x8000")
        expect(page.locator("#command")).to_contain_text("200x8000")
        page.click("#save")
        visit(page, "span=2")
        settle(page)
        assert shows_the_commands_pixels(page)
        saving = task(page, "Saving the PNG")
        expect(saving).to_contain_text("%")
        with page.expect_event("requestfailed", lambda it: "picture.png" in it.url):
            saving.get_by_role("button", name="Cancel").click()
        expect(saving).to_have_count(0)
        expect(page.locator("#notice")).to_be_hidden()
        with page.expect_download():
            page.click("#save")
