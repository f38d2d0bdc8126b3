"""Judges a run by what its accuracy level promises. docs/testing.md gives the rules."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from math import copysign, isfinite, isnan, prod

from generator.output import Array, Output
from generator.program import Case, Program


class Jump(Enum):
    """How steps may have been skipped."""

    NONE = 0
    UNFORCED = 1
    FORCED = 2


@dataclass(frozen=True)
class Difference:
    fault: str
    details: str


class IllConditionedError(Exception):
    """An error within the promise could change what the program decides."""


def is_same(a: float, b: float) -> bool:
    return (isnan(a) and isnan(b)) or (a == b and copysign(1, a) == copysign(1, b))


def spread(value: float, others: Sequence[float]) -> float:
    return sum(filter(isfinite, (abs(other - value) for other in others)))


class Oracle:
    """Compares runs of one case with the plain build's, which is `wanted`."""

    def __init__(self, program: Program, case: Case, wanted: Output, jump: Jump) -> None:
        w = self.world = program.world
        self.sums, self.case, self.wanted = program.sums, case, wanted
        keeps_bits = jump is Jump.NONE and w.accuracy != "relaxed" and not w.sum_feeds_cells
        self.bound = 0 if keeps_bits else 1e-5 if w.has_float else 1e-11
        """Of an error, over the largest value."""
        judges_cells = jump is Jump.UNFORCED and w.accuracy == "default"
        self.local_bound = (1e-5 if w.has_float else 1e-7) if judges_cells else None
        """Of a cell's error, over the largest value that its update reads."""
        self.perturbed: list[Output] = []

    def judge(self, got: Output, perturb: Callable[[str, float], Output]) -> Difference | None:
        """`perturb` runs the plain build with another rounding mode, and its thresholds moved.

        The promises are about exact arithmetic, from which the plain build strays too. Rounding
        up and rounding down show by how much.
        """
        found = self.compare(got)
        if not found or not self.bound:
            return found
        slack = [self.allowance(label, value) for label, value in self.wanted.reals]
        nudge = max(filter(isfinite, [self.bound * self.scale(), *slack]))
        self.perturbed = [perturb("up", -nudge), perturb("down", nudge)]
        if any(each.words != self.wanted.words for each in self.perturbed):
            raise IllConditionedError
        return self.compare(got)

    def compare(self, got: Output) -> Difference | None:
        lines = itertools.zip_longest(self.wanted.words, got.words)
        for number, (plain, ours) in enumerate(lines, 1):
            if plain != ours:
                return Difference("text", f"line {number} is {ours!r}, not {plain!r}")
        for place, ((label, a), (_, b)) in enumerate(
            zip(self.wanted.reals, got.reals, strict=True)
        ):
            if not is_same(a, b):
                allowed = self.allowance(label, a)
                allowed += spread(a, [each.reals[place][1] for each in self.perturbed])
                if not (isfinite(a) and allowed and abs(a - b) <= allowed):
                    return Difference("scalar", f"{label} is {b!r}, not {a!r}")
        if len(got.arrays) != len(self.wanted.arrays):
            return Difference("array", "another number of arrays was shown")
        return next(filter(None, map(self.compare_array, itertools.count(), got.arrays)), None)

    def scale(self, snapshot: int | None = None) -> float:
        """The largest value. A step that is not linear also works with constants near 1."""
        least = 0 if self.world.linear else 1
        return max([least, *(grid.largest for grid in self.wanted.grids(snapshot))])

    def allowance(self, label: str, value: float) -> float:
        """How far a real scalar may be from the plain build's."""
        inherited = self.bound and self.bound * max(self.scale(), abs(value))
        total = self.sums.get(label)
        if not total:
            return 2 * inherited  # It may be the difference of two cells.
        terms = 2 * prod(self.case.sizes) * (self.case.steps + 3 if total.is_running else 1)
        keeps_order = self.world.accuracy == "exact" and not total.has_open_order
        # Each order of n terms of one sign is within n roundings of their true sum.
        epsilon = 0 if keeps_order else 2**-23 if total.kind == "float" else 2**-52
        return inherited + terms * (
            epsilon * abs(value) + (self.bound and self.bound * self.scale())
        )

    def compare_array(self, place: int, got: Array) -> Difference | None:
        wanted = self.wanted.arrays[place]
        if wanted.contents == got.contents:
            return None
        allowed = 0.0
        if self.bound and wanted.is_real:
            allowed = self.bound * max(self.scale(wanted.snapshot), wanted.largest)
        others = [each.arrays[place].cells for each in self.perturbed if wanted.is_real]
        noise = [spread(cell, rest) for cell, *rest in zip(wanted.cells, *others, strict=True)]
        allowed += max(noise)
        for k, (a, b) in enumerate(zip(wanted.cells, got.cells, strict=True)):
            if is_same(a, b):
                continue
            where = f"array {wanted.number}[{k}] of snapshot {wanted.snapshot} is {b!r}, not {a!r}"
            if not (allowed and abs(a - b) <= allowed):
                return Difference("array", where)
            if self.local_bound and wanted.extents[0] and abs(a - b) > self.local_bound * abs(a):
                nearby = max(filter(isfinite, self.values_read(wanted, k)))
                own_noise = max(noise[near] for near in self.neighbours(wanted, k, wanted))
                if abs(a - b) > self.local_bound * nearby + own_noise:
                    return Difference("cell", f"{where}, among values of at most {nearby!r}")
        return None

    def values_read(self, array: Array, place: int) -> Iterator[float]:
        """The magnitudes round a cell, in every level."""
        for grid in self.wanted.grids(array.snapshot):
            if grid.extents == array.extents:
                yield from (abs(grid.cells[k]) for k in self.neighbours(array, place, grid))

    def neighbours(self, array: Array, place: int, grid: Array) -> Iterator[int]:
        """The places in `grid` that lie near a cell of `array`."""
        _, n1, n2 = array.extents
        volume = prod(array.extents)
        rest = place // array.members % volume
        point = rest // (n1 * n2), rest // n2 % n1, rest % n2
        spans = map(self.span, range(3), point, array.extents)
        for i, j, k in itertools.product(*spans):
            for level in range(0, len(grid.cells), volume * grid.members):
                first = level + ((i * n1 + j) * n2 + k) * grid.members
                yield from range(first, first + grid.members)

    def span(self, axis: int, index: int, extent: int) -> list[int]:
        """The indices that an update reads. At a boundary it may read either end of the axis."""
        w = self.world
        if axis >= w.dimensions or (axis == w.uncoupled_axis and not w.refreshes_walls):
            return [index]
        shapes = [view.shape for view in w.views()]
        rim = max(max(shape.before[axis], shape.after[axis]) for shape in shapes) + w.radius
        near = [*range(index - w.radius, index + w.radius + 1)]
        if min(index, extent - 1 - index) < rim:
            near += [*range(rim + 2), *range(extent - rim - 2, extent)]
        return [each for each in set(near) if 0 <= each < extent]

    def is_reordered(self, line: dict[str, str]) -> bool:
        """Whether a report shows no more than the rounding of a `float` sum as written."""
        return (
            self.world.has_float
            and self.world.accuracy != "exact"
            and float(line.get("worst-cell", 0)) == 0
            and line.get("worst-scalar-name", "").endswith(tuple(self.sums))
            and float(line["worst-scalar"]) <= prod(self.case.sizes) * 2**-24
        )

    def judge_verification(self, got: Output) -> Difference | None:
        """STENCILC_VERIFY compares with the loop as written, which has its own rounding errors."""
        rounding = (self.case.steps + 3) * (2**-23 if self.world.has_float else 2**-52)
        for line in got.verified:
            if line.get("verdict") == "different" and not (self.bound or self.is_reordered(line)):
                return Difference("verify", f"STENCILC_VERIFY reports {line}")
            if "relative" in line:
                relative, largest = float(line["relative"]), float(line["largest-difference"])
                allowed = self.bound and self.bound + rounding
                if not (relative <= allowed or largest <= allowed * self.scale()):
                    return Difference("verify", f"STENCILC_VERIFY reports {line}")
        return None
