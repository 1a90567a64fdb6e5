"""Moving about with the mouse, the keys and fingers."""

import re
import time
from decimal import Decimal
from itertools import pairwise

import numpy
from playwright.sync_api import expect
from viewing import settle

from .helpers import (
    PHONE,
    assert_near,
    canvas,
    notice,
    on_screen,
    opened,
    picture,
    point_at,
    rendered,
    run,
    scene_flags,
    step,
    view,
    visit,
)


def gestures():
    with opened("--max-iter=256") as (page, _):
        first, grabbed = page.url, point_at(page, 300, 100)
        with step(page):
            page.mouse.move(300, 100)
            page.mouse.down()
            page.mouse.move(360, 180, steps=5)
            page.mouse.up()
        assert_near(page, point_at(page, 360, 180), grabbed)
        dragged, span = page.url, float(view(page)["span"])

        # Without a pause on the page's own clock, the wheel would go on with the drag's step.
        page.evaluate("new Promise(done => setTimeout(done, 400))")
        with step(page):
            page.mouse.wheel(0, -300)
        assert float(view(page)["span"]) == span / 2
        assert_near(page, point_at(page, 360, 180), grabbed, 2)
        assert (on_screen(page) == rendered(page)).all()

        # A whole drag is one step of the history.
        bookmark, seen = page.url, on_screen(page)
        for earlier in [dragged, first]:
            page.go_back()
            expect(page).to_have_url(earlier)
            settle(page)
            assert f"--center={view(page)['center']}" in scene_flags(page)
        page.goto("about:blank")
        page.goto(bookmark)
        settle(page)
        assert (on_screen(page) == seen).all()

        for key, x, y in [("ArrowRight", 290, 200), ("ArrowUp", 250, 160)]:
            ahead = point_at(page, x, y)
            with step(page):
                page.keyboard.press(key)
            assert_near(page, point_at(page, 250, 200), ahead)
        for key, name, text in [
            ("+", "span", "1.0417"),
            ("]", "max-iter", "512"),
            ("p", "palette", "gray"),
            ("0", "span", "3.125"),
        ]:
            with step(page):
                page.keyboard.press(key)
            assert view(page)[name] == text, view(page)

        # The preview is of the point under the cursor, which a click holds.
        page.mouse.click(300, 120)
        page.mouse.move(400, 50)
        with step(page):
            page.click("#twin")
        julia = view(page)["julia"]
        with step(page):
            page.keyboard.press("j")
        assert "julia" not in view(page)
        assert_near(
            page, complex(*map(float, julia.split(","))), point_at(page, 300, 120)
        )
        page.mouse.move(100, 30)
        expect(page.locator("#twin-picture")).not_to_have_attribute("data-julia", julia)
        page.mouse.move(300, 120)
        expect(page.locator("#twin-picture")).to_have_attribute("data-julia", julia)
        preview = (
            "--resolution=256x192 --span=3.2 --format=f64 --palette=gray --max-iter=300"
        )
        run("render", f"--julia={julia}", *preview.split(), "-o", "preview.png")
        shown = numpy.asarray(canvas(page, "#twin-picture").convert("RGB"))
        assert (shown == picture("preview.png")).all()

        # A centre keeps more digits than a double has.
        center = "-0.743643887037158704752191506114774"
        visit(page, f"center={center},0.13&span=1e-25&format=f64")
        notice(page, "Too fine for f64", "--format auto")
        with step(page):
            page.keyboard.press("ArrowLeft")
        moved = Decimal(view(page)["center"].split(",")[0]) - Decimal(center)
        assert abs(moved + Decimal("8e-27")) < Decimal("1e-30"), moved

        # Unless one is chosen, the format widens with the zoom.
        visit(page, "center=0,1&span=1e-40&format=auto&resolution=64x48")
        expect(page.locator("#device")).to_contain_text("in q4.168")
        with step(page):
            for _ in range(25):
                page.keyboard.press("-")
        expect(page.locator("#device")).to_contain_text("in q4.140")
        shown = numpy.asarray(canvas(page, "#finished").convert("RGB"))
        assert (shown == rendered(page)).all()
        assert len(numpy.unique(shown)) > 20


