#!/usr/bin/env python3
"""Finds the step count at which each way of skipping steps overtakes tiling.

usage: bench/spectral/crossover.py [NAME...]

It builds methods.c twice with build/bin/stencil-cc. One build computes every
step; the other is made to skip, and its time includes the planning.
"""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
POINTS = {"1d": 100_000, "2d": 1000, "3d": 100}
KINDS = ("symmetric", "weak", "strong", "time-dependent")
CASES = [
    *(f"{kind}-{axes}" for kind in KINDS for axes in POINTS),
    "periodic-2d",
    "wave-2d",
    "variable-2d",
]
LONG_RUN = 10_000


def build(name: str, *options: str) -> Path:
    program = ROOT / "build/bench/spectral" / name
    inputs = [ROOT / "bench/spectral/methods.c", ROOT / "build/lib/libstencilc_spectral.a"]
    if not program.exists() or any(p.stat().st_mtime > program.stat().st_mtime for p in inputs):
        flags = ["-O3", "-march=native", f"-I{ROOT / 'test/include'}", *options]
        subprocess.run(
            [ROOT / "build/bin/stencil-cc", *flags, inputs[0], "-o", program, "-lm"], check=True
        )
    return program


def seconds(program: Path, case: str, steps: int, strategy: str | None = None) -> float:
    """The better of two runs."""
    env = {**os.environ, "STENCILC_LOG": "1"}
    if strategy:
        env["STENCILC_STRATEGY"] = strategy
    times = []
    for _ in range(2):
        command = [str(program), case, str(POINTS[case[-2:]]), str(steps)]
        log = subprocess.run(command, env=env, check=True, capture_output=True, text=True).stderr
        if strategy and f"strategy={strategy}" not in log:
            sys.exit(f"{case} did not skip {steps} steps: {log}")
        times.append(float(re.findall(r"^elapsed (\S+)", log, re.M)[0]))
    return min(times)


def row(case: str, tiled: Path, skipping: Path) -> str:
    method = "chebyshev" if case.startswith("variable") else "fft"
    sample = 10_000 if case.endswith("1d") else 500
    per_step = seconds(tiled, case, sample) / sample
    speed_up = LONG_RUN * per_step / seconds(skipping, case, LONG_RUN, method)
    # Halve the steps until skipping loses, and interpolate on logarithmic scales.
    steps, lead, crossing = LONG_RUN, speed_up, f"over {LONG_RUN}"
    while lead > 1 and steps >= 32:
        fewer = steps // (4 if lead > 4 else 2)
        next_lead = fewer * per_step / seconds(skipping, case, fewer, method)
        share = math.log(lead) / math.log(lead / next_lead) if next_lead <= 1 else 1
        crossing = f"{float(f'{steps * (fewer / steps) ** share:.2g}'):.0f}"
        steps, lead = fewer, next_lead
    return f"| {case} | {per_step * 1e6:.0f} µs | {crossing} | {speed_up:.1f} |"


def main() -> None:
    tiled = build("methods-tiled", "-Xstencilc", "--no-fast-forward")
    skipping = build("methods-skipping")
    print(f"| Case | Tiled step | Overtakes at | Speed-up at {LONG_RUN} steps |")
    for case in sys.argv[1:] or CASES:
        print(row(case, tiled, skipping), flush=True)


if __name__ == "__main__":
    main()
