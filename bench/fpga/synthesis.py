"""Counts what Yosys makes of a module for a Virtex-6."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

CELLS = {
    "luts": r"LUT\d|SRL\w+",
    "flip_flops": r"FD\w+",
    "dsps": r"DSP48E1",
    "block_rams": r"RAMB\w+",
}


def synthesize(sources: Sequence[Path], top: str, flatten: bool = False) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        script = f"synth_xilinx -family xc6v -top {top}{' -flatten' * flatten}; tee -o cells stat"
        files = [source.resolve() for source in sources]
        subprocess.run(["yosys", "-qq", "-p", script, *files], cwd=folder, check=True)
        totals = Path(folder, "cells").read_text().split("Number of cells:")[-1]
    return {
        resource: sum(
            int(count) / (2 if cell.startswith("RAMB18") else 1)
            for cell, count in re.findall(rf"^ +({cells}) +(\d+)$", totals, re.MULTILINE)
        )
        for resource, cells in CELLS.items()
    }
