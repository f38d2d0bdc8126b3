"""Runs random stencils on random clusters through %same-on-fpga.

usage: %random-fpga FIRST-SEED LAST-SEED
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import probe
from same_on_fpga import check

WIDEST = {1: 4000, 2: 70, 3: 22}


def make_cluster(draw: random.Random) -> str:
    kinds = [draw.uniform(3.3, 14) for _ in range(2)]
    devices = [
        {"name": f"d{place}", "memory_gb_per_s": draw.choice(kinds)}
        | {"memory_latency_cycles": draw.choice([1, 8, 20, 60])}
        | dict.fromkeys(["luts", "flip_flops", "dsps", "block_rams", "channels"], 10**6)
        for place in range(4)
    ]
    links = [
        {"from": f"d{place}", "to": f"d{place + 1}", "gb_per_s": draw.uniform(0.3, 4)}
        | {"latency_cycles": draw.choice([1, 10, 50, 300])}
        for place in range(3)
    ]
    return json.dumps({"devices": devices, "links": links})


def make_sweep(draw: random.Random, axes: int, target: str, sources: list[str]) -> str:
    def element(array: str, reach: int) -> str:
        return array + "".join(f"[x{a} + {draw.randint(-reach, reach)}]" for a in range(axes))

    loops = "".join(
        f"for (int x{a} = {draw.randint(3, 4)}; x{a} < n{a} - {draw.randint(3, 4)}; x{a}++)\n"
        for a in range(axes)
    )
    terms = [element(draw.choice(sources), draw.randint(0, 3)) for _ in range(draw.randint(1, 4))]
    return f"{loops}{element(target, 1)} = {' - '.join(terms)};\n"


def make_program(draw: random.Random, axes: int) -> str:
    rows = "".join(f"[n{a}]" for a in range(1, axes))
    text = '#include "probe.h"\nint main(int argc, char **argv) {\nint T = ARG(1), count = 1;\n'
    text += "".join(f"int n{a} = ARG({a + 2}); count *= n{a};\n" for a in range(axes))
    for loop in range(3):
        real = draw.choice(["float", "double"])
        text += f"{{ {real} *cells = malloc(3 * count * sizeof *cells);\n"
        text += f"FILL(cells, 3 * count, {loop}, -1, 1);\n"
        for place, name in enumerate("abc"):
            text += f"{real} (*{name}){rows} = (void *)(cells + {place} * count);\n"
        text += "#pragma stencil\nfor (int t = 0; t < T; t++) {\n"
        for target in draw.choices("abc", k=draw.randint(1, 3)):
            text += make_sweep(draw, axes, target, [name for name in "abc" if name != target])
        text += draw.choice(["", "void *h = a; a = b; b = h;", "void *h = a; a = b; b = c; c = h;"])
        text += "\n}\nDUMP(cells, 3 * count); }\n"
    return text + "}\n"


def try_seed(seed: int, folder: Path) -> None:
    draw = random.Random(seed)
    axes = 1 + seed % 3
    (folder / "cluster.json").write_text(make_cluster(draw))
    (folder / "random.c").write_text(make_program(draw, axes))
    words = [f"--fpga={folder}/cluster.json", f"--grid={WIDEST[axes]}", f"{folder}/random.c"]
    for stalls in [0, 0, 0, 20, 70]:
        words += ["--", f"NODES={draw.randint(2, 4)}", f"STALLS={stalls}", str(draw.randint(1, 9))]
        words += [str(draw.randint(9, WIDEST[axes])) for _ in range(axes)]
    check(words, folder)


if __name__ == "__main__":
    failures = []
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                try_seed(seed, Path(scratch))
            except probe.Failure as failure:
                failures.append(f"random-fpga: seed {seed}: {failure}")
    sys.exit("\n".join(failures) or 0)
