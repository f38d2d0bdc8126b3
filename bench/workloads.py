"""The programs that are timed, at sizes far beyond any cache."""

from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Workload:
    name: str
    group: str
    sources: tuple[Path, ...]
    arguments: tuple[str, ...]
    points: int  # updated in one step
    steps: int
    operations: int  # in one update; a fused multiply-add is one
    is_float: bool = False

    @property
    def updates(self) -> int:
        return self.points * self.steps

    @property
    def tolerance(self) -> float:
        return 1e-4 if self.is_float else 1e-10


def cube(name: str, side: int, axes: int, radius: int, steps: int, operations: int) -> Workload:
    """A program whose arguments are the side of its grid and the step count."""
    source, group = BENCH.parent / "test/programs/speed" / f"{name}.c", "speed"
    if not source.exists():
        source, group = BENCH / "programs" / f"{name}.c", "similar"
    return Workload(
        name,
        group,
        (source,),
        (str(side), str(steps)),
        (side - 2 * radius) ** axes,
        steps,
        operations,
        is_float=name.endswith("float"),
    )


def real(sources: str, arguments: str, points: int, steps: int, operations: int) -> Workload:
    paths = tuple(BENCH / "programs" / name for name in sources.split())
    name = paths[0].stem
    words = tuple(arguments.split())
    return Workload(name, "real", paths, words, points, steps, operations, name == "seismic")


WORKLOADS = [
    cube("heat1d", side=16_000_000, axes=1, radius=1, steps=200, operations=3),
    cube("heat2d", side=4096, axes=2, radius=1, steps=200, operations=5),
    cube("heat3d", side=384, axes=3, radius=1, steps=50, operations=7),
    cube("wave2d_cross", side=4000, axes=2, radius=2, steps=100, operations=9),
    cube("wave3d_25pt", side=320, axes=3, radius=4, steps=30, operations=27),
    cube("variable_7pt", side=250, axes=3, radius=1, steps=40, operations=7),
    cube("variable_25pt", side=224, axes=3, radius=4, steps=24, operations=25),
    cube("heat2d_float", side=4096, axes=2, radius=1, steps=200, operations=5),
    cube("heat3d_float", side=383, axes=3, radius=1, steps=60, operations=7),
    cube("box9", side=4001, axes=2, radius=1, steps=100, operations=9),
    cube("box27", side=256, axes=3, radius=1, steps=50, operations=27),
    cube("copy_back", side=4096, axes=2, radius=1, steps=60, operations=5),
    real("seismic.c", "4000 4100 150", points=3998 * 4098, steps=150, operations=6),
    real("staggered.c", "3000 3100 60", points=3000 * 3100, steps=60, operations=8),
    real("clamped.c", "256 250 260 50", points=256 * 250 * 260, steps=50, operations=9),
    real("ghost.c", "4000 4100 80", points=3998 * 4098, steps=80, operations=10),
    real("periodic.c", "3000 3100 30", points=3000 * 3100, steps=30, operations=17),
    real(
        "two_files.c parts/field.c", "4000 4100 100 50", points=4000 * 4100, steps=100, operations=5
    ),
    real("convergence.c", "4000 4100 1e-3 30", points=3998 * 4098, steps=30, operations=7),
]
