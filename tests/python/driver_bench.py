"""Both drivers run the generated Verilog, in cocotb.

Usage: driver_bench.py, in a folder that was generated with --counters, with its python/ on PYTHONPATH.
The folder also holds driver.so, from tests/firmware/bench.c, and simulated.json, from `simulate` on
COUNTED with a memory of BEAT_CLOCKS and LATENCY. With a memory port, it leaves frames in .raw files.
"""

import ctypes
import itertools
import json
import sys
from collections import deque
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import cocotb
import mandelpipe_driver
import numpy as np
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiLiteBus, AxiLiteMaster
from mandelpipe_driver import Core, DriverError, Reason, Register, View

IS_STREAM = not hasattr(Register, "BASE")
BEAT_CLOCKS, LATENCY = 10, 20
COUNTED = View(width=37, height=9, max_iter=6)
STAGES = ["submit", "calculate", "writeback", "bus"]


class System:
    """The core's registers for a driver in a thread, and the memory of `simulate`."""

    def __init__(self, dut):
        self.dut = dut
        self.bytes, self.clock = bytearray(1 << 15), 0
        self.beat_clocks, self.is_stuck, self.response = 1, False, 0

    async def power_up(self):
        dut = self.dut
        dut.aresetn.value = 0
        Clock(dut.aclk, 10, unit="ns").start()
        await ClockCycles(dut.aclk, 2)
        master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.aclk)
        for side in [master.read_if, master.write_if]:
            side.log.setLevel("WARNING")
        self.read, self.write = resume(master.read_dword), resume(master.write_dword)
        self.idle_for = resume(self._idle_for)
        self.reset = resume(self._reset)
        # The Python driver's second is 5,000 clocks, however slow the simulator is.
        mandelpipe_driver.time = SimpleNamespace(
            monotonic=lambda: self.clock / 5000, sleep=lambda _: self.idle_for(50)
        )
        cocotb.start_soon(self._serve())
        await self._reset()

    async def _idle_for(self, clocks):
        await ClockCycles(self.dut.aclk, clocks)

    async def _reset(self):
        self.dut.aresetn.value = 0
        await self._idle_for(2)
        self.dut.aresetn.value = 1

    async def _serve(self):
        dut, prefix = self.dut, "m_axis_t" if IS_STREAM else "m_axi_w"
        valid, ready = (getattr(dut, prefix + name) for name in ["valid", "ready"])
        places, answers, free_at = deque(), deque(), 0
        for clock in itertools.count():
            self.clock = clock
            ready.value = clock >= free_at and not self.is_stuck
            if not IS_STREAM:
                dut.m_axi_awready.value, dut.m_axi_bid.value = 1, 0
                dut.m_axi_bvalid.value = bool(answers) and answers[0] <= clock
                dut.m_axi_bresp.value = self.response
            await RisingEdge(dut.aclk)
            is_taken = valid.value == 1 and ready.value == 1
            free_at = clock + self.beat_clocks if is_taken else free_at
            if not IS_STREAM:
                self._store(is_taken, places)
                if dut.m_axi_bvalid.value == 1 and dut.m_axi_bready.value == 1:
                    answers.popleft()
                if is_taken and dut.m_axi_wlast.value == 1:
                    answers.append(clock + LATENCY + 1)

    def _store(self, is_taken, places):
        dut, size = self.dut, len(self.dut.m_axi_wstrb)
        if dut.m_axi_awvalid.value == 1:
            start, beats = int(dut.m_axi_awaddr.value), int(dut.m_axi_awlen.value) + 1
            places.extend(range(start, start + beats * size, size))
        if is_taken:
            place, data = places.popleft(), dut.m_axi_wdata.value
            for lane in range(size):
                if dut.m_axi_wstrb.value[lane] == 1:
                    self.bytes[place + lane] = int(data[8 * lane + 7 : 8 * lane])


class CoreInC:
    """The C driver, with the methods of the Python one. Its time limits count polls."""

    def __init__(self, system):
        self.c = c = ctypes.CDLL("../driver.so")
        word, pointer = ctypes.c_uint32, ctypes.c_void_p
        self.hooks = (
            ctypes.CFUNCTYPE(word, pointer, word)(lambda _, at: system.read(at)),
            ctypes.CFUNCTYPE(None, pointer, word, word)(lambda _, *a: system.write(*a)),
        )
        c.attach(*self.hooks)
        c.mandelpipe_error_text.restype = ctypes.c_char_p
        c.mandelpipe_acknowledge.restype = ctypes.c_bool
        c.mandelpipe_read_cycles.restype = ctypes.c_uint64
        self.device = ctypes.byref(word.in_dll(c, "device"))
        self.check(c.mandelpipe_probe(self.device))

    def check(self, error):
        if error:
            raise DriverError(Reason(self.c.mandelpipe_error_text(error).decode()))

    def set_view(self, view):
        self.check(self.c.set_view(view.width, view.height, view.max_iter))

    def start(self):
        self.check(self.c.mandelpipe_begin(self.device))

    def wait(self, timeout):
        self.check(self.c.mandelpipe_finish(self.device, int(1000 * timeout)))

    def abort(self, timeout):
        self.check(self.c.mandelpipe_abort(self.device, int(1000 * timeout)))

    def cycles(self):
        return self.c.mandelpipe_read_cycles(self.device)

    def counters(self):
        table = (ctypes.c_uint64 * 3 * 4)()
        self.check(self.c.mandelpipe_read_counters(self.device, table))
        return {
            name: SimpleNamespace(busy=busy, starved=starved, blocked=blocked)
            for name, (busy, starved, blocked) in zip(STAGES, table, strict=True)
        }


