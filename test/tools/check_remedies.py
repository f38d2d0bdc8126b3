"""Applies every remedy in the catalogue of obstacles, and sees the obstacle go.

usage: %check-remedies CATALOGUE MANUAL CASES [NAME...]

CASES is a folder of .cases files, in which a line `=== NAME` starts a program
that shows the obstacle NAME. It is written as a patch: lines that start with
`-` are those that the remedy removes, and lines with `+` those that it adds.

  // here      The obstacle must be reported on this line.
  $ WORDS      Further arguments for stencilc. `c++` selects that language.
  -> VERDICT   What the remedy must reach, if that is less than `tiled`.
  %%           What comes before is at file scope, and what follows is the step of
               a marked loop. A program with a pragma of its own is taken as it is.
  @@ FILE      What follows is another file.
  {{N TEXT}}   TEXT, N times over, with the count from 0 in place of `#`.

The names of grids.h are declared in every program.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

VERDICTS = ["left", "swept", "tiled-within-step", "tiled", "skipped"]
# No program can show a fault that is not known.
WITHOUT_CASE = {"InternalError"}
TIME_LOOP = "void run(void) {\n#pragma stencil\nfor (int t = 0; t < steps; t++) {\n%s\n}\n}\n"


@dataclass
class Obstacle:
    id: str
    remedy: str


@dataclass
class Outcome:
    verdict: str
    messages: str
    marked_lines: list[str]
    goal: str


def read_catalogue(path: Path) -> dict[str, Obstacle]:
    entries = re.findall(
        r'^OBSTACLE\((\w+), "([\w-]+)",((?:\s*"[^"]*")+)\)', path.read_text(), re.M
    )
    if len(entries) != path.read_text().count("\nOBSTACLE("):
        sys.exit(f"{path}: some entry is not a name, an id and a remedy")
    return {
        name: Obstacle(id, "".join(re.findall(r'"([^"]*)"', text))) for name, id, text in entries
    }


def read_cases(folder: Path) -> list[tuple[str, str]]:
    return [
        case
        for path in sorted(folder.glob("*.cases"))
        for case in re.findall(r"^=== (\w+)\n(.*?)(?=^=== |\Z)", path.read_text(), re.M | re.S)
    ]


def one_side(patch: str, sign: str) -> str:
    """The program before its remedy if `sign` is `-`, and after it if it is `+`."""
    lines = [
        line[1:] if re.match(r"[-+](?!>)", line) else line
        for line in patch.splitlines()
        if line.startswith((sign, "->")) or not line.startswith(("-", "+"))
    ]
    return re.sub(
        r"\{\{(\d+) (.*?)\}\}",
        lambda repeat: " ".join(repeat[2].replace("#", str(n)) for n in range(int(repeat[1]))),
        "\n".join(lines),
    )


def compile_case(text: str, prelude: Path) -> Outcome:
    words = " ".join(re.findall(r"^ *\$ (.*)", text, re.M)).split()
    goal = re.findall(r"^-> (.*)", text, re.M)
    main, *others = re.split(
        r"^@@ (.*)\n", re.sub(r"^( *\$|->) .*", "", text, flags=re.M), flags=re.M
    )
    if not re.search(r"#pragma (sten|scop)", text):
        before, _, step = main.rpartition("%%")
        main = before + TIME_LOOP % step
    source = "case.cpp" if "c++" in words else "case.c"
    files = {
        source: '#include "grids.h"\n' + main,
        **dict(zip(others[::2], others[1::2], strict=True)),
    }
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(prelude, folder)
        for name, content in files.items():
            Path(folder, name).write_text(content + "\n")
        command = ["stencilc", "--report=json", source, *(w for w in words if w != "c++")]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    regions = json.loads(run.stdout)["regions"] if run.stdout else []
    return Outcome(
        max((region["verdict"] for region in regions), key=VERDICTS.index, default="left"),
        run.stderr,
        [
            f"{name}:{number}"
            for name, content in files.items()
            for number, line in enumerate(content.splitlines(), 1)
            if line.endswith("// here")
        ],
        goal[0] if goal else "tiled",
    )


def check(obstacle: Obstacle, patch: str, prelude: Path) -> str | None:
    """Says what is wrong with the case, if anything."""
    before = compile_case(one_side(patch, "-"), prelude)
    reported = rf"^(?:\./)?([\w.]+:\d+):.*\[{obstacle.id}\]\n.*note: {re.escape(obstacle.remedy)}$"
    first = re.match(reported, before.messages, re.M)
    if not first:
        return f"it is not the first message:\n{before.messages}"
    if before.marked_lines not in ([], [first[1]]):
        return f"it is not reported at {before.marked_lines[0]}:\n{before.messages}"
    if one_side(patch, "-") == one_side(patch, "+"):
        return None if obstacle.remedy.startswith("there is no remedy") else "no remedy is applied"
    after = compile_case(one_side(patch, "+"), prelude)
    if obstacle.remedy in after.messages:
        return f"the remedy leaves it in place:\n{after.messages}"
    if VERDICTS.index(after.verdict) < VERDICTS.index(after.goal):
        return f"with the remedy the verdict is only '{after.verdict}':\n{after.messages}"
    return None


def omissions(catalogue: dict[str, Obstacle], manual: Path, names: set[str]) -> list[str]:
    headings = set(re.findall(r"^### ([a-z-]+)$", manual.read_text(), re.M))
    ids = {obstacle.id for obstacle in catalogue.values()}
    return [
        *(f"{name} has no case" for name in sorted(catalogue.keys() - names - WITHOUT_CASE)),
        *(f"{name} is not in the catalogue" for name in sorted(names - catalogue.keys())),
        *(f"{id} is not in {manual.name}" for id in sorted(ids - headings)),
        *(f"{id} is only in {manual.name}" for id in sorted(headings - ids)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in "catalogue", "manual", "cases":
        parser.add_argument(argument, type=Path)
    parser.add_argument("names", nargs="*", help="check only these obstacles")
    options = parser.parse_args()
    catalogue, cases = read_catalogue(options.catalogue), read_cases(options.cases)
    faults = omissions(catalogue, options.manual, {name for name, _ in cases})
    cases = [case for case in cases if case[0] in (options.names or catalogue)]
    prelude = options.cases / "grids.h"
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda case: check(catalogue[case[0]], case[1], prelude), cases)
        faults += [
            f"{name}: {fault}" for (name, _), fault in zip(cases, results, strict=True) if fault
        ]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(cases)} cases hold")


if __name__ == "__main__":
    main()
