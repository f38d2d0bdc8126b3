#!/usr/bin/env python3
"""Synthesises each fixed module alone, and rewrites the resource model's table."""

import subprocess
import tempfile
from pathlib import Path

from synthesis import synthesize

ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "compiler/codegen/verilog/Costs.inc"
FORMATS = {32: {"E": 8, "M": 23}, 64: {"E": 11, "M": 52}}


def cost(name: str, **parameters: int) -> dict[str, float]:
    """The module with other defaults for its parameters."""
    print(name, parameters, flush=True)
    top = f"stencilc_{name}"
    settings = "".join(f"chparam -set {key} {value} {top}\n" for key, value in parameters.items())
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "parameters.ys")
        script.write_text(settings)
        return synthesize([*sorted(ROOT.glob("share/stencilc/fpga/*.sv")), script], top)


def measure() -> dict[str, dict[str, float]]:
    costs = {"widen32": cost("widen"), "narrow64": cost("narrow")}
    for bits, shape in FORMATS.items():
        for name in ["add", "multiply", "divide", "compare"]:
            costs[f"{name}{bits}"] = cost(name, **shape)
        costs[f"subtract{bits}"] = cost("add", SUBTRACT=1, **shape)
    costs["control"] = cost("control")
    costs["halo"] = cost("halo", WORD=32)
    costs["axis"] = cost("domain", AXES=1, PAR=1)
    costs["line"] = cost("line", WIDTH=72, DEPTH=512)
    return costs


def main() -> None:
    version = subprocess.check_output(["yosys", "-V"], text=True).split(" (")[0]
    rows = [
        f'{{"{name}", {{{each["luts"]:.0f}, {each["flip_flops"]:.0f}, {each["dsps"]:.0f}}}}},\n'
        for name, each in sorted(measure().items())
    ]
    heading = (
        f"// LUTs, flip-flops and DSPs, from {version}. bench/fpga/calibrate.py writes this.\n"
    )
    TABLE.write_text(heading + "".join(rows))


if __name__ == "__main__":
    main()
