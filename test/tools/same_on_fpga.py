"""Builds a program plainly and with --fpga-sim, and demands identical output.

usage: %same-on-fpga [OPTION...] SOURCE... [-- [NAME=VALUE...] ARGUMENT...]...

Options and runs are as for %same-as-plain. NAME=VALUE sets STENCILC_FPGA_NAME
for one run, and a list of values, as in NODES=1,2,4, repeats the run for each.
Every region must run on the cluster, and without stalls the model must predict
its cycles within 2%. The logs go to standard output.
"""

import itertools
import sys
import tempfile
from pathlib import Path

import probe
from same_as_plain import build_plain, build_transformed, split_runs


def check_cycles(log: str) -> None:
    for line in log.splitlines():
        pairs = dict(word.split("=", 1) for word in line.split() if "=" in word)
        if pairs and abs(int(pairs["predicted"]) / int(pairs["cycles"]) - 1) > 0.02:
            raise probe.Failure(f"the prediction is off by more than 2%: {line}")


def check(command_line: list[str], folder: Path) -> None:
    head, *runs = split_runs(command_line)
    plain = build_plain(head, folder)
    simulated = build_transformed(["--fpga-sim", "--strict", *head], folder)
    for run in runs or [[]]:
        arguments = [word for word in run if "=" not in word]
        choices = dict(word.split("=") for word in run if "=" in word)
        reference = probe.run([plain, *arguments]).stdout
        for values in itertools.product(*(each.split(",") for each in choices.values())):
            setting = dict(zip(choices, values, strict=True))
            print("run", *arguments, *map("=".join, setting.items()), flush=True)
            environment = {f"STENCILC_FPGA_{name}": value for name, value in setting.items()}
            done = probe.run([simulated, *arguments], STENCILC_LOG="1", **environment)
            print(done.stderr, end="", flush=True)
            probe.require_identical(reference, done.stdout)
            probe.require_strategy(done.stderr, "fpga")
            if setting.get("STALLS", "0") == "0":
                check_cycles(done.stderr)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(sys.argv[1:], Path(scratch))
        except probe.Failure as failure:
            sys.exit(f"same-on-fpga: {failure}")
