"""Opens pages in Chromium, at a desk's width and a phone's, and prints what each shows as JSON.

Usage: open_pages.py PAGE.html...
Fails on a console message, a request, a broken picture, text that is off the screen, or labels
that overlap. Each page's screenshots are left beside it.
"""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

LABELS_OVERLAP = """() => {
    const boxes = [...document.querySelectorAll('svg .tick')].map(text => text.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.some((a, n) => boxes.slice(0, n).some(b => meet(a, b)));
}"""

OFF_SCREEN = """() => [...document.querySelectorAll('section *')].filter(part => {
    const [box, section] = [part, part.closest('section')].map(it => it.getBoundingClientRect());
    return box.width > 0 && (box.left < section.left || box.right > section.right);
}).map(part => part.outerHTML.slice(0, 80))"""


def look_at(browser, path):
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on(
        "request",
        lambda request: (
            request.url == path.as_uri() or complaints.append(request.url[:80])
        ),
    )
    page.goto(path.as_uri(), wait_until="load")
    for width in [390, 800, 1120]:
        page.set_viewport_size({"width": width, "height": 800})
        where = (path.name, width)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, where
        assert not (hidden := page.evaluate(OFF_SCREEN)), (where, hidden[:3])
        assert not page.evaluate(LABELS_OVERLAP), where
        page.screenshot(path=path.with_suffix(f".{width}.png"), full_page=True)
    assert page.evaluate(
        "[...document.images].every(image => image.naturalWidth > 0 && image.height > 20)"
    )
    assert not complaints, complaints
    return {
        "text": page.inner_text("body"),
        "sections": page.evaluate(
            "[...document.querySelectorAll('section[id]')].map(part => part.id)"
        ),
        "tags": page.evaluate(
            "[...new Set([...document.querySelectorAll('*')].map(tag => tag.localName))]"
        ),
        "warnings": page.locator("#warnings li").all_inner_texts(),
        "marks": page.locator("svg .winner text").all_text_contents(),
        "commands": page.locator(".command pre").all_inner_texts(),
        "height": page.evaluate("document.documentElement.scrollHeight"),
    }


program = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])),
    None,
)
assert program, "Chromium is not on PATH"
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=program)
    print(
        json.dumps(
            {name: look_at(browser, Path(name).resolve()) for name in sys.argv[1:]}
        )
    )
