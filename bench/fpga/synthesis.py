"""Counts what Yosys makes of a module for a Virtex-6."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

# For each resource, how much of it each kind of cell takes.
CELLS: dict[str, dict[str, float]] = {
    "luts": {r"LUT\d|SRL\w+|RAM(32|64)X1S": 1, "RAM128X1S": 2, "RAM(32M|64M|256X1S)": 4},
    "flip_flops": {r"FD\w+": 1},
    "dsps": {"DSP48E1": 1},
    "block_rams": {"RAMB36E1": 1, "RAMB18E1": 0.5},
}


def synthesize(sources: Sequence[Path], top: str, flatten: bool = False) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        script = f"synth_xilinx -family xc6v -top {top}{' -flatten' * flatten}; tee -o cells stat"
        files = [source.resolve() for source in sources]
        subprocess.run(["yosys", "-qq", "-p", script, *files], cwd=folder, check=True)
        totals = Path(folder, "cells").read_text().split("Number of cells:")[-1]
    return {
        resource: sum(
            share * int(count)
            for cell, count in re.findall(r"^ +(\w+) +(\d+)$", totals, re.MULTILINE)
            for pattern, share in kinds.items()
            if re.fullmatch(pattern, cell)
        )
        for resource, kinds in CELLS.items()
    }
