"""Builds a program plainly and through stencil-cc, and compares their output.

usage: %same-as-plain [OPTION...] SOURCE... [-- ARGUMENT... [--expect=NAME]]...

Each `--` starts one run of the same two builds. Output must be identical under
--exact, and within the tolerance otherwise. The logs go to standard output, for
FileCheck. Words with two dashes that are not listed here go to stencilc, and
words with one go to both compilers. A .cpp source selects stencil-c++.

Where no run states what it expects, some run must have used the strategy named
by --strategy, or else any but `original`.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import probe

FLAGS = ["-O2", "-march=native", "-ffp-contract=off", probe.INCLUDE]


def split_runs(words: list[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for word in words:
        if word == "--":
            groups.append([])
        else:
            groups[-1].append(word)
    return groups


def parse_options(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--expect", help="a strategy, or tiled, fast, optimized or any")
    parser.add_argument("--tolerance", type=float, default=1e-10)
    parser.add_argument("--threads", default="2", help="counts to run with, such as 1,2,3")
    parser.add_argument("--cc", help="the compiler of both builds, such as clang-19")
    return parser.parse_known_args(words)


def build_both(words: list[str], compiler: str | None, folder: Path) -> tuple[Path, Path]:
    is_cxx = any(word.endswith(".cpp") for word in words)
    variable, default = ("STENCILC_CXX", "c++") if is_cxx else ("STENCILC_CC", "cc")
    compiler = compiler or os.environ.get(variable, default)
    ours = [part for word in words if word.startswith("--") for part in ("-Xstencilc", word)]
    common = [*FLAGS, *(word for word in words if not word.startswith("--")), "-lm", "-o"]
    plain, transformed = folder / "plain", folder / "transformed"
    probe.run([compiler, *common, plain])
    wrapper = "stencil-c++" if is_cxx else "stencil-cc"
    built = probe.run([wrapper, *ours, *common, transformed], **{variable: compiler})
    sys.stderr.write(built.stderr)
    return plain, transformed


def check(command_line: list[str], folder: Path) -> None:
    head, *runs = split_runs(command_line)
    options, words = parse_options(head)
    plain, transformed = build_both(words, options.cc, folder)
    used: set[str] = set()
    any_expectation = False
    for run in runs or [[]]:
        stated = [word.removeprefix("--expect=") for word in run if word.startswith("--expect=")]
        expected = stated[-1] if stated else options.expect
        any_expectation |= bool(expected)
        arguments = [word for word in run if not word.startswith("--expect=")]
        reference = probe.run([plain, *arguments]).stdout
        for threads in options.threads.split(","):
            print(f"run {' '.join(arguments)} on {threads} threads", flush=True)
            done = probe.run([transformed, *arguments], STENCILC_LOG="1", OMP_NUM_THREADS=threads)
            print(done.stderr, end="", flush=True)
            if "--exact" in words:
                probe.require_identical(reference, done.stdout)
            else:
                probe.require_close(reference, done.stdout, options.tolerance)
            probe.require_strategy(done.stderr, expected or "any")
            used |= probe.strategies_in(done.stderr)
    forced = {word.split("=")[1] for word in words if word.startswith("--strategy=")}
    if not any_expectation and not used & (forced or probe.OPTIMIZED):
        raise probe.Failure(f"ran only as {'+'.join(sorted(used))}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(sys.argv[1:], Path(scratch))
        except probe.Failure as failure:
            sys.exit(f"same-as-plain: {failure}")