@contextmanager
def fails(reason):
    found = None
    try:
        yield
    except DriverError as error:
        found = error.reason
    assert found is reason


async def on_a_system(dut, scenario, *arguments):
    system = System(dut)
    await system.power_up()
    await bridge(scenario)(system, *arguments)


def count(system, driver):
    core, system.beat_clocks = driver(system), BEAT_CLOCKS
    core.set_view(COUNTED)
    core.start()
    # The next view must not change this frame's count of pixels.
    core.set_view(View(width=3, height=2))
    with fails(Reason.BUSY):
        core.counters()
    core.wait(60)
    simulated = json.loads(Path("../simulated.json").read_text())
    assert core.cycles() == simulated["cycles"]
    assert list(core.counters()) == STAGES
    for name, stage in core.counters().items():
        for key, clocks in simulated["stages"][name].items():
            assert getattr(stage, key) == clocks, (name, key, stage)


def fail(system, driver):
    core = driver(system)
    with fails(Reason.NO_FRAME):
        core.wait(0)
    core.abort(0)
    core.start()
    with fails(Reason.ILLEGAL):
        core.wait(60)

    core.set_view(View(width=40, height=40, max_iter=2))
    system.is_stuck = True
    core.start()
    # An abort waits only for what the core has offered.
    system.idle_for(500)
    with fails(Reason.BUSY):
        core.start()
    with fails(Reason.TIMEOUT):
        core.wait(0.05)
    with fails(Reason.TIMEOUT):
        core.abort(0.02)
    system.is_stuck = False
    core.abort(60)
    with fails(Reason.ABORTED):
        core.wait(0)
    with fails(Reason.ABORTED):
        core.counters()

    core.set_view(View(width=3, height=2, max_iter=2))
    if not IS_STREAM:
        system.response = 2
        core.start()
        with fails(Reason.BAD_RESPONSE):
            core.wait(60)
        system.response = 0
    core.start()
    core.wait(60)
    core.start()
    system.reset()
    with fails(Reason.NO_FRAME):
        core.wait(60)


def interrupt(system):
    core = CoreInC(system)
    core.set_view(View(width=3, height=2, max_iter=2))
    for is_used in [True, True, False]:
        core.c.mandelpipe_use_interrupt(core.device, is_used)
        core.start()
        core.wait(60)
        for is_raised in [is_used, False]:
            assert system.dut.irq.value == is_raised
            assert core.c.mandelpipe_acknowledge(core.device) == is_raised


def pynq_on(system):
    """Stands in for PYNQ, behind a cache that shows the frame only once it is told to."""

    class Buffer(np.ndarray):
        device_address = 0x1040
        is_dirty = True

        def flush(self):
            self.is_dirty = False

        def invalidate(self):
            assert not self.is_dirty
            frame = np.frombuffer(system.bytes, self.dtype, self.size, 0x1040)
            self[:] = frame.reshape(self.shape)

    return SimpleNamespace(
        allocate=lambda shape, dtype: np.zeros(shape, dtype).view(Buffer)
    )


def render(system):
    core = Core(system)
    memory = SimpleNamespace(read=lambda at, size: system.bytes[at : at + size])
    # It is aborted, or the next frame would find the core busy.
    with fails(Reason.TIMEOUT):
        core.render(View(width=64, height=64, max_iter=60000), memory, 0, 0.02)

    view = View(width=64, height=64, corners=(-4, -4, 4, 4), radius=4, max_iter=20)
    frames = {"memory": core.render(view, memory, 0xF40, timeout=60)}
    sys.modules["pynq"] = pynq_on(system)
    frames["pynq"] = core.render(View(width=37, height=5, max_iter=1), timeout=60)
    assert frames["pynq"].shape == (5, 37)
    for name, frame in frames.items():
        assert type(frame) is np.ndarray and frame.dtype == np.uint16
        frame.astype("<u4").tofile(f"../{name}.raw")


@cocotb.test
@cocotb.parametrize(scenario=[count, fail], driver=[Core, CoreInC])
async def either_driver(dut, scenario, driver):
    await on_a_system(dut, scenario, driver)


@cocotb.test
@cocotb.parametrize(scenario=[interrupt] if IS_STREAM else [interrupt, render])
async def one_driver(dut, scenario):
    await on_a_system(dut, scenario)


if __name__ == "__main__":
    runner = get_runner("icarus")
    sources = sorted(Path("rtl").glob("*.v"))
    runner.build(sources=sources, hdl_toplevel="mandelpipe", build_dir="cocotb")
    results = runner.test(hdl_toplevel="mandelpipe", test_module="driver_bench")
    assert get_results(results) == (5 if IS_STREAM else 6, 0)
