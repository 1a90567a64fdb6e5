"""The panel's figures, and its room on a small screen."""

import json
import os
import subprocess
from pathlib import Path

import numpy
from playwright.sync_api import expect

from .helpers import (
    BINARY,
    PHONE,
    canvas,
    notice,
    on_screen,
    opened,
    picture,
    run,
    scene_flags,
    step,
)


def panel():
    Path("start.toml").write_text(
        'format = "q4.14"\nunits = 3\njulia = [-0.4, 0.6]\nradius = 3\ninclusive = true\n'
    )
    design = [
        "--config=start.toml",
        "--target=ulx3s-85f",
        "--clock-mhz=50",
        "--unroll=2",
    ]
    with opened(*design, "--palette=stripes") as (page, _):

        def agrees_with_simulate(*changes):
            flags = [*design, *scene_flags(page), *changes]
            model = json.loads(run("simulate", *flags, "--json", "-o", "ours.npy"))
            facts = page.inner_text("#facts")
            assert f"{model['cycles']:,} cycles at 50 MHz" in facts, (facts, model)
            number, unit = page.inner_text("#time").split()
            seconds = float(number) * {"ms": 1e-3, "µs": 1e-6}[unit]
            assert abs(seconds / model["frame_seconds"] - 1) < 0.005
            assert page.inner_text("#bottleneck") == model["bottleneck"]
            assert "ulx3s-85f" in facts and "at 1,000,000 baud" in facts, facts

        assert {"--julia=-0.4,0.6", "--radius=3", "--inclusive"} < {*scene_flags(page)}
        agrees_with_simulate()
        run("render", *scene_flags(page), "--format=f64", "-o", "f64.npy")
        differs = numpy.load("ours.npy") != numpy.load("f64.npy")
        assert page.inner_text("#count").startswith(f"{differs.sum():,} of the pixels")
        expect(page.locator("#marks")).to_be_hidden()
        page.check("#show-marks")
        expect(page.locator("#marks")).to_be_visible()
        assert ((numpy.asarray(canvas(page, "#marks"))[..., 3] > 0) == differs).all()
        page.uncheck("#show-marks")

        with page.expect_download() as download:
            page.click("#save")
        page.click("#copy")
        expect(page.locator("#copy")).to_have_text("Copied")
        command = page.evaluate("navigator.clipboard.readText()")
        path = f"{Path(BINARY).parent}:{os.environ['PATH']}"
        subprocess.run(command, shell=True, check=True, env=os.environ | {"PATH": path})
        saved = Path(download.value.path()).read_bytes()
        assert saved == Path("mandelpipe.png").read_bytes()
        assert (on_screen(page) == picture("mandelpipe.png")).all()

        for menu, choice in [
            ("skip", "all"),
            ("resolution", "320x240"),
            ("format", "q4.21"),
        ]:
            with step(page):
                page.select_option(f"#{menu}", choice)
        for field, number in [("units", "100"), ("max-iter", "5000")]:
            with step(page):
                page.fill(f"#{field}", number)
                page.keyboard.press("Enter")
        assert {"--resolution=320x240", "--format=q4.21", "--max-iter=5000"} < {
            *scene_flags(page)
        }
        agrees_with_simulate("--skip=all", "--units=100")
        expect(page.locator("#warnings")).to_contain_text("can't fit ulx3s-85f")


def default_design():
    flags = ["--target=ulx3s-85f", "--resolution=40x30"]
    with opened(*flags) as (page, _):
        model = json.loads(run("simulate", *flags, *scene_flags(page), "--json"))
        facts = page.inner_text("#facts")
        assert f"{model['cycles']:,} cycles" in facts, (facts, model)
        units, unroll = (
            int(page.input_value(field)) for field in ["#units", "#unroll"]
        )
        assert f"{units} x {unroll} ring" in facts and units * unroll < 16, facts


def small_screens():
    for width, height in [(568, 320), (320, 568)]:
        device = {
            **PHONE,
            "viewport": {"width": width, "height": height},
            "device_scale_factor": 1,
        }
        with opened(
            "--target=ulx3s-85f",
            "--format=q4.8",
            "--units=1",
            "--max-iter=9",
            "--span=0.01",
            device=device,
        ) as (page, _):
            controls = page.locator("#panel :is(input, select, button)")
            places = (
                "all => all.map(it => it.getBoundingClientRect().top + panel.scrollTop)"
            )
            before = controls.evaluate_all(places)
            with step(page):
                page.fill("#units", "256")
                page.keyboard.press("Enter")
            expect(page.locator("#warnings")).to_contain_text("can't fit")
            assert controls.evaluate_all(places) == before

            notice(page, "Too fine for q4.8")
            page.get_by_role("button", name="Close the notice").tap()
            with step(page):
                page.tap("#zoom-in")
            expect(page.locator("#notice")).to_be_hidden()

            with step(page):
                page.select_option("#format", "q4.124")
            assert page.locator("#panel").evaluate(
                "it => it.scrollWidth <= it.clientWidth"
            )
            for menu in page.locator("#panel select").all():
                given = menu.bounding_box()["width"]
                needed = menu.evaluate(
                    "it => (it.style.width = 'max-content', it.offsetWidth)"
                )
                assert given > needed - 1, (menu, given, needed)

            page.tap("#toggle-panel")
            expect(page.locator("#command")).to_contain_text(
                f"--resolution {width}x{height}"
            )
            page.tap("#toggle-panel")
            expect(page.locator("#save")).to_be_visible()
