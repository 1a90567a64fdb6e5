"""Builds a generated core behind LiteDRAM, in Verilator, as the program `rig/run`.

Usage: litedram_rig.py MEMORY, in a generated folder. The core and the controller share a clock.
tests/litedram/run.cpp says what the program does.
"""

import subprocess
import sys
from pathlib import Path

from litedram import modules
from litedram.core.controller import LiteDRAMController
from litedram.core.crossbar import LiteDRAMCrossbar
from litedram.phy.model import SDRAMPHYModel
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.gen.fhdl.verilog import convert
from migen import ClockDomain, Signal

# The part, its speed grade, the DRAM's width, and the controller's clock and rate.
MEMORIES = {
    "sdram-100": (modules.MT48LC16M16, None, 16, 100e6, "1:1"),
    "ddr3-800": (modules.MT41K128M16, "800", 16, 100e6, "1:4"),
    "ddr4-2400": (modules.MT40A1G8, "2400", 64, 300e6, "1:4"),
}
BASE_ADDRESS = 0x4000_0000


class Rig(LiteXModule):
    def __init__(self, core, memory):
        part, grade, width, hertz, rate = MEMORIES[memory]
        # Rows that no frame reaches change no timing, and would take gigabytes.
        part = type("FewerRows", (part,), {"nrows": 2048})(hertz, rate, grade)
        self.cd_sys = ClockDomain()
        self.phy = SDRAMPHYModel(part, data_width=width, clk_freq=hertz)
        self.controller = LiteDRAMController(
            self.phy.settings, part.geom_settings, part.timing_settings, hertz
        )
        self.comb += self.controller.dfi.connect(self.phy.dfi)
        self.crossbar = LiteDRAMCrossbar(self.controller.interface)
        self.core = core
        core.attach_dram(self.crossbar, BASE_ADDRESS)

        self.pins = {self.cd_sys.clk, self.cd_sys.rst}
        lite, reader = core.registers, self.crossbar.get_port("read")
        self.comb += [lite.w.strb.eq(15), lite.b.ready.eq(1), lite.r.ready.eq(1)]
        self.comb += reader.rdata.ready.eq(1)
        self.expose("irq", outputs={"high": core.irq})
        for name, channel, payload in [
            ("aw", lite.aw, lite.aw.addr),
            ("w", lite.w, lite.w.data),
            ("ar", lite.ar, lite.ar.addr),
            ("fetch", reader.cmd, reader.cmd.addr),
        ]:
            inputs = {"valid": channel.valid, "payload": payload}
            self.expose(name, inputs, {"ready": channel.ready})
        for name, channel in [("r", lite.r), ("fetched", reader.rdata)]:
            self.expose(name, outputs={"valid": channel.valid, "data": channel.data})

    def expose(self, prefix, inputs=(), outputs=()):
        for name, signal in (dict(inputs) | dict(outputs)).items():
            bits = 32 if name == "payload" else len(signal)
            pin = Signal(bits, name_override=f"{prefix}_{name}")
            self.comb += signal.eq(pin) if name in inputs else pin.eq(signal)
            self.pins.add(pin)


def main():
    sys.path.insert(0, "litex")
    from mandelpipe_litex import Core

    platform = SimPlatform("SIM", [])
    rig = Rig(Core(platform), sys.argv[1])
    Path("rig").mkdir(exist_ok=True)
    verilog = convert(rig, rig.pins, "rig", platform, regular_comb=False)
    Path("rig/rig.v").write_text(verilog.main_source)
    program = Path(__file__).parents[1] / "litedram/run.cpp"
    sources = [source[0] for source in platform.sources]
    # LiteX's own Verilog is not lint-clean. The core's is, as other tests hold.
    flags = "--cc --exe --build -j 2 -Wno-fatal -Wno-lint -Wno-style --top-module rig"
    # Optimising a wide DRAM's model takes far longer than running it.
    flags += " -MAKEFLAGS OPT_FAST=-O0 --output-split-cfuncs 500"
    command = ["verilator", *flags.split(), "-Mdir", "rig", "-o", "run"]
    subprocess.run([*command, "rig/rig.v", *sources, program], check=True)


main()
