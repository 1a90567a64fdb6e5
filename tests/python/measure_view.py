"""Measures `view` in Chromium at 1920x1080: the time to a first picture, and the memory.

Usage: measure_view.py BINARY [GESTURES]
It needs Linux, for the memory. docs/measurements.md has the result.

Each gesture is timed from its last input event to the coarse picture of the new view. The picture is "drawn" when it
is in the canvas, and "painted" when the page has rendered that frame. The aim is 50 ms on two cores.

A user's wait lies between the time from "sent" and the time from "received". The first is too long, because Chromium
holds a scripted wheel event for about 27 ms even on an empty page. The second is too short, because a real event may
also wait for the page's next frame.
"""

import os
import random
import re
import statistics
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path

from playwright.sync_api import TimeoutError as StillWorking
from viewing import chromium, served, settle

PANEL_WIDTH = 340
PLACES = ["Seahorse valley", "Elephant valley", "Julia spirals", "A small copy"]
GESTURES_AT_A_PLACE = 50
# The milliseconds for which the script waits for a view's work to end.
LONGEST_REST = 2000

# Times the last input event to the coarse picture of its view, and to the end of the frame that paints that.
# DevTools holds a scripted wheel turn until a frame is drawn, so each is also timed from the page's getting it.
STOPWATCH = """() => {
    const picture = document.getElementById('picture');
    let starts, isWaiting, stop;
    for (const kind of ['wheel', 'keydown', 'pointermove']) {
        addEventListener(kind, event => {
            if (kind === 'pointermove' && !event.buttons) return;
            [starts, isWaiting] = [[event.timeStamp, performance.now()], true];
            window.lap = new Promise(resolve => stop = resolve);
        }, true);
    }
    new MutationObserver(() => {
        if (!isWaiting || picture.dataset.pass === 'moved') return;
        isWaiting = false;
        const [froms, drawn, resolve, channel] = [starts, performance.now(), stop, new MessageChannel()];
        channel.port1.onmessage = () => {
            channel.port1.close();
            const painted = performance.now();
            resolve([picture.dataset.pass, ...froms.flatMap(from => [drawn - from, painted - from])]);
        };
        requestAnimationFrame(() => channel.port2.postMessage(0));
    }).observe(picture, { attributeFilter: ['data-pass'] });
}"""


def megabytes(pids):
    """Their proportional set size, in which shared pages count once."""
    texts = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids]
    return sum(int(re.search(r"Pss:\s+(\d+)", text)[1]) for text in texts) / 1000


def gesture(page, chance):
    kind = chance.choice(["wheel", "drag", "key"])
    x, y = chance.randrange(600, 1300), chance.randrange(300, 800)
    if kind == "key":
        page.keyboard.press(
            chance.choice(["+", "-", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"])
        )
        return
    page.mouse.move(x, y)
    if kind == "wheel":
        page.mouse.wheel(0, chance.choice([-120, 120]))
    else:
        page.mouse.down()
        dx, dy = (chance.choice([-1, 1]) * chance.randrange(20, 120) for _ in "xy")
        page.mouse.move(x + dx, y + dy, steps=4)
        page.mouse.up()


def rest(page):
    with suppress(StillWorking):
        page.wait_for_selector("#differences[aria-busy=false]", timeout=LONGEST_REST)


def main(binary, count):
    chance, laps = random.Random(1), []
    print(f"load {os.getloadavg()[0]:.2f} on {os.cpu_count()} cores")
    with served(binary) as (server, address), chromium() as browser:
        page = browser.new_page(viewport={"width": 1920 + PANEL_WIDTH, "height": 1080})
        page.goto(address)
        settle(page)
        assert "--resolution=1920x1080" in page.text_content("#command")
        page.evaluate(STOPWATCH)
        tools = browser.new_browser_cdp_session()
        print(f"Chromium {browser.version}\ngestures  server MB  Chromium MB")
        for done in range(count):
            if done % GESTURES_AT_A_PLACE == 0:
                place = done // GESTURES_AT_A_PLACE % len(PLACES)
                page.select_option("#places", PLACES[place])
                rest(page)
            page.evaluate("window.lap = undefined")
            gesture(page, chance)
            while not (lap := page.evaluate("window.lap")):
                pass
            assert lap[0] != "failed", page.inner_text("#notice")
            laps.append(lap[1:])
            # The next gesture interrupts the sharp picture or the panel's figures, or after a longer wait may find all at rest.
            if done % 5 == 4:
                rest(page)
            else:
                page.wait_for_timeout(chance.randrange(500))
            if (done + 1) % 100 == 0:
                processes = tools.send("SystemInfo.getProcessInfo")["processInfo"]
                ours, theirs = [server.pid], [process["id"] for process in processes]
                row = f"{done + 1:8} {megabytes(ours):10.0f} {megabytes(theirs):12.0f}"
                print(row, flush=True)
    spans = product(["sent", "received"], ["drawn", "painted"])
    for (start, end), times in zip(spans, zip(*laps)):
        cuts = statistics.quantiles(times, n=100)
        within = sum(time <= 50 for time in times) / len(times)
        print(
            f"{start} to {end}: median {cuts[49]:.0f} ms, 95% {cuts[94]:.0f} ms, "
            f"worst {max(times):.0f} ms; {within:.1%} within 50 ms"
        )


main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
