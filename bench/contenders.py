"""How each tool builds and runs a workload."""

import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import probe
from workloads import BENCH, Workload

FLAGS = ["-O3", "-march=native", probe.INCLUDE]


@dataclass(frozen=True)
class Setup:
    """Where the tools are. A peer that was not found is None."""

    cc: str
    stencil_cc: Path
    clang: str | None
    pluto: str | None
    devito: str | None
    girih: str | None
    tune: bool
    flags: list[str]


@dataclass(frozen=True)
class Candidate:
    """One configuration of a tool, ready to run."""

    command: list[str | Path]
    setting: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    runs_our_program: bool = True


def compile_c(compiler: list[str | Path], words: list[str | Path], program: Path) -> Path:
    probe.run([*compiler, *words, "-o", program, "-lm"])
    return program


def plain(setup: Setup, workload: Workload, folder: Path, *flags: str) -> list[Candidate]:
    program = compile_c([setup.cc, *setup.flags, *flags], [*workload.sources], folder / "program")
    return [Candidate([program, *workload.arguments])]


def serial(setup: Setup, workload: Workload, folder: Path) -> list[Candidate]:
    return plain(setup, workload, folder, "-fopenmp-simd")


def openmp(setup: Setup, workload: Workload, folder: Path) -> list[Candidate]:
    return plain(setup, workload, folder, "-fopenmp")


def stencilc(setup: Setup, workload: Workload, folder: Path) -> list[Candidate]:
    # Skipped steps would say nothing about the speed of computing them.
    words = [*FLAGS, "-fopenmp", "-Xstencilc", "--no-fast-forward"]
    program = folder / "program"
    probe.run(
        [setup.stencil_cc, *words, *workload.sources, "-o", program, "-lm"], STENCILC_CC=setup.cc
    )
    return [Candidate([program, *workload.arguments], environment={"STENCILC_LOG": "1"})]


def write_affine_loop(workload: Workload, folder: Path) -> Path:
    side, steps = workload.arguments
    text = (BENCH / "affine" / f"{workload.name}.c").read_text()
    loop = folder / "loop.c"
    loop.write_text(f"#define N {side}\n#define T {steps}\n{text}")
    return loop


def compile_affine(compiler: list[str | Path], loop: Path) -> Path:
    words: list[str | Path] = [f'-DLOOP="{loop}"', BENCH / "affine/main.c"]
    return compile_c(compiler, words, loop.parent / "program")


def polly(setup: Setup, workload: Workload, folder: Path) -> list[Candidate]:
    if not setup.clang or workload.group != "speed":
        return []
    enable = ["-mllvm", "-polly", "-mllvm", "-polly-parallel", "-lgomp"]
    loop = write_affine_loop(workload, folder)
    return [Candidate([compile_affine([setup.clang, *setup.flags, *enable], loop)])]


# Tile sizes to try. Without --tune only the first runs: the best that was found
# on the machine of docs/performance.md.
PLUTO_TILES = {
    "heat1d": ["1024 1024", "4096 4096", "16384 16384"],
    "heat2d": ["64 64 256", "32 32 1024", "64 64 1024"],
    "heat3d": ["32 32 8 1000", "16 16 16 1000", "16 16 4 1000", "32 32 32 1000"],
    "wave2d_cross": ["128 128 256", "64 64 1024", "64 64 256"],
    "wave3d_25pt": ["32 32 16 1000", "64 64 8 1000", "32 32 32 1000"],
    "variable_7pt": ["16 16 16 1000", "16 16 8 1000", "32 32 8 1000"],
    "variable_25pt": ["16 16 16 1000", "32 32 8 1000", "32 32 16 1000"],
}


