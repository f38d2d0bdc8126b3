"""Runs a command and passes on its output; fails unless every region ran optimised."""

import sys

import probe

if __name__ == "__main__":
    try:
        done = probe.run(sys.argv[1:], STENCILC_LOG="1")
        print(done.stdout + done.stderr, end="")
        probe.require_strategy(done.stderr, "optimized")
    except probe.Failure as failure:
        sys.exit(f"run-optimized: {failure}")
