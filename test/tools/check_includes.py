"""Checks which of the runtime's headers each part of the project includes.

The runtime's folders must form no cycle, the tiling library may use only the
base, and the compiler only the interfaces that are meant for it, directly or
through another header.
"""

import graphlib
import re
import sys
from pathlib import Path

FOR_COMPILER = re.compile(
    r"(base|tiling)/.*|predict/(Preview|Request)\.h|fpga/(Design|Job|Partition|Schedule)\.h"
)


def runtime_includes(source: Path, runtime: Path) -> list[str]:
    names = re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE)
    return [name for name in names if (runtime / name).is_file()]


def sources_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".h", ".cpp"))


def check_runtime(runtime: Path) -> list[str]:
    uses: dict[str, set[str]] = {}
    for source in sources_in(runtime):
        folder = source.relative_to(runtime).parts[0]
        used = {name.split("/")[0] for name in runtime_includes(source, runtime)}
        uses.setdefault(folder, set()).update(used - {folder})
    faults = [f"tiling includes {other}" for other in sorted(uses["tiling"] - {"base"})]
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        faults.append("a cycle: " + " <- ".join(cycle.args[1]))
    return faults


def check_compiler(compiler: Path, runtime: Path) -> list[str]:
    faults = []
    pending = sources_in(compiler)
    for source in pending:
        for name in runtime_includes(source, runtime):
            if not FOR_COMPILER.fullmatch(name):
                faults.append(f"the compiler reaches {name} through {source.name}")
            elif runtime / name not in pending:
                pending.append(runtime / name)
    return faults


def main() -> int:
    root = Path(sys.argv[1])
    faults = check_runtime(root / "runtime") + check_compiler(root / "compiler", root / "runtime")
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
