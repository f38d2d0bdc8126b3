"""Prints the processor time that programs of the usual size, and of ten times it, take to build."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SIZES = {
    "star": (1, 10),
    "box": (2, 8),
    "stages": (4, 40),
    "long-step": (100, 1000),
    "terms": (30, 300),
    "calls": (3, 30),
    "regions": (1, 10),
}


def seconds(*command: str | Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, check=True)
    return spent() - before


def main() -> None:
    programs = ROOT / "build" / "bin"
    print("| Kind | Size | `stencilc` | `stencil-cc -O3` |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "large.c"), Path(folder, "output")
        for kind, sizes in SIZES.items():
            for size in sizes:
                writer: list[str | Path] = [
                    sys.executable,
                    ROOT / "test/tools/large_programs.py",
                    kind,
                    str(size),
                ]
                source.write_bytes(subprocess.run(writer, check=True, capture_output=True).stdout)
                alone = seconds(programs / "stencilc", "--strict", source, "-o", output)
                whole = seconds(
                    programs / "stencil-cc", "-O3", "-march=native", "-c", source, "-o", output
                )
                print(f"| {kind} | {size} | {alone:.2f} s | {whole:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
