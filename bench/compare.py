"""Times stencilc beside plain C, OpenMP and the peers that are installed."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import contenders
import probe
import report
from contenders import CONTENDERS, Candidate, Setup
from report import Result, Row
from workloads import BENCH, WORKLOADS, Workload


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    names = [workload.name for workload in WORKLOADS]
    groups = sorted({workload.group for workload in WORKLOADS})
    build = BENCH.parent / "build"
    add = parser.add_argument
    add("--workloads", nargs="+", choices=groups + names, default=groups, metavar="NAME",
        help=f"groups ({', '.join(groups)}) or programs ({', '.join(names)})")  # fmt: skip
    add("--tools", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    add("--repeats", type=int, default=3, help="runs of each tool; the best counts (default 3)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--tune", action="store_true", help="try several tile sizes for Pluto and Girih")
    add("--output", type=Path, default=build / "bench", help="for results.md and results.svg")
    add("--bin", type=Path, default=build / "bin", help="the folder that holds stencil-cc")
    add("--cc", default="gcc", help="compiles the plain, stencilc and Pluto programs")
    add("--polly", default="clang-19", metavar="CLANG")
    add("--pluto", default="polycc", metavar="POLYCC")
    add("--devito", metavar="PYTHON", help="a Python that has Devito")
    add("--girih", default="mwd_kernel", metavar="PROGRAM", help="built in double precision")
    options = parser.parse_args()
    if options.repeats < 1 or options.threads < 1:
        parser.error("--repeats and --threads must be at least 1")
    if "stencilc" in options.tools and not (options.bin / "stencil-cc").exists():
        parser.error(f"{options.bin} has no stencil-cc; run scripts/build, or give --bin")
    return options


def find_tools(options: argparse.Namespace) -> tuple[Setup, list[str]]:
    """Also returns the peers that were asked for and not found."""
    searches: dict[str, Callable[[], str | None]] = {
        "Polly": lambda: contenders.find_polly(options.polly),
        "Pluto": lambda: contenders.find_program(options.pluto),
        "Devito": lambda: contenders.find_devito(options.devito),
        "Girih": lambda: contenders.find_program(options.girih),
    }
    found = {tool: search() for tool, search in searches.items() if tool in options.tools}
    # Compilers leave half of an AVX-512 unit idle unless asked.
    wide = ["-mprefer-vector-width=512"] if platform.machine() == "x86_64" else []
    setup = Setup(
        cc=options.cc,
        stencil_cc=options.bin / "stencil-cc",
        clang=found.get("Polly"),
        pluto=found.get("Pluto"),
        devito=found.get("Devito"),
        girih=found.get("Girih"),
        tune=options.tune,
        flags=contenders.FLAGS + wide,
    )
    return setup, [tool for tool, path in found.items() if not path]


def build_peak(setup: Setup, folder: Path) -> Path:
    compiler: list[str | Path] = [setup.cc, *setup.flags, "-fopenmp", "-ffp-contract=fast"]
    return contenders.compile_c(compiler, [BENCH / "peak.c"], folder / "peak")


def time_once(candidate: Candidate, workload: Workload, outputs: list[str]) -> Result:
    """Compares what it prints with the first of `outputs`, and adds to them."""
    done = probe.run(candidate.command, **candidate.environment)
    log = re.search(r"\bstrategy=.*?(?= seconds=|$)", done.stderr, re.M)
    result = Result(contenders.updates_per_second(candidate, workload, done))
    result.setting = log[0] if log else candidate.setting
    if candidate.runs_our_program:
        outputs.append(re.sub(r"^@ \S+", "@ array", done.stdout, flags=re.M))
        probe.require_close(outputs[0], outputs[-1], workload.tolerance)
        result.checked = True
    return result


def measure(row: Row, setup: Setup, tools: list[str], repeats: int) -> None:
    """Tools take turns, so that a change in the machine's load meets them all."""
    outputs: list[str] = []
    candidates: dict[str, list[Candidate]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for turn in range(repeats):
            for tool in tools:
                best = row.results.get(tool, Result())
                try:
                    if turn == 0:
                        folder = Path(tempfile.mkdtemp(dir=scratch))
                        candidates[tool] = CONTENDERS[tool](setup, row.workload, folder)
                    for candidate in candidates.get(tool, []):
                        result = time_once(candidate, row.workload, outputs)
                        figure = f"{result.rate / 1e9:6.2f}  {result.setting}"
                        print(f"{row.workload.name:14} {tool:9}{figure}", file=sys.stderr)
                        if result.rate > best.rate:
                            row.results[tool] = best = result
                except probe.Failure as failure:
                    print(f"{row.workload.name:14} {tool} failed: {failure}", file=sys.stderr)
                    row.results[tool], candidates[tool] = Result(failure=str(failure)), []


def processor() -> str:
    name = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return name[1] if name else platform.machine()


def main() -> int:
    options = parse_options()
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    setup, missing = find_tools(options)
    # The results of the first tool, a plain build, are the reference.
    wanted = set(options.tools) - set(missing)
    wanted |= set() if wanted & {"serial", "OpenMP"} else {"OpenMP"}
    tools = [tool for tool in CONTENDERS if tool in wanted]
    rows = [Row(w) for w in WORKLOADS if {w.name, w.group} & set(options.workloads)]
    peak = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        peak_program = build_peak(setup, Path(scratch))
        for row in rows:
            # Other users of a machine lower the peak, so it is tried many times.
            peak = max(peak, float(probe.run([peak_program]).stdout))
            measure(row, setup, tools, options.repeats)
    for row in rows:
        row.limit = peak * (2 if row.workload.is_float else 1) / row.workload.operations

    compiler = probe.run([setup.cc, "--version"]).stdout.splitlines()[0]
    text = (
        f"Billions of updates a second, best of {options.repeats}, on {options.threads} threads"
        f" of {processor()}, with {compiler}.\nThe FP limit is {peak / 1e9:.0f} billion `double`"
        " lane operations a second. * marks results that were not compared.\n\n"
        f"{report.table(rows, tools)}\n{report.notes(rows)}"
    )
    if missing:
        text += f"\nNot installed: {', '.join(missing)}.\n"
    print(text)
    options.output.mkdir(parents=True, exist_ok=True)
    (options.output / "results.md").write_text(text)
    (options.output / "results.svg").write_text(report.chart(rows, tools))
    return int(any(result.failure for row in rows for result in row.results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except probe.Failure as error:
        sys.exit(f"bench/run: {error}")
