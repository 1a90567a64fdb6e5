"""Choosing a Julia set, and coming back from it."""

from playwright.sync_api import expect
from viewing import settle

from .helpers import assert_near, julia_of, opened, point_at, step, view, visit


def choosing():
    with opened("--max-iter=30") as (page, _):
        expect(page.locator("#twin")).to_contain_text("Click a point to hold it")
        # The cursor goes to the preview in one breath, so a slow machine can't make it rest on the way.
        chosen = point_at(page, 300, 120)
        page.mouse.move(300, 120)
        page.wait_for_timeout(400)
        page.locator("#picture").evaluate("""picture => {
            for (const n of [1, 2, 3]) {
                picture.dispatchEvent(new PointerEvent("pointermove", { clientX: 300 - 40 * n, clientY: 120 + 30 * n }));
            }
            picture.dispatchEvent(new PointerEvent("pointerleave"));
        }""")
        with step(page):
            page.click("#twin")
        assert_near(page, julia_of(page), chosen)

        visit(page, "center=-0.75,0&span=0.5")
        settle(page)
        with step(page):
            for key in 10 * ["ArrowUp"]:
                page.keyboard.press(key)
        corners = [point_at(page, 0, 400), point_at(page, 500, 0)]
        with step(page):
            page.keyboard.press("j")
        assert corners[0].imag < julia_of(page).imag < corners[1].imag, view(page)


def leaving():
    flags = ["--center=-0.7453,0.1127", "--span=0.01", "--max-iter=700"]
    with opened(*flags, "--resolution=50x40") as (page, _):

        def back():
            with step(page):
                page.keyboard.press("j")
            with step(page):
                page.go_back()

        def go_to():
            with step(page):
                page.select_option("#places", "Douady's rabbit")

        with step(page):
            page.keyboard.press("ArrowLeft")
        left = view(page)
        for is_entered, detour in [
            (True, page.reload),
            (True, back),
            (True, go_to),
            (False, go_to),
        ]:
            if is_entered:
                with step(page):
                    page.keyboard.press("j")
            detour()
            settle(page)
            with step(page):
                page.keyboard.press("j")
            assert view(page) == left, (detour, view(page))
