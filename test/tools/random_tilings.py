"""Runs a program's stencils under every tiling at random sizes, bit for bit.

usage: random_tilings.py SOURCE SHAPES [TRIALS [SEED [OPTION...]]]

The program takes a shape's number, three extents and a step count. The options are
those of same_as_plain.py.
"""

import random
import sys
import tempfile
from pathlib import Path

import probe
import same_as_plain
from same_as_plain import EMULATOR

STRATEGIES = ["sweep", "rect", "partial-diamond", "diamond", "mwd", "nonconvex", "packed"]


def check(given: list[str], shapes: int, trials: int, seed: int, folder: Path) -> None:
    options, words = same_as_plain.parse_options(given)
    words += ["--exact", "--strict", "--strategy=sweep"]
    plain = same_as_plain.build_plain(words, folder, options.cc)
    transformed = same_as_plain.build_transformed(words, folder, options.cc)
    chance = random.Random(seed)
    for shape in range(shapes):
        used: set[str] = set()
        for _ in range(trials):
            extents = [chance.randint(3, 20), chance.randint(3, 20), chance.randint(3, 70)]
            arguments = [str(word) for word in [shape, *extents, chance.randint(1, 25)]]
            reference = probe.run([*EMULATOR, plain, *arguments]).stdout
            for strategy in STRATEGIES:
                sizes = [chance.choice([0, chance.randint(1, 40)]) for _ in range(4)]
                settings = {
                    "STENCILC_STRATEGY": strategy,
                    "STENCILC_TILE": ",".join(map(str, sizes)),
                    "STENCILC_GROUP": str(chance.randint(0, 4)),
                    "OMP_NUM_THREADS": str(chance.randint(1, 8)),
                }
                done = probe.run([*EMULATOR, transformed, *arguments], STENCILC_LOG="1", **settings)
                if done.stdout != reference:
                    raise probe.Failure(f"results differ for {' '.join(arguments)} with {settings}")
                used |= probe.strategies_in(done.stderr)
        print(f"shape {shape}:", *(name for name in STRATEGIES if name in used))


def main(source: str, shapes: str, trials: str = "10", seed: str = "1", *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check([source, *options], int(shapes), int(trials), int(seed), Path(scratch))
        except probe.Failure as failure:
            sys.exit(f"random-tilings: {failure}")


if __name__ == "__main__":
    main(*sys.argv[1:])