def touch():
    with opened(device=PHONE) as (page, _):
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("#panel").evaluate("it => it.scrollWidth <= it.clientWidth")
        assert "--resolution=720x812" in scene_flags(page)
        tools = page.context.new_cdp_session(page)

        def swipe(*stages, **timing):
            kinds = ["touchStart"] + ["touchMove"] * (len(stages) - 1) + ["touchEnd"]
            for kind, fingers in zip(kinds, [*stages, []]):
                points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(fingers)]
                event = {"type": kind, "touchPoints": points, **timing}
                tools.send("Input.dispatchTouchEvent", event)

        grabbed = point_at(page, 200, 100)
        with step(page):
            swipe([(200, 100)], [(180, 130)], [(150, 160)])
        assert_near(page, point_at(page, 150, 160), grabbed)

        held = [point_at(page, 140, 150), point_at(page, 200, 150)]
        with step(page):
            swipe(
                *([(140 - 2 * n, 150 + n), (200 + 2 * n, 150 + n)] for n in (0, 15, 30))
            )
        assert abs(float(view(page)["span"]) - 1) < 0.01, view(page)
        assert_near(page, point_at(page, 80, 180), held[0], 2)
        assert_near(page, point_at(page, 260, 180), held[1], 2)

        tapped = point_at(page, 220, 90)
        page.touchscreen.tap(220, 90)
        with step(page):
            page.tap("#twin")
        assert (
            abs(complex(*map(float, view(page)["julia"].split(","))) - tapped) < 0.005
        )

        # The taps carry their times, so a slow machine can't part them.
        span, tapped = float(view(page)["span"]), point_at(page, 100, 90)
        with step(page):
            now = time.time() + 1
            for timestamp in [now, now + 0.1]:
                swipe([(100, 90)], timestamp=timestamp)
        assert abs(span / float(view(page)["span"]) - 3) < 0.01
        assert_near(page, point_at(page, 100, 90), tapped, 3)


def focus():
    with opened("--max-iter=100") as (page, _):
        for field in ["#max-iter", "#palette", "#depth"]:
            page.focus(field)
            with step(page):
                page.mouse.move(250, 200)
                page.mouse.wheel(0, -300)
            ahead = point_at(page, 250, 160)
            with step(page):
                page.keyboard.press("ArrowUp")
            assert_near(page, point_at(page, 250, 200), ahead)
            with step(page):
                page.keyboard.press("0")
            kept = [view(page)[key] for key in ["span", "max-iter", "palette"]]
            assert kept == ["3.125", "100", "default"], field


def history():
    """The page's timers are stopped for each run of keys, so the pause that ends it never comes."""
    with opened("--max-iter=30") as (page, _):

        def zoom_twice():
            page.evaluate("""() => {
                const { setTimeout } = window;
                window.setTimeout = () => 0;
                for (const key of "++") dispatchEvent(new KeyboardEvent("keydown", { key }));
                window.setTimeout = setTimeout;
            }""")

        def shows(span):
            expect(page.locator("#command")).to_contain_text(f"--span {span} ")
            expect(page).to_have_url(re.compile(f"span={span}&"))

        spans = [3.125, 1.3889, 0.61729, 0.27435]
        for before, after in pairwise(spans[:3]):
            zoom_twice()
            page.evaluate("history.back()")
            page.wait_for_timeout(500)
            shows(before)
            page.go_forward()
            shows(after)
        zoom_twice()
        page.reload()
        for span in reversed(spans):
            shows(span)
            page.go_back()


def address():
    with opened("--max-iter=30") as (page, _):
        for written in ["-0.5, 0.6", "-0.5,+0.6", "-0.05e+1,0.6"]:
            visit(page, f"Centre={written}&span=0.5&max_iter=600")
            expect(page).to_have_url(re.compile("#center=.*max-iter=600"))
            settle(page)
            assert_near(page, point_at(page, 250, 200), -0.5 + 0.6j)
            assert "--max-iter=600" in scene_flags(page)

        visit(page, "span=1&colour=red")
        notice(page, "This view can't be drawn", "unknown field `colour`")
        with step(page):
            page.keyboard.press("+")
        assert "colour" not in page.url
        expect(page.locator("#notice")).to_be_hidden()
