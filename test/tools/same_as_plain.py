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
import shlex
import sys
import tempfile
from pathlib import Path

import probe

# The command that runs programs for another processor, where a folder's tests have one.
EMULATOR = shlex.split(os.environ.get("TEST_EMULATOR", ""))
FLAGS = ["-O2", *([] if EMULATOR else ["-march=native"]), "-ffp-contract=off", probe.INCLUDE]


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
    parser.add_argument("--cc", help="the compiler of both builds, such as clang")
    return parser.parse_known_args(words)


def compilers(words: list[str], chosen: str | None) -> tuple[str, str, str]:
    """Our wrapper, the variable that names its compiler, and that compiler."""
    if any(word.endswith(".cpp") for word in words):
        return "stencil-c++", "STENCILC_CXX", chosen or os.environ.get("STENCILC_CXX") or "c++"
    return "stencil-cc", "STENCILC_CC", chosen or os.environ.get("STENCILC_CC") or "cc"


def compiler_arguments(words: list[str], program: Path) -> list[str | Path]:
    return [*FLAGS, *(word for word in words if not word.startswith("--")), "-lm", "-o", program]


def build_plain(words: list[str], folder: Path, chosen: str | None = None) -> Path:
    program = folder / "plain"
    probe.run([*shlex.split(compilers(words, chosen)[2]), *compiler_arguments(words, program)])
    return program


def build_transformed(words: list[str], folder: Path, chosen: str | None = None) -> Path:
    wrapper, variable, compiler = compilers(words, chosen)
    program = folder / "transformed"
    ours = [f"-Xstencilc={word}" for word in words if word.startswith("--")]
    built = probe.run([wrapper, *ours, *compiler_arguments(words, program)], **{variable: compiler})
    sys.stderr.write(built.stderr)
    return program


def check(command_line: list[str], folder: Path) -> None:
    head, *runs = split_runs(command_line)
    options, words = parse_options(head)
    plain = build_plain(words, folder, options.cc)
    transformed = build_transformed(words, folder, options.cc)
    used: set[str] = set()
    any_expectation = False
    for run in runs or [[]]:
        stated = [word.removeprefix("--expect=") for word in run if word.startswith("--expect=")]
        expected = stated[-1] if stated else options.expect
        any_expectation |= bool(expected)
        arguments = [word for word in run if not word.startswith("--expect=")]
        reference = probe.run([*EMULATOR, plain, *arguments]).stdout
        for threads in options.threads.split(","):
            print(f"run {' '.join(arguments)} on {threads} threads", flush=True)
            done = probe.run(
                [*EMULATOR, transformed, *arguments], STENCILC_LOG="1", OMP_NUM_THREADS=threads
            )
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
