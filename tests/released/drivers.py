"""Checks the names that the manual gives for the Python driver and the LiteX module.

Run it beside the generated folders `memory`, which has counters, and `stream`.
"""

import inspect
from runpy import run_path

from litex.build.generic_platform import GenericPlatform

REASONS = """
    NO_CORE OTHER_DESIGN BUSY TIMEOUT NO_FRAME BAD_RESPONSE ILLEGAL ABORTED
    RESOLUTION MAX_ITER CROP SPAN RADIUS JULIA BASE STRIDE NOT_FINITE ZERO_STEP
    PRECISION OUT_OF_RANGE ADDRESS TWO_VIEWS
"""


def takes(function, *arguments, **keywords):
    """Raises an error unless a method can be called like this."""
    inspect.signature(function).bind("self", *arguments, **keywords)


class NoCore:
    def read(self, offset):
        return 0

    def write(self, offset, value):
        pass


driver = run_path("memory/python/mandelpipe_driver.py")
Core, View, Reason = driver["Core"], driver["View"], driver["Reason"]
assert set(REASONS.split()) <= set(Reason.__members__)
try:
    Core(NoCore())
    raise AssertionError("it found a core")
except driver["DriverError"] as error:
    assert error.reason is Reason.NO_CORE

view = View()
assert (view.width, view.height, view.max_iter, view.radius) == (1024, 1024, 256, 2)
View(width=8, height=6, center=("0.1", 0), span=0.5, julia=(0, 1), max_iter=9)
View(corners=(-2, 1, 1, -1), crop=(0, 0, 2, 2), radius=3, inclusive=True)

takes(Core.render, view, timeout=2.0)
takes(Core.render, view, "memory", 0)
takes(Core.set_view, view, base=0, stride=64)
for step in [Core.start, Core.wait, Core.abort, Core.cycles, Core.counters]:
    takes(step)

for folder, names in [
    ("memory", "add_to registers irq attach_dram memory"),
    ("stream", "add_to registers irq source"),
]:
    module = run_path(f"{folder}/litex/mandelpipe_litex.py")["Core"]
    core = module(GenericPlatform("part", [], name="board"))
    assert all(hasattr(core, name) for name in names.split()), folder
    takes(module.add_to, "soc")
