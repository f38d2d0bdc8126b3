#!/usr/bin/env python3
"""Times the five case studies in examples/ against OpenMP that is blocked in space."""

import argparse
import math
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STUDIES = ["laplacian", "poisson", "wave", "heat_block", "allen_cahn"]
WHOLE = 1 << 30
# By the number of axes. The baseline takes whichever is fastest.
BLOCKS: dict[int, list[tuple[int, ...]]] = {
    1: [(4096,), (65536,)],
    2: [(8, WHOLE), (32, 512), (64, 1024)],
    3: [(1, WHOLE, WHOLE), (8, 16, WHOLE), (32, 32, WHOLE)],
}
LOOP = re.compile(r"for \(int ([ijk]) = (\w+); \1 < ([^;]+); \1\+\+\)")
FLAGS = ["-O3", "-march=native", "-fopenmp", f"-I{ROOT / 'examples'}"]


def blocked(source: str, sizes: tuple[int, ...]) -> str:
    """The example with its sweep cut into blocks, which threads share."""
    before, _, region = source.partition("#pragma stencil")
    loops = list(LOOP.finditer(region))
    over_blocks, in_block = [], []
    for loop, size in zip(loops, sizes, strict=True):
        x, start, end = loop.groups()
        over_blocks.append(f"for (int {x}0 = {start}; {x}0 < {end}; {x}0 += {size})")
        last = f"({x}0 + {size} < {end} ? {x}0 + {size} : {end})"
        in_block.append(f"for (int {x} = {x}0; {x} < {last}; {x}++)")
    nest = [f"#pragma omp parallel for collapse({len(loops)})", *over_blocks]
    nest += [*in_block[:-1], "#pragma omp simd", in_block[-1]]
    return "\n".join([before, region[: loops[0].start()], *nest, region[loops[-1].end() :]])


def build(compiler: list[str], source: str, program: Path) -> Path:
    program.with_suffix(".c").write_text(source)
    subprocess.run([*compiler, *FLAGS, program.with_suffix(".c"), "-o", program, "-lm"], check=True)
    return program


def run(program: Path) -> tuple[float, "array[float]"]:
    saved = program.with_suffix(".result")
    subprocess.run([program, saved], check=True)
    header, _, raw = saved.read_bytes().partition(b"\n")
    return float(header.split()[-1]), array("d", raw)


def compare(name: str, stencil_cc: Path, repeats: int, folder: Path) -> tuple[float, float]:
    """The best seconds of the blocked builds and of stencilc's, which take turns."""
    source = (ROOT / "examples" / f"{name}.c").read_text()
    axes = len(LOOP.findall(source.partition("#pragma stencil")[2]))
    plain = [os.environ.get("STENCILC_CC", "cc")]
    plain += ["-mprefer-vector-width=512"] if platform.machine() == "x86_64" else []
    programs = [
        build(plain, blocked(source, sizes), folder / f"blocked{number}")
        for number, sizes in enumerate(BLOCKS[axes])
    ]
    ours = [str(stencil_cc), "-Xstencilc", "--no-fast-forward", "-Xstencilc", "--strict"]
    programs.append(build(ours, source, folder / "ours"))
    best = [math.inf] * len(programs)
    for _ in range(repeats):
        results = [run(program) for program in programs]
        best = [min(least, seconds) for least, (seconds, _) in zip(best, results, strict=True)]
    expected, found = results[0][1], results[-1][1]
    bound = 1e-10 * max(map(abs, expected))
    if not all(abs(a - b) <= bound for a, b in zip(expected, found, strict=True)):
        sys.exit(f"bench/studies.py: the results of {name} differ")
    return min(best[:-1]), best[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="holds stencil-cc")
    parser.add_argument("--repeats", type=int, choices=range(1, 100), default=5, metavar="N")
    options = parser.parse_args()
    print("| Study | Blocked OpenMP | stencilc | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for name in STUDIES:
        with tempfile.TemporaryDirectory() as folder:
            before, after = compare(name, options.bin / "stencil-cc", options.repeats, Path(folder))
        ratios.append(before / after)
        print(f"| {name} | {before * 1e3:.1f} ms | {after * 1e3:.1f} ms | {ratios[-1]:.2f}x |")
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f}x |")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench/studies.py: {error}")
