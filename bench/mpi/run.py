#!/usr/bin/env python3
"""Times slabs on two ranks, checks the model of docs/mpi.md, and prints its predictions."""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader".split()
FLAGS = ["-O3", "-march=native", "-ffp-contract=off", str(HERE / "slabs.c")]

# The heat stencils: two arrays of doubles, radius 1, and the margin that the runtime finds.
ARRAYS, CELL, HALO, MARGIN = 2, 8, 1, 3


@dataclass(frozen=True)
class Grid:
    axes: int
    rows: int
    size: int
    steps: int

    def __str__(self) -> str:
        shape = " × ".join(str(n) for n in [self.rows] + [self.size] * (self.axes - 1))
        return f"{shape}, {self.steps} steps"

    @property
    def row_bytes(self) -> int:
        return int(ARRAYS * CELL * self.size ** (self.axes - 1))

    @property
    def updates(self) -> int:
        return int(self.rows * (self.size - 2) ** (self.axes - 1) * self.steps)


@dataclass(frozen=True)
class Result:
    seconds: float
    slab_bytes: float
    grown_bytes: float
    checksum: str
    logs: list[dict[str, str]]

    def total(self, key: str) -> int:
        return sum(int(log[key]) for log in self.logs)

    @property
    def height(self) -> int:
        return int(self.logs[0]["tile"].split("x")[0]) // 2


