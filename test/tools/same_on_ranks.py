"""Builds a program plainly and with --mpi, and compares their output on some ranks.

usage: %same-on-ranks [OPTION...] SOURCE... [-- [NAME=VALUE...] ARGUMENT...]...

Each `--` starts one run, on each count of ranks. NAME=VALUE sets a variable for
it, and RANKS=... has other counts. With no run, the first `// run:` line of the
source is taken. The logs go to standard output, for FileCheck. Other options
are as for %same-as-plain.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import probe
from check_program import stated
from same_as_plain import build_transformed, compiler_arguments, split_runs

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def build_plain(words: list[str], folder: Path, slabs: bool) -> Path:
    """A program with slabs needs our library, but none of our compiler."""
    program = folder / "plain"
    query = ["pkg-config", "--cflags", "--libs", "stencilc-mpi"]
    flags = probe.run(query).stdout.split() if slabs else []
    probe.run(["cc", *compiler_arguments(words, program), *flags])
    return program


def require_spread(log: str, ranks: str) -> None:
    counts = re.findall(r"\branks=(\d+)", log)
    if not counts or set(counts) != {ranks}:
        raise probe.Failure(f"expected ranks={ranks} for every region:\n{log}")


def check(words: list[str], runs: list[list[str]], folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--ranks", default="1,2,3,4")
    parser.add_argument("--slabs", action="store_true", help="the plain build uses MPI too")
    parser.add_argument("--spread", action="store_true", help="every region must be spread")
    options, words = parser.parse_known_args(words)
    plain = build_plain(words, folder, options.slabs)
    spread = build_transformed(["--mpi", *words], folder)
    source = next(Path(word) for word in words if not word.startswith("-"))

    for run in runs or [stated(source, "run")[0].split()[:-2]]:
        settings = {"STENCILC_LOG": "1", "STENCILC_SPREAD": "always", "OMP_NUM_THREADS": "1"}
        settings |= dict(word.split("=", 1) for word in run if "=" in word)
        arguments = [word for word in run if "=" not in word]
        reference = "" if options.slabs else probe.run([plain, *arguments]).stdout
        for ranks in settings.pop("RANKS", options.ranks).split(","):
            print(f"on {ranks}: {' '.join(run)}", flush=True)
            launch = [*MPIRUN, "-n", ranks]
            if options.slabs:
                reference = probe.run([*launch, plain, *arguments]).stdout
            done = probe.run([*launch, spread, *arguments], **settings)
            lines = done.stderr.splitlines()
            if options.slabs:
                lines.sort(key=lambda line: re.findall(r"\brank=(\d+)", line))
            print("\n".join(lines), flush=True)
            if "--exact" in words:
                probe.require_identical(reference, done.stdout)
            else:
                probe.require_close(reference, done.stdout, 1e-10)
            if options.spread:
                require_spread(done.stderr, ranks)


if __name__ == "__main__":
    first, *rest = split_runs(sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(first, rest, Path(scratch))
        except probe.Failure as failure:
            sys.exit(f"same-on-ranks: {failure}")
