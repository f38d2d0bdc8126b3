"""Checks stencilc on random programs. See docs/testing.md."""

import argparse
import json
import platform
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from generator.choices import Choices
from generator.program import Program, files, generate
from generator.shrink import shrink
from generator.trial import Bench, Build, Outcome, choose_build

BATCH = 10
Record = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("first", type=int, help="the first seed")
    add("count", type=int, nargs="?", default=1, help="how many programs")
    add("--prefix", type=Path, help="a build folder or prefix; by default that of stencilc in PATH")
    add("--compilers", default="gcc,clang-19", help="the C compilers, with commas between")
    add("--sanitize", action="store_true", help="build with ASan and UBSan")
    add("--journal", type=Path, help="note each result here, and skip the seeds that have passed")
    add("--keep", type=Path, help="write each failing program into this folder")
    add("--shrink", action="store_true", help="make failing programs small first")
    add("--stop", action="store_true", help="stop at the first failure")
    add("--least-optimized", type=float, default=0, help="fail below this percentage")
    add("--print", action="store_true", help="only print the programs")
    return parser.parse_args()


def targets() -> list[str]:
    if platform.machine() != "x86_64":
        return ["-mcpu=native"]
    has_avx2 = " avx2 " in Path("/proc/cpuinfo").read_text()
    return ["-march=native", "-march=x86-64", *["-march=x86-64-v3"] * has_avx2]


def report_failure(bench: Bench, build: Build, outcome: Outcome, asked: argparse.Namespace) -> None:
    def fails(candidate: Program) -> bool:
        nonlocal outcome
        (again,) = bench.check([candidate], build, outcome.settings)
        outcome = again if again.fault == outcome.fault else outcome
        return outcome is again

    program = shrink(outcome.seed, fails) if asked.shrink else generate(outcome.seed)
    settings = shlex.join(f"{name}={value}" for name, value in outcome.settings.items())
    text = f"seed {outcome.seed} fails in step '{outcome.fault}'\n{build}\n{settings}\n"
    text += outcome.details
    print(text, flush=True)
    if asked.keep:
        folder = asked.keep / str(outcome.seed)
        folder.mkdir(parents=True, exist_ok=True)
        for name, contents in (files([program]) | {"failure.txt": text}).items():
            (folder / name).write_text(contents)


def summarize(records: list[Record]) -> float:
    """Returns the percentage of programs in which some strategy took steps."""
    passed = [record for record in records if not record["fault"]]
    optimized = sum(bool(record["ran"]) for record in passed)
    share = 100 * optimized / max(len(records), 1)
    print(f"{len(passed)} of {len(records)} programs passed; {optimized} optimized ({share:.1f}%)")
    for key in ("compiler", "level", "target", "ran", "refusal", "guards"):
        words = [record[key] for record in passed if record[key]]
        counts = Counter(w for each in words for w in (each if isinstance(each, list) else [each]))
        print(f"{key}:", ", ".join(f"{word} {count}" for word, count in sorted(counts.items())))
    return share


def campaign(bench: Bench, seeds: range, asked: argparse.Namespace) -> list[Record]:
    records: dict[int, Record] = {}
    if asked.journal and asked.journal.exists():
        noted = map(json.loads, asked.journal.read_text().splitlines())
        records = {each["seed"]: each for each in noted if not each["fault"]}
    for batch in range(seeds.start // BATCH, (seeds.stop - 1) // BATCH + 1):
        members = range(batch * BATCH, (batch + 1) * BATCH)
        programs = [generate(seed) for seed in members if seed in seeds and seed not in records]
        if not programs:
            continue
        build = choose_build(Choices(batch), asked.compilers.split(","), targets(), asked.sanitize)
        outcomes = bench.check(programs, build, seed=batch)
        for outcome in outcomes:
            records[outcome.seed] = {
                "seed": outcome.seed,
                "fault": outcome.fault,
                "compiler": build.compiler,
                "level": build.level,
                "target": build.target[0],
                "ran": sorted(outcome.ran),
                "refusal": outcome.refusal,
                "guards": sorted(outcome.guards),
            }
            if asked.journal:
                with asked.journal.open("a") as journal:
                    print(json.dumps(records[outcome.seed]), file=journal)
            if outcome.fault:
                report_failure(bench, build, outcome, asked)
                if asked.stop:
                    return [records[seed] for seed in seeds if seed in records]
    return [records[seed] for seed in seeds]


def main() -> None:
    asked = parse_arguments()
    seeds = range(asked.first, asked.first + asked.count)
    if asked.print:
        print(*files([generate(seed) for seed in seeds]).values(), sep="\n", end="")
        return
    found = shutil.which("stencilc")
    if not asked.prefix and not found:
        sys.exit("random-programs: stencilc is not in PATH; name its build folder with --prefix")
    prefix = asked.prefix or Path(str(found)).parents[1]
    with tempfile.TemporaryDirectory() as folder:
        records = campaign(Bench(prefix.resolve(), Path(folder)), seeds, asked)
    if summarize(records) < asked.least_optimized:
        sys.exit(f"random-programs: fewer than {asked.least_optimized}% were optimized")
    sys.exit(any(record["fault"] for record in records))


if __name__ == "__main__":
    main()
