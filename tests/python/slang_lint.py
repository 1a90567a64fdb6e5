"""Compiles Verilog files with slang, and fails on any error or default warning."""

import sys

from pyslang.driver import Driver

driver = Driver()
driver.addStandardArgs()
command = " ".join(["slang", "-Werror", *sys.argv[1:]])
steps = [
    lambda: driver.parseCommandLine(command),
    driver.processOptions,
    driver.parseAllSources,
    driver.runFullCompilation,
]
sys.exit(0 if all(step() for step in steps) else 1)
