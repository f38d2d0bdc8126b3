"""Compares each program's region and plan with the .ir file beside it.

A change that loses an optimisation then fails, even if the result stays right.
After a deliberate change, run this with --update and read the difference.
"""

import argparse
import difflib
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import probe
from check_program import stated


def dump(source: Path) -> str:
    further = [source.parent / name for name in " ".join(stated(source, "with")).split()]
    command = ["stencilc", "--dump-ir-after=model", "--dump-ir-after=plan", source, *further]
    text = probe.run([*map(str, command), "--", probe.INCLUDE]).stderr
    return text.replace(f"{source.parent}/", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--update", action="store_true")
    options = parser.parse_args()
    sources = sorted(options.folder.resolve().glob("*/*.c*"))
    if not sources:
        sys.exit(f"expected-ir: no programs in {options.folder}")
    with ThreadPoolExecutor(2) as pool:
        dumps = list(pool.map(dump, sources))
    differences: list[str] = []
    for source, got in zip(sources, dumps, strict=True):
        file = source.with_suffix(".ir")
        if options.update:
            file.write_text(got)
        expected = file.read_text().splitlines(True) if file.exists() else []
        differences += difflib.unified_diff(expected, got.splitlines(True), str(file), "now")
    if differences:
        sys.exit("".join(differences))


if __name__ == "__main__":
    main()
