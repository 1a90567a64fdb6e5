"""What goes wrong with a view, a back end or the server."""

import re
import signal
import sys
from urllib.parse import urlsplit

from playwright.sync_api import expect
from viewing import served, settle

from .helpers import (
    BINARY,
    canvas,
    notice,
    opened,
    remedy,
    shows_the_commands_pixels,
    step,
    view,
    visit,
)


def faults():
    flags = ["--schedule=line", "--unroll=40"]
    with opened(*flags, CUDA_VISIBLE_DEVICES="") as (page, _):
        assert view(page)["max-iter"] == "40"
        with step(page):
            page.keyboard.press("]")
        expect(page.locator("#forecast-fault")).to_contain_text("at most 40 iterations")
        expect(page.locator("#time")).to_be_hidden()
        expect(page.locator("#notice")).to_be_hidden()

        visit(page, "center=-0.75,0.1&span=1e-6&format=f32")
        notice(page, "Too fine for f32", "neighbouring pixels coincide")
        remedy(page, "Use auto")
        assert view(page)["format"] == "auto"

        for backend, title, text in [
            ("gpu", "No GPU to draw with", "can't use a GPU"),
            ("board", "No board to draw with", "--serial"),
        ]:
            page.check(f"[value={backend}]")
            notice(page, title, text)
            remedy(page, "Use the CPU")

        for fragment, text in [
            ("palette=<img src=x>", "palette <img src=x>: expected one of: default"),
            ("center=1e99999,0", "--center 1e99999,0: expected two numbers"),
            ("resolution=9000x9000", "at most 8192 pixels a side"),
            ("serial=/dev/null", "unknown field `serial`"),
        ]:
            visit(page, fragment)
            notice(page, "This view can't be drawn", text)
        remedy(page, "Start again")


def no_view():
    with opened("--max-iter=30") as (page, _):

        def describes_a_view(does):
            for figure in ["#time", "#command span >> nth=0"]:
                expect(page.locator(figure)).to_be_visible(visible=does)
            assert (page.inner_text("#share") != "–") == does
            for button in ["#save", "#copy"]:
                expect(page.locator(button)).to_be_enabled(enabled=does)

        for fragment in ["span=30&format=q4.8", "center=here"]:
            visit(page, fragment)
            notice(page, "This view can't be drawn")
            describes_a_view(False)
            remedy(page, "Start again")
            describes_a_view(True)

        for field, bad, good in [
            ("max-iter", "-5", "30"),
            ("units", "2.5", "4"),
            ("unroll", "", "4"),
        ]:
            page.fill(f"#{field}", bad)
            page.keyboard.press("Tab")
            notice(page, "This number can't be used", "must be a whole number from")
            describes_a_view(False)
            page.fill(f"#{field}", good)
            page.keyboard.press("Enter")
            settle(page)
            describes_a_view(True)


def lost_server():
    with opened("--max-iter=30") as (page, server):

        def recovers():
            expect(page.locator("#notice")).to_be_hidden()
            settle(page)
            assert shows_the_commands_pixels(page)
            expect(page.locator("#twin-picture")).to_have_attribute(
                "data-julia", re.compile(",")
            )
            assert canvas(page, "#twin-picture").getpixel((0, 0))[3] == 255

        server.send_signal(signal.SIGSTOP)
        page.keyboard.press("+")
        notice(page, "The server doesn't answer")
        server.send_signal(signal.SIGCONT)
        recovers()

        def cut_short(route):
            reply = route.fetch()
            route.fulfill(response=reply, body=reply.body()[:-4])

        for path in ["/preview.*julia=", "/pixels", "/scene", "/forecast"]:
            page.route(re.compile(path), cut_short, times=1)
            with page.expect_response(re.compile(path)):
                page.keyboard.press("p")
            recovers()

        server.kill()
        server.wait()
        page.keyboard.press("+")
        page.mouse.move(300, 100)
        notice(page, "The server doesn't answer")
        expect(page).to_have_url(re.compile("span=1.3889&"))
        place = page.url
        with served(BINARY, "--units=7", port=urlsplit(place).port):
            expect(page.locator("#units")).to_have_value("7")
            recovers()
            assert page.url == place


def board(port):
    """The test pulls the cable when it reads a line from us, and plugs a board in at the next."""

    def wait_for_the_test():
        print(flush=True)
        sys.stdin.readline()

    with opened("--serial", port, "--resolution=48x32", "--max-iter=20") as (page, _):

        def shows_the_references_pixels():
            expect(page.locator("#device")).to_contain_text(f"the board at {port}")
            assert shows_the_commands_pixels(page)

        shows_the_references_pixels()
        assert (view(page)["backend"], view(page)["format"]) == ("board", "q4.8")
        assert "2 x 1 ring, q4.8" in page.inner_text("#facts")
        with step(page):
            page.check("[value=cpu]")
        with step(page):
            page.select_option("#format", "f64")
        with step(page):
            page.check("[value=board]")
        assert view(page)["format"] == "q4.8"

        wait_for_the_test()
        page.click("#zoom-in")
        notice(page, "The board is lost", port)
        wait_for_the_test()
        remedy(page, "Try again")
        shows_the_references_pixels()
