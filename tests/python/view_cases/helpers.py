"""Opening the page, and reading what it shows."""

import base64
import io
import shlex
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import numpy
from PIL import Image
from playwright.sync_api import expect
from viewing import chromium, served, settle

BINARY = sys.argv[1]
# Beside the panel, this leaves a picture of 500x400.
DESK = {"viewport": {"width": 840, "height": 400}}
PHONE = {
    "viewport": {"width": 360, "height": 700},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}
expect.set_options(timeout=60_000)


@contextmanager
def opened(*flags, device=DESK, **environment):
    with served(BINARY, *flags, **environment) as (server, address), chromium() as it:
        clipboard = ["clipboard-read", "clipboard-write"]
        page, complaints = it.new_page(**device, permissions=clipboard), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on(
            "console",
            lambda message: (
                message.text.startswith("Failed to load resource")
                or complaints.append(message.text)
            ),
        )
        page.on(
            "request",
            lambda request: (
                request.url.startswith(address) or complaints.append(request.url)
            ),
        )
        page.goto(address)
        settle(page)
        yield page, server
        assert not complaints, complaints


def view(page):
    return dict(parse_qsl(urlsplit(page.url).fragment))


@contextmanager
def step(page):
    """Waits until what is done in it has changed the address, and been drawn."""
    before = page.url
    yield
    expect(page).not_to_have_url(before)
    settle(page)


def visit(page, fragment):
    page.goto(f"{page.url.split('#')[0]}#{fragment}")


def point_at(page, x, y):
    """The point of the plane under a place in the window, by the address."""
    box, now = page.locator("#picture").bounding_box(), view(page)
    across, down = x - box["x"] - box["width"] / 2, y - box["y"] - box["height"] / 2
    pixel = float(now["span"]) / box["width"]
    return (
        complex(*map(float, now["center"].split(","))) + complex(across, -down) * pixel
    )


def assert_near(page, point, expected, pixels=1.5):
    width = page.locator("#picture").bounding_box()["width"]
    off = abs(point - expected) / float(view(page)["span"]) * width
    assert off < pixels, (point, expected, off)


def picture(source):
    return numpy.asarray(Image.open(source).convert("RGB"))


def canvas(page, name):
    address = page.locator(name).evaluate("canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))


def on_screen(page):
    """What the browser shows of the picture, without the things that float over it."""
    floating = page.locator("#stage > :not(#picture)")
    floating.evaluate_all("all => all.forEach(it => it.style.visibility = 'hidden')")
    shot = page.locator("#picture").screenshot()
    floating.evaluate_all("all => all.forEach(it => it.style.visibility = '')")
    return picture(io.BytesIO(shot))


def run(*words):
    return subprocess.run([BINARY, *words], check=True, stdout=subprocess.PIPE).stdout


def scene_flags(page):
    """The flags of the page's command but for its output, each joined to its value by `=`."""
    words = shlex.split(page.text_content("#command"))
    flags = []
    for word in words[2 : words.index("-o")]:
        if word.startswith("--"):
            flags.append(word)
        else:
            flags[-1] += f"={word}"
    return flags


def rendered(page):
    run("render", *scene_flags(page), "-o", "expected.png")
    return picture("expected.png")


def notice(page, title, text=""):
    expect(page.locator("#notice")).to_be_visible()
    expect(page.locator("#notice-title")).to_have_text(title)
    expect(page.locator("#notice-text")).to_contain_text(text)


def remedy(page, label):
    page.get_by_role("button", name=label).click()
    expect(page.locator("#notice")).to_be_hidden()
    settle(page)


def julia_of(page):
    return complex(*map(float, view(page)["julia"].split(",")))


def shows_the_commands_pixels(page):
    shown = numpy.asarray(canvas(page, "#finished").convert("RGB"))
    return (shown == rendered(page)).all()
