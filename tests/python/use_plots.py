"""Uses a sweep's plots in Chromium, and compares the saved SVG files with the sweep's rows.

Usage: use_plots.py PAGE.html ROWS.json
"""

import json
import math
import shutil
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import sync_playwright

SVG = "{http://www.w3.org/2000/svg}"
page_file, rows_file = map(Path, sys.argv[1:])
rows = [row for row in json.loads(rows_file.read_text()) if row["cycles"]]


def saved(page, chart):
    with page.expect_download() as download:
        chart.get_by_role("button", name="Save as SVG").click()
    return download.value.suggested_filename, ElementTree.parse(download.value.path())


def dots(svg):
    return [it for it in svg.iter(f"{SVG}circle") if it.get("class") == "design"]


def check_axis(svg, attribute, values, warp):
    """The dots, and the grid's labelled lines, all lie on one scale."""
    pairs = [(v, float(it.get(attribute))) for v, it in zip(values, dots(svg))]
    parts, axis = list(svg.getroot()), attribute[1]
    ticks = [
        (float(text.text.replace(",", "")), float(line.get(f"{axis}1")))
        for line, text in pairwise(parts)
        if line.tag == f"{SVG}line" and line.get(f"{axis}1") == line.get(f"{axis}2")
    ]
    (low, start), (high, end) = min(pairs), max(pairs)
    assert (
        len(pairs) == len(rows) and len(ticks) >= 2 and (end > start) == (axis == "x")
    )
    for value, place in pairs + ticks:
        share = (warp(value) - warp(low)) / (warp(high) - warp(low))
        assert abs(start + share * (end - start) - place) < 0.3, (attribute, value)


names = ["chromium", "chromium-browser", "google-chrome"]
with sync_playwright() as playwright:
    program = next(filter(None, map(shutil.which, names)))
    page = playwright.chromium.launch(executable_path=program).new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(page_file.resolve().as_uri())
    assert page.locator(".chart").count() == 2
    page.get_by_role("button", name="Add a plot").click()
    chart = page.locator(".chart").nth(2)

    for x, y, is_log in [
        ("dsps", "frame_seconds", True),
        ("luts", "utilization", False),
    ]:
        chart.locator("[name=x]").select_option(x)
        chart.locator("[name=y]").select_option(y)
        for box in ["log-x", "log-y"]:
            chart.locator(f"[name={box}]").set_checked(is_log)
        name, svg = saved(page, chart)
        assert name == f"{y}-against-{x}.svg"
        for attribute, key in [("cx", x), ("cy", y)]:
            values = [row[key] for row in rows]
            check_axis(svg, attribute, values, math.log if is_log else float)
        hollow = [it.get("fill") == "#fff" for it in dots(svg)]
        assert hollow == [not row["within_guideline"] for row in rows] and any(hollow)

    chart.locator("[name=x]").select_option("target")
    texts = [text.text for text in saved(page, chart)[1].iter(f"{SVG}text")]
    assert all(row["target"] in texts for row in rows)

    columns = [key for key in rows[0] if any(row[key] is not None for row in rows)]
    for key in set(columns) - {"warning"}:
        chart.locator("[name=y]").select_option(key)
        plotted = sum(row[key] is not None for row in rows)
        assert chart.locator(".design").count() == plotted, key
    chart.get_by_role("button", name="Remove").click()
    assert page.locator(".chart").count() == 2
    assert not errors, errors
