"""What the page shows when no setting is touched."""

import re
import time
from decimal import Decimal

from PIL import Image
from playwright.sync_api import expect
from viewing import SETTLED, settle

from .helpers import (
    canvas,
    notice,
    opened,
    picture,
    remedy,
    run,
    scene_flags,
    shows_the_commands_pixels,
    step,
    view,
    visit,
)

# The middle of a spiral on the set's edge. Near it, dwells grow steadily with the zoom.
SPIRAL = ["-0.7756837680090537974694835", "0.1364673682946901247332744"]


def double_clicks():
    """Each click is on the pixel of one point of the set's edge. The pictures are left in the folder."""
    square = {"viewport": {"width": 700, "height": 360}}
    with opened("--resolution=64x64", device=square) as (page, _):
        tools, box = (
            page.context.new_cdp_session(page),
            page.locator("#picture").bounding_box(),
        )
        for count in range(1, 41):
            before, now = page.url, view(page)
            pixels = Decimal(box["width"]) / Decimal(now["span"])
            across, up = (
                float((Decimal(aim) - Decimal(middle)) * pixels)
                for aim, middle in zip(SPIRAL, now["center"].split(","))
            )
            middle = box["width"] * 32.5 / 64
            at = {"x": box["x"] + middle + across, "y": box["y"] + middle - up}
            # The clicks carry their time, so a slow machine can't part them.
            click = {**at, "button": "left", "timestamp": time.time()}
            for kind in 2 * ["mousePressed", "mouseReleased"]:
                tools.send("Input.dispatchMouseEvent", {"type": kind, **click})
            expect(page).not_to_have_url(before)
            page.wait_for_selector(SETTLED)
            shown = canvas(page, "#finished").convert("RGB")
            shown.save(f"{count:02}.png")
            shares = {colour: n / 64**2 for n, colour in shown.getcolors(64**2)}
            assert len(shares) > 30 and max(shares.values()) < 0.8, (count, page.url)
            expect(page.locator("#notice")).to_be_hidden()
        assert float(view(page)["span"]) < 1e-18
        assert shows_the_commands_pixels(page)


def chosen_values():
    flags = [f"--center={','.join(SPIRAL)}", "--span=1e-9", "--resolution=80x60"]
    with opened(*flags) as (page, _):
        assert (view(page)["format"], view(page)["max-iter"]) == ("auto", "auto")
        run("render", *flags, "--max-iter=auto", "-o", "auto.png")
        text = Image.open("auto.png").text["mandelpipe"]
        format, max_iter = (
            re.search(f'{key} = "(.*)"', text)[1] for key in ["format", "max-iter"]
        )
        assert int(max_iter) > 256
        assert {f"--format={format}", f"--max-iter={max_iter}"} < {*scene_flags(page)}
        expect(page.locator("#device")).to_contain_text(
            f"in {format}, max_iter {int(max_iter):,}"
        )
        expect(page.locator("#max-iter")).to_have_value(max_iter)
        with page.expect_download() as download:
            page.click("#save")
        assert Image.open(download.value.path()).text["mandelpipe"] == text
        assert (picture(download.value.path()) == picture("auto.png")).all()

        for is_auto, expected in [(False, max_iter), (True, "auto")]:
            with step(page):
                page.set_checked("#auto-max-iter", is_auto)
            assert view(page)["max-iter"] == expected

        with step(page):
            page.fill("#max-iter", "256")
            page.keyboard.press("Enter")
        notice(page, "The picture is black", "max_iter of 256")
        remedy(page, "Use auto")
        expect(page.locator("#max-iter")).to_have_value(max_iter)

        visit(page, "center=-0.1,0.75&span=0.03&resolution=80x60")
        notice(page, "This view is inside the set")
        page.get_by_role("alert").get_by_role("button", name="Zoom out").click()
        with step(page):
            page.keyboard.press("-")
            page.keyboard.press("-")
        expect(page.locator("#notice")).to_be_hidden()


def whole_set():
    with opened(device={"viewport": {"width": 320, "height": 568}}) as (page, _):

        def shows_all(across, up):
            """The set reaches so far from the picture's centre."""
            box = page.locator("#picture").bounding_box()
            width = float(view(page)["span"])
            assert (
                1
                < min(width / across, width * box["height"] / box["width"] / up) / 2
                < 1.3
            ), view(page)

        shows_all(1.25, 1.123)
        with step(page):
            page.set_viewport_size({"width": 900, "height": 320})
        shows_all(1.25, 1.123)
        with step(page):
            page.select_option("#resolution", "1280x720")
        shows_all(1.25, 1.123)

        page.set_viewport_size({"width": 320, "height": 568})
        visit(page, "julia=-1.76,0")
        expect(page).to_have_url(re.compile("center=0,0&"))
        settle(page)
        shows_all(0.5 + (0.25 + 1.76) ** 0.5, 0.4)
