"""Feeds damaged input to each parser that stencilc has of its own.

usage: fuzz_parsers.py [--rounds=N] [--seed=N] KIND FILE [ARGUMENT...]

  clauses SOURCE, options SOURCE, cluster SOURCE CLUSTER-FILE
      stencilc must succeed, or fail with status 1 and an error.
  environment PROGRAM..., model MODEL-FILE PROGRAM..., tuning TUNING-FILE PROGRAM...
      The program checks its own result, and must succeed whatever it is given.

Both ways out must be taken, so that the damage is neither too slight nor total.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import probe

NUMBERS = [0, 1, 2, 3, 7, 64, -1, 4097, 2**30, 2**31 - 1, 2**31, 2**40, 2**63, 0.5, 1e308, 1e-320]
STRATEGIES = sorted(probe.OPTIMIZED | {"original"})
VALUES: list[Any] = [*NUMBERS, *NUMBERS, *STRATEGIES, None, True, "", [], {}, [[]]]
PIECES = [
    *"(),-=\"'\\%{}[] \t",
    "%n",
    "\xff",
    "\xef\xbb\xbf",
    "/**/",
    "9" * 30,
    "[" * 3000,
    "x" * 5000,
]
CPU_SECONDS = 30


class Fuzzer:
    def __init__(self, seed: int, folder: Path) -> None:
        self.random = random.Random(seed)
        self.folder = folder

    def damage(self, text: str) -> str:
        """Half the time, replaces a stretch of the text."""
        while self.random.random() < 0.5:
            start = self.random.randint(0, len(text))
            end = start + self.random.choice([0, 0, 1, 3, len(text)])
            text = text[:start] + self.random.choice(["", *PIECES]) + text[end:]
        return text

    def number(self) -> str:
        return str(self.random.choice(NUMBERS[:6] * 2 + NUMBERS))

    def sizes(self, separator: str = ",") -> str:
        return separator.join(self.number() for _ in range(self.random.choice([1, 2, 2, 3, 5])))

    def some(self, choices: list[str]) -> list[str]:
        picked = self.random.sample(choices, self.random.randint(1, 2))
        return [self.damage(picked[0]), *picked[1:]]

    def document(self, seed: Path) -> Path:
        """A JSON file with a few values changed or gone, or with damaged text."""
        root = json.loads(seed.read_text())
        for _ in range(self.random.randint(1, 3)):
            holder, key = self.random.choice(places_in(root))
            if self.random.random() < 0.1:
                del holder[key]
            elif isinstance(holder[key], int | float) and self.random.random() < 0.8:
                holder[key] = self.random.choice(NUMBERS)
            else:
                holder[key] = json.loads(json.dumps(self.random.choice(VALUES)))
        text = json.dumps(root)
        return self.save("input.json", self.damage(text) if self.random.random() < 0.3 else text)

    def save(self, name: str, text: str) -> Path:
        (self.folder / name).write_bytes(text.encode("latin-1"))
        return self.folder / name

    def clauses(self, source: str) -> bool:
        strategy = self.random.choice(STRATEGIES)
        known = ["exact", "steady", "strict", "no-fast-forward", 'with("x.c")']
        words = self.some([*known, f"strategy({strategy})", f"tile({self.sizes()})"])
        text = Path(source).read_text().replace("ma stencil", "ma stencil " + " ".join(words))
        return compiles([str(self.save("input.c", text))])

    def options(self, source: str) -> bool:
        counts = [f"--{name}={self.number()}" for name in ["steps", "threads"]]
        shapes = [f"--tile={self.sizes()}", f"--grid={self.sizes('x')}"]
        strategy = f"--strategy={self.random.choice(STRATEGIES)}"
        words = self.some(["--exact", strategy, *counts, *shapes, *shapes])
        return compiles([source, "--explain-all", f"--plot={self.folder / 'plot.svg'}", *words])

    def cluster(self, source: str, seed: str) -> bool:
        return compiles([source, "--explain-all", f"--fpga={self.document(Path(seed))}"])

    def environment(self, *program: str) -> bool:
        settings = {
            "STRATEGY": self.random.choice(STRATEGIES),
            "TILE": self.sizes(),
            **{name: self.number() for name in ["GROUP", "LOG", "VERIFY", "PROGRESS"]},
        }
        name = self.random.choice(sorted(settings))
        settings[name] = self.damage(settings[name])
        return runs(program, {f"STENCILC_{key}": value for key, value in settings.items()})

    def model(self, seed: str, *program: str) -> bool:
        return runs(program, {"STENCILC_MODEL": str(self.document(Path(seed)))})

    def tuning(self, seed: str, *program: str) -> bool:
        return runs(program, {"STENCILC_TUNING": str(self.document(Path(seed)))})


def places_in(value: object) -> list[tuple[Any, Any]]:
    """Each member and element, but only a few of a long list."""
    if not isinstance(value, dict | list):
        return []
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))[:4]
    return [place for key in keys for place in [(value, key), *places_in(value[key])]]


def compiles(words: list[str]) -> bool:
    done = subprocess.run(["stencilc", *words], capture_output=True, errors="replace")
    if done.returncode not in (0, 1) or (done.returncode == 1) != ("error: " in done.stderr):
        raise probe.Failure(f"status {done.returncode} for {words}:\n{done.stderr[-2000:]}")
    return done.returncode == 0


def runs(program: tuple[str, ...], settings: dict[str, str]) -> bool:
    try:
        return not re.search("stencilc: warning", probe.run(program, **settings).stderr)
    except probe.Failure as failure:
        raise probe.Failure(f"with {settings}: {failure}") from failure


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "kind", choices=["clauses", "options", "cluster", "environment", "model", "tuning"]
    )
    parser.add_argument("words", nargs="+")
    options = parser.parse_args()
    # A parser that hangs is ended, and then counts as one that crashed.
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS + options.rounds // 20,) * 2)
    with tempfile.TemporaryDirectory() as folder:
        attempt: Callable[..., bool] = getattr(Fuzzer(options.seed, Path(folder)), options.kind)
        try:
            accepted = Counter(attempt(*options.words) for _ in range(options.rounds))
        except probe.Failure as failure:
            for kept in Path(folder).glob("input.*"):
                Path(kept.name).write_bytes(kept.read_bytes())
            sys.exit(f"fuzz-parsers: {failure}\nAny input file is kept in {Path.cwd()}.")
    print(f"{options.kind}: {accepted[True]} accepted, {accepted[False]} rejected")
    if len(accepted) < 2:
        sys.exit("fuzz-parsers: every input met the same fate")


if __name__ == "__main__":
    main()
