"""Checks a program against the comment lines at its top.

  // run: ARGUMENTS => EXPECTED   a strategy, or fast, tiled, optimized or any
  // properties: DIMENSIONS TEMPORAL_ORDER ACCURACY_ORDER isotropic|anisotropic
  // offers: STRATEGY...          the report must list these
  // with: FILE...                further sources
  // tolerance: ERROR             relative to an array's largest value

Each run must agree with the plain build. Then, under --exact, each stepping
strategy on offer must give the very same bytes on the runs that skip no steps,
and STENCILC_VERIFY must say so.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import probe
from same_as_plain import build_plain, build_transformed


def stated(source: Path, key: str) -> list[str]:
    return re.findall(rf"^// {key}: *(.*?)\s*$", source.read_text("latin-1"), re.M)


def check_report(source: Path, sources: list[str]) -> set[str]:
    """Returns the strategies that every region offers."""
    report = probe.run(["stencilc", "--report=json", *sources, "--", probe.INCLUDE])
    regions = json.loads(report.stdout)["regions"]
    if not regions:
        raise probe.Failure("the report lists no region")
    for wanted in stated(source, "properties"):
        found = regions[0]["properties"]
        got = "{dimensions} {temporal_order} {accuracy_order} ".format(**found)
        got += "anisotropic" if found["anisotropic"] else "isotropic"
        if got != wanted:
            raise probe.Failure(f"the properties are '{got}', expected '{wanted}'")
    offered = set.intersection(*(set(region["strategies"]) for region in regions))
    if missing := set(" ".join(stated(source, "offers")).split()) - offered:
        raise probe.Failure(f"{' '.join(sorted(missing))} not offered:\n{report.stdout}")
    return offered


def check(source: Path, folder: Path) -> None:
    further = " ".join(stated(source, "with")).split()
    sources = [str(source), *(str(source.parent / name) for name in further)]
    tolerance = float([*stated(source, "tolerance"), "1e-10"][0])
    offered = check_report(source, sources)

    plain, default = build_plain(sources, folder), build_transformed(sources, folder)
    stepped = []
    for line in stated(source, "run"):
        print(f"run: {line}", flush=True)
        *arguments, _, expected = line.split()
        reference = probe.run([plain, *arguments]).stdout
        done = probe.run([default, *arguments], STENCILC_LOG="1")
        probe.require_close(reference, done.stdout, tolerance)
        probe.require_strategy(done.stderr, expected)
        if expected not in probe.FAST | {"fast"}:
            stepped.append((arguments, expected, reference))

    if not stepped or not offered:
        return
    exact = build_transformed(["--exact", *sources], folder)
    arguments, _, reference = stepped[0]
    verified = probe.run([exact, *arguments], STENCILC_VERIFY="1")
    probe.require_identical(reference, verified.stdout)
    if re.search(r"largest-difference=(?!0 )|steps=[1-9].*not-compared", verified.stderr):
        raise probe.Failure(f"STENCILC_VERIFY does not find the runs equal:\n{verified.stderr}")
    for strategy in sorted(offered - probe.FAST):
        used: set[str] = set()
        for index, (arguments, _, reference) in enumerate(stepped):
            for threads in "13" if index == 0 else "2":
                print(f"{strategy} on {threads} threads: {' '.join(arguments)}", flush=True)
                settings = {"STENCILC_STRATEGY": strategy, "OMP_NUM_THREADS": threads}
                done = probe.run([exact, *arguments], STENCILC_LOG="1", **settings)
                probe.require_identical(reference, done.stdout)
                used |= probe.strategies_in(done.stderr)
        if strategy not in used and any(run[1] not in ("original", "any") for run in stepped):
            raise probe.Failure(f"{strategy} never ran")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(Path(sys.argv[1]), Path(scratch))
        except probe.Failure as failure:
            sys.exit(f"check-program: {failure}")