def output_of(command: list[str], **settings: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done


def build(folder: Path, axes: int, kind: str) -> Path:
    """`plain` has no stencilc; `own` has, but exchanges its halos by hand."""
    program = folder / f"{kind}{axes}"
    if program.exists():
        return program
    common = [*FLAGS, f"-DAXES={axes}", "-o", str(program)]
    if kind == "plain":
        query = ["pkg-config", "--cflags", "--libs", str(BUILD / "lib/pkgconfig/stencilc-mpi.pc")]
        output_of(["cc", *common, *output_of(query).stdout.split()])
    else:
        own = ["-DOWN_EXCHANGE"] * (kind == "own")
        options = ["-Xstencilc=--mpi", "-Xstencilc=--no-fast-forward"]
        output_of([str(BUILD / "bin/stencil-cc"), *options, *common, *own])
    return program


def run(program: Path, grid: Grid, ranks: int, threads: int, log: bool = True) -> Result:
    arguments = [str(program), str(grid.rows), str(grid.size), str(grid.steps)]
    done = output_of(
        [*MPIRUN, "-n", str(ranks), *arguments],
        OMP_NUM_THREADS=str(threads),
        STENCILC_LOG=str(int(log)),
    )
    seconds, slab, grown, checksum = done.stdout.split()
    logs = [
        dict(pair.split("=", 1) for pair in line.split()[1:])
        for line in done.stderr.splitlines()
        if line.startswith("stencilc: region=")
    ]
    return Result(float(seconds), float(slab), float(grown), checksum, logs)


def zone_bytes(grid: Grid, height: int) -> int:
    return (2 * (math.ceil(height / 2) + MARGIN) + 2 * HALO) * grid.row_bytes


def traffic(grid: Grid, ranks: int, height: int) -> tuple[int, int]:
    """The model's messages and bytes, over all ranks."""
    bands = math.ceil(grid.steps / height)
    return (ranks - 1) * (bands + 2), (ranks - 1) * (2 * bands + 3) * zone_bytes(grid, height) // 2


def table(heads: list[str], rows: list[list[str]]) -> None:
    for row in [heads, ["---"] + ["--:"] * (len(heads) - 1), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def speed(folder: Path, grids: list[Grid], repeats: int) -> None:
    rows = []
    for grid in grids:
        ways = [("tiled", 2, 1), ("tiled", 1, 2), ("plain", 2, 1), ("own", 2, 1)]
        trials = [
            [
                run(build(folder, grid.axes, kind), grid, n, t, kind == "tiled")
                for kind, n, t in ways
            ]
            for _ in range(repeats)
        ]
        if len({result.checksum for trial in trials for result in trial}) != 1:
            sys.exit(f"the results differ for {grid}")
        best = [min(each, key=lambda r: r.seconds) for each in zip(*trials, strict=True)]
        ours = best[0]
        rows.append(
            [str(grid), f"{grid.updates / ours.seconds / 1e9:.2f}"]
            + [f"{other.seconds / ours.seconds:.2f}" for other in best[1:]]
            + [f"{size / 1e6:.1f}" for size in (ours.slab_bytes, ours.grown_bytes)]
            + [f"{2 * ours.height * grid.row_bytes / 1e6:.1f}"]
        )
    heads = ["Grid", "10⁹ updates/s", "Over 1 rank of 2 threads", "Over plain", "Over sweeps"]
    table([*heads, "Slab, MB", "Added, MB", "Diamond's width, MB"], rows)


def model(folder: Path) -> None:
    rows = []
    for grid in [Grid(2, 2000, 500, 300), Grid(3, 400, 48, 100)]:
        for ranks in (2, 4, 8):
            result = run(build(folder, grid.axes, "tiled"), grid, ranks, 1)
            measured = (result.total("messages"), result.total("bytes"))
            expected = traffic(grid, ranks, result.height)
            pairs = [f"{n:,}" for pair in zip(measured, expected, strict=True) for n in pair]
            rows.append([str(grid), str(ranks), str(result.height), *pairs])
    table(["Grid", "Ranks", "*h*", "Messages", "Model", "Bytes", "Model"], rows)


def predict(rate: float, bandwidth: float, latency: float, tallest: int) -> None:
    """Efficiency if no message is hidden, and if each is hidden as far as it can be."""
    rows = []
    for ranks in (16, 64, 256, 1024):
        row = [f"{ranks:,}"]
        for grid in (Grid(3, 4096, 4096, 1000), Grid(3, 256 * ranks, 4096, 1000)):
            slab = grid.rows // ranks
            room = [slab // tiles - 2 * MARGIN - 1 for tiles in (2, 4)]
            height = min(tallest, room[0], max(4, room[1]))
            computing = grid.updates / ranks / rate
            if height >= 2:
                messages, volume = traffic(grid, 2, height)
            else:
                messages, volume = 2 * grid.steps, 2 * grid.steps * HALO * grid.row_bytes // ARRAYS
            # A rank sends half the traffic of each of its two seams.
            talking = messages * latency + volume / bandwidth
            hidden = max(computing, talking) if height >= 2 else computing + talking
            bounds = {round(100 * computing / total) for total in (computing + talking, hidden)}
            row += [str(slab), str(height) if height >= 2 else "sweeps"]
            row.append("–".join(map(str, sorted(bounds))) + "%")
        rows.append(row)
    columns = ["*h*", "Efficiency"]
    table(["Ranks", "4096³: planes a rank", *columns, "Growing: planes a rank", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "model", "predict"])
    parser.add_argument("--axes", type=int, nargs="+", choices=[1, 2, 3], default=[1, 2, 3])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rate", type=float, default=20e9, help="updates a second on a rank")
    parser.add_argument("--bandwidth", type=float, default=12.5e9, help="bytes a second")
    parser.add_argument("--latency", type=float, default=2e-6, help="seconds")
    parser.add_argument("--height", type=int, default=16, help="that the cache has room for")
    given = parser.parse_args()
    grids = [Grid(1, 16_000_000, 3, 200), Grid(2, 4000, 4000, 200), Grid(3, 384, 384, 50)]
    with tempfile.TemporaryDirectory() as folder:
        if given.part == "speed":
            speed(Path(folder), [grid for grid in grids if grid.axes in given.axes], given.repeats)
        elif given.part == "model":
            model(Path(folder))
        else:
            predict(given.rate, given.bandwidth, given.latency, given.height)


if __name__ == "__main__":
    main()