def pluto(setup: Setup, workload: Workload, folder: Path) -> list[Candidate]:
    if not setup.pluto or workload.group != "speed":
        return []
    candidates = []
    for sizes in PLUTO_TILES[workload.name][: None if setup.tune else 1]:
        home = folder / sizes.replace(" ", "-")
        home.mkdir()
        write_affine_loop(workload, home)
        (home / "tile.sizes").write_text(sizes + "\n")
        options = ["--pet", "--tile", "--parallel", "--nounrolljam", "loop.c", "-o", "tiled.c"]
        probe.run(["env", "-C", home, setup.pluto, *options])
        # Pluto marks its vector loops in the words of Intel's compiler.
        tiled = home / "tiled.c"
        text = tiled.read_text().replace("#pragma vector always", "")
        tiled.write_text(text.replace("#pragma ivdep", "#pragma GCC ivdep"))
        program = compile_affine([setup.cc, *setup.flags, "-fopenmp"], tiled)
        candidates.append(Candidate([program], setting=f"tiles {sizes}"))
    return candidates


def devito(setup: Setup, workload: Workload, folder: Path) -> list[Candidate]:
    if not setup.devito or workload.group != "speed":
        return []
    script = BENCH / "devito_workloads.py"
    environment = {
        "DEVITO_LANGUAGE": "openmp",
        "DEVITO_ARCH": "gcc",
        "DEVITO_LOGGING": "ERROR",
        "TMPDIR": str(folder),
    }
    return [Candidate([setup.devito, script, workload.name, *workload.arguments], "", environment)]


# Girih's kernel of the same shape, its radius, and pairs of a diamond's height
# and a number of wavefronts, the best first.
GIRIH_KERNELS = {
    "heat3d": (1, 1, [(7, 2), (3, 4), (15, 4)]),
    "wave3d_25pt": (0, 4, [(1, 4), (3, 4)]),
    "variable_7pt": (5, 1, [(7, 2), (3, 2), (11, 2)]),
    "variable_25pt": (4, 4, [(3, 4), (1, 4)]),
}


def girih(setup: Setup, workload: Workload, _folder: Path) -> list[Candidate]:
    if not setup.girih or workload.name not in GIRIH_KERNELS:
        return []
    kernel, radius, shapes = GIRIH_KERNELS[workload.name]
    side = int(workload.arguments[0]) - 2 * radius
    candidates = []
    for height, wavefronts in shapes[: None if setup.tune else 1]:
        width = 2 * radius * (height + 1)
        options = (
            f"--nx {side} --ny {round(side / width) * width} --nz {side} --nt {workload.steps}"
            f" --target-kernel {kernel} --target-ts 2 --mwd-type 0 --n-tests 1 --t-dim {height}"
            f" --num-wavefronts {wavefronts} --thread-group-size 1 --thx 1 --thy 1 --thz 1"
        )
        # It is an MPI program; one process needs no network.
        alone = {"OMPI_MCA_btl": "self", "OMPI_MCA_pml": "ob1"}
        alone["OMPI_MCA_ess_singleton_isolated"] = "1"
        setting = f"diamond width {width}, {wavefronts} wavefronts"
        candidates.append(Candidate([setup.girih, *options.split()], setting, alone, False))
    return candidates


CONTENDERS: dict[str, Callable[[Setup, Workload, Path], list[Candidate]]] = {
    "serial": serial,
    "OpenMP": openmp,
    "Polly": polly,
    "Devito": devito,
    "Pluto": pluto,
    "Girih": girih,
    "stencilc": stencilc,
}


def updates_per_second(candidate: Candidate, workload: Workload, done: probe.Finished) -> float:
    if candidate.runs_our_program:
        if seconds := re.search(r"^elapsed (\S+)", done.stderr, re.M):
            return workload.updates / float(seconds[1])
    elif millions := re.search(r"Total RANK0 MStencil/s MAX: *(\S+)", done.stdout):
        return float(millions[1]) * 1e6
    raise probe.Failure(f"it printed no time:\n{done.stderr}")


def succeeds(command: list[str]) -> bool:
    try:
        probe.run(command)
    except probe.Failure:
        return False
    return True


def find_polly(name: str) -> str | None:
    test = [name, "-O3", "-mllvm", "-polly", "-xc", "-S", "/dev/null", "-o", "-"]
    return name if succeeds(test) else None


def find_devito(python: str | None) -> str | None:
    python = python or sys.executable
    return python if succeeds([python, "-c", "import devito"]) else None


def find_program(name: str) -> str | None:
    found = shutil.which(name)
    return found and str(Path(found).absolute())
