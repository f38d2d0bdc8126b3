#!/usr/bin/env python3
"""Compares the resource model with Yosys, and fails if they differ by more than 20%.

usage: resources.py [--flatten] STENCILC-ARGUMENT...

stencilc must be on the PATH. The first device of each design is synthesised.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from synthesis import synthesize


def main(words: list[str]) -> int:
    arguments = [word for word in words if word != "--flatten"]
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "design.sv")
        command = ["stencilc", "--emit=verilog", "--report=json", "-o", str(path), *arguments]
        for region in json.loads(subprocess.check_output(command))["regions"]:
            for design in region["designs"]:
                device = design["devices"][0]
                counts = synthesize([path], device["module"], "--flatten" in words)
                for resource, count in counts.items():
                    error = (device[resource] - count) / max(count, 1)
                    print(
                        f"{device['module']} {resource}: model {device[resource]}, "
                        f"Yosys {count:.10g}, {error:+.1%}"
                    )
                    worst = max(worst, abs(error))
    return worst > 0.2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
