"""Checks stencilc on random programs. See docs/testing.md."""

import argparse
import json
import os
import platform
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from generator.build import Build, Installation, choose_build
from generator.check import check, rule_out_compiler
from generator.choices import Choices
from generator.dialect import BATCH
from generator.program import ACCURACIES, Program, files, generate
from generator.shrink import shrink
from generator.trial import SLOW_MODEL, Outcome, slow_model

Asked = argparse.Namespace
Record = dict[str, Any]


def accuracies(text: str) -> tuple[str, ...]:
    names = text.split(",")
    if unknown := set(names) - set(ACCURACIES):
        raise argparse.ArgumentTypeError(f"{min(unknown)!r} is not one of {', '.join(ACCURACIES)}")
    return tuple(name for name in ACCURACIES if name in names)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("first", type=int, help="the first seed")
    add("count", type=int, nargs="?", default=1, help="how many programs")
    add("--prefix", type=Path, help="a build folder or prefix; by default that of stencilc in PATH")
    add("--compilers", default="gcc,clang", help="the C compilers, with commas between")
    add("--accuracy", type=accuracies, default=tuple(ACCURACIES), help="the levels to draw from")
    add("--jobs", type=int, default=1, help="how many batches to check at once")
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
    # The second names no instruction set, so stencil-cc adds a wide copy of the kernels.
    return ["-march=native", "-mtune=generic", *["-march=x86-64-v3"] * has_avx2]


def shrunk(
    stencilc: Installation, program: Program, build: Build, outcome: Outcome, asked: Asked
) -> tuple[Program, Outcome]:
    def fails(candidate: Program, build: Build) -> bool:
        nonlocal outcome
        (again,) = check(stencilc, [candidate], build, outcome.settings)
        outcome = again if again.fault == outcome.fault else outcome
        return outcome is again

    if fails(program, cheaper := replace(build, level="-O0", route="tool")):
        build = cheaper
    program = shrink(partial(generate, program.seed, asked.accuracy), partial(fails, build=build))
    return program, outcome


def keep(folder: Path, program: Program, outcome: Outcome, text: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    notes = {"failure.txt": "\n".join([text, *outcome.commands, ""])}
    if SLOW_MODEL in outcome.settings.values():
        notes[SLOW_MODEL] = slow_model()
    for name, contents in (files([program]) | notes).items():
        (folder / name).write_text(contents)


def check_batch(stencilc: Installation, asked: Asked, seeds: list[int]) -> list[Record]:
    programs = [generate(seed, asked.accuracy) for seed in seeds]
    batch, compilers = seeds[0] // BATCH, asked.compilers.split(",")
    compiler, dialect = compilers[batch % len(compilers)], programs[0].dialect
    usual = choose_build(Choices(batch), dialect, compiler, targets(), asked.sanitize)
    other = compilers[(batch + 1) % len(compilers)]
    records = []
    for program, first in zip(programs, check(stencilc, programs, usual), strict=True):
        build, outcome = rule_out_compiler(stencilc, program, usual, first, other)
        record = {
            "seed": program.seed,
            "fault": outcome.fault,
            "language": dialect.language,
            "openmp": "on" if dialect.openmp else "off",
            "accuracy": program.world.accuracy,
            "compiler": build.compiler,
            "level": build.level,
            "target": build.target,
            "route": build.route,
            "ran": sorted(outcome.ran),
            "refusal": outcome.refusal,
            "guards": sorted(outcome.guards),
            "notes": sorted(outcome.notes),
        }
        records.append(record)
        if "fault-of-c-compiler" in outcome.notes:
            print(f"seed {program.seed} fails with {compiler} {usual.level} alone", flush=True)
        if outcome.fault:
            if asked.shrink:
                program, outcome = shrunk(stencilc, program, build, outcome, asked)
            text = f"seed {program.seed} fails [{outcome.fault}] {outcome.details}"
            print(text, flush=True)
            if asked.keep:
                keep(asked.keep / str(program.seed), program, outcome, text)
            if asked.stop:
                break
    return records


def summarize(records: list[Record]) -> float:
    """Returns the percentage of programs in which some strategy took steps."""
    passed = sum(not record["fault"] for record in records)
    optimized = sum(bool(record["ran"]) for record in records)
    share = 100 * optimized / max(len(records), 1)
    cxx = sum(record["language"] == "C++" for record in records)
    print(f"{passed} of {len(records)} programs passed, and {len(records) - passed} failed")
    print(f"{cxx} are C++; {optimized} were optimized ({share:.1f}%)")
    for key in ["language", "openmp", "accuracy", "compiler", "level", "target", "route"]:
        totals = Counter(record[key] for record in records)
        ran = Counter(record[key] for record in records if record["ran"])
        parts = (f"{word} {totals[word]} ({ran[word]} optimized)" for word in sorted(totals))
        print(f"{key}:", ", ".join(parts))
    for key in ["ran", "refusal", "guards", "notes", "fault"]:
        words = [record[key] for record in records if record[key]]
        counts = Counter(w for each in words for w in (each if isinstance(each, list) else [each]))
        print(f"{key}:", ", ".join(f"{word} {count}" for word, count in sorted(counts.items())))
    return share


def campaign(stencilc: Installation, seeds: range, asked: Asked) -> list[Record]:
    records: dict[int, Record] = {}
    if asked.journal and asked.journal.exists():
        noted = map(json.loads, asked.journal.read_text().splitlines())
        records = {each["seed"]: each for each in noted}
    waiting = [seed for seed in seeds if seed not in records or records[seed]["fault"]]
    batches = [list(group) for _, group in groupby(waiting, lambda seed: seed // BATCH)]
    pool, checked = ThreadPoolExecutor(asked.jobs), 0
    try:
        for done in as_completed(pool.submit(check_batch, stencilc, asked, b) for b in batches):
            results = done.result()
            records |= {record["seed"]: record for record in results}
            checked += len(results)
            if asked.journal:
                with asked.journal.open("a") as journal:
                    journal.write("".join(f"{json.dumps(record)}\n" for record in results))
            if asked.stop and any(record["fault"] for record in results):
                break
    finally:
        pool.shutdown(cancel_futures=True)
    if checked:
        print(f"{sum(os.times()[:4]) / checked:.2f} CPU-seconds for each of {checked} programs")
    return [records[seed] for seed in seeds if seed in records]


def main() -> None:
    asked = parse_arguments()
    seeds = range(asked.first, asked.first + asked.count)
    if asked.print:
        for seed in seeds:
            for name, text in files([generate(seed, asked.accuracy)]).items():
                print(f"// {name}\n{text}", end="")
        return
    found = shutil.which("stencilc")
    if not asked.prefix and not found:
        sys.exit("random-programs: stencilc is not in PATH; name its build folder with --prefix")
    prefix = asked.prefix or Path(str(found)).parents[1]
    with tempfile.TemporaryDirectory() as folder:
        records = campaign(Installation(prefix.resolve(), Path(folder)), seeds, asked)
    if summarize(records) < asked.least_optimized:
        sys.exit(f"random-programs: fewer than {asked.least_optimized}% were optimized")
    sys.exit(any(record["fault"] for record in records))


if __name__ == "__main__":
    main()
