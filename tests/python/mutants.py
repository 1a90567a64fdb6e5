"""Scores the suite on mutants from Yosys's `mutate`.

    python3 tests/python/mutants.py MANDELPIPE COUNT SEED [DESIGN FLAGS]

All the mutants go into one netlist, each behind a switch that the environment sets, so Verilator builds once.
A survivor is set aside if Yosys proves that it changes no output and no register's or memory's input. Each other
one is printed as the command that makes it, with the line of Verilog that it changes.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PREPARE = "read_verilog sound/*.v; prep -top mandelpipe"
# The smallest scene, so that the score is the suite's alone.
VERIFY = "verify --rtl . --simulator verilator --resolution 1x1 --max-iter 0 --suite --coverage=false --fail-fast --json"
SWITCH = (
    'reg [15:0] mutant; initial mutant = $c("std::atoi(std::getenv(\\"MUTANT\\"))");'
)


def yosys(script, check=True):
    Path("script.ys").write_text(script.replace("; ", "\n"))
    return (
        subprocess.run(
            ["yosys", "-q", "-s", "script.ys"], check=check, capture_output=not check
        ).returncode
        == 0
    )


def name_counter(module):
    """Gives the counter that the suite sets its name back. With a mutant on its output, Yosys names the wire after."""
    for name, register in re.findall(
        r"assign {[^}]*\b(cycles|entry_steps)\[[^}]*} = (_\d+_);", module
    ):
        if re.search(rf"reg \S+ {register};", module):
            renamed = re.sub(rf"\b{name}\b", f"{name}_mutated", module)
            return renamed.replace(register, name)
    return module


def plant(mutations):
    """Writes rtl/ with mutation N behind MUTANT=N, and the modules' ports as they were."""
    switched = [
        line.replace("mutate", f"mutate -ctrl mutant 16 {n}", 1)
        for n, line in enumerate(mutations, 1)
    ]
    yosys(
        f"{PREPARE}; {'; '.join(switched)}; opt_clean; write_verilog -noattr mutated.v"
    )
    text = Path("mutated.v").read_text()
    text = re.sub(
        r",\s+mutant\b|\bmutant,|,\s+\.mutant\(mutant\)|input \[15:0\] mutant;",
        "",
        text,
    )
    text = "endmodule".join(map(name_counter, text.split("endmodule")))
    Path("rtl").mkdir()
    Path("rtl/mandelpipe.v").write_text(text.replace("wire [15:0] mutant;", SWITCH))


def killer(program, number, jobs=1):
    """The case that fails, or None."""
    command = [program, *VERIFY.split(), f"--jobs={jobs}"]
    run = subprocess.run(
        command,
        env={**os.environ, "MUTANT": str(number)},
        check=False,
        capture_output=True,
        text=True,
    )
    if run.returncode > 1:
        sys.exit(f"mutant {number}: {run.stderr}")
    result = json.loads(run.stdout)
    others = [case["name"] for case in result["cases"] if case["result"] != "passed"]
    if number == 0 and others:
        sys.exit(f"with no mutant on, these cases don't pass: {others}")
    return next((failure["case"] or "scene" for failure in result["failures"]), None)


def changes_nothing(mutation):
    """Whether the mutant's logic equals the sound core's, whatever the registers hold."""
    cut = "flatten; rename -enumerate t:$dff t:$mem_v2; expose -evert t:$dff t:$mem_v2; opt_clean -purge"
    script = (
        f"{PREPARE}; design -save sound; {cut}; design -stash gold; design -load sound; {mutation}; {cut}; "
        "design -stash gate; design -import gold -as gold; design -import gate -as gate; "
        "miter -equiv -flatten gold gate miter; hierarchy -top miter; opt -full; sat -verify -timeout 60 -prove trigger 0"
    )
    return yosys(script, check=False)


def source(mutation):
    places = re.findall(r"-src (sound/\w+\.v):([1-9]\d*)", mutation)
    return [
        f"{file[6:]}:{line}: {Path(file).read_text().splitlines()[int(line) - 1].strip()}"
        for file, line in places
    ]


def main(program, count, seed, *design):
    program = Path(program).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(
            [program, "generate", "--quiet", "--out", ".", *design], check=True
        )
        Path("rtl").rename("sound")
        yosys(f"{PREPARE}; mutate -list {count} -seed {seed} -o mutations.ys")
        mutations = Path("mutations.ys").read_text().splitlines()
        plant(mutations)
        if failed := killer(program, 0, os.cpu_count()):
            sys.exit(f"with no mutant on, {failed} fails")

        kills, proved = Counter(), 0
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            killers = pool.map(
                lambda number: killer(program, number), range(1, len(mutations) + 1)
            )
            for number, (mutation, case) in enumerate(
                zip(mutations, killers, strict=True), 1
            ):
                kills[case] += 1
                if case is None and changes_nothing(mutation):
                    proved += 1
                elif case is None:
                    print(
                        f"{number} survives: {mutation.split(' -src')[0]}",
                        *source(mutation),
                        sep="\n    ",
                        flush=True,
                    )
        print(
            f"{len(mutations) - kills.pop(None, 0)} of {len(mutations)} killed:",
            dict(kills.most_common()),
        )
        print(f"{proved} survivors are proved to change nothing")


if __name__ == "__main__":
    main(*sys.argv[1:])
