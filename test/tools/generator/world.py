"""What all parts of one program agree on."""

from dataclasses import dataclass, field

from generator.choices import Choices
from generator.dialect import Dialect
from generator.scope import Scope

KINDS = {
    "double": "F64",
    "float": "F32",
    "long long": "I64",
    "int": "I32",
    "unsigned": "U32",
    "short": "I16",
    "unsigned char": "U8",
}


def is_real(cell: str) -> bool:
    return cell in ("double", "float")


def plus(text: str, amount: int) -> str:
    if text.isdigit():
        return str(int(text) + amount)
    return f"{text} {'+' if amount > 0 else '-'} {abs(amount)}" if amount else text


def tight(text: str) -> str:
    return f"({text})" if " " in text else text


def product(factors: list[str]) -> str:
    return " * ".join(map(tight, factors)) or "1"


@dataclass(frozen=True)
class Shape:
    """How an array is laid out and indexed."""

    cell: str
    layout: str
    """flat, vla, static or rows."""
    axes: tuple[int, ...]
    before: tuple[int, ...]
    after: tuple[int, ...]
    """The cells beyond the grid, for each of the grid's axes."""
    members: int = 0
    spelling: str = "nested"
    holder: str = "pointer"
    """Or the C++ object that owns the cells: vector, unique_ptr, array or class."""

    def start(self, base: str) -> str:
        """A pointer to the first cell or row."""
        return base + {"pointer": "", "unique_ptr": ".get()"}.get(self.holder, ".data()")


@dataclass(frozen=True)
class View:
    """One level of an array."""

    shape: Shape
    base: str
    level: str | None = None
    member: int = 0

    @property
    def start(self) -> str:
        return self.shape.start(self.base)


@dataclass(frozen=True)
class Scalar:
    text: str
    kind: str
    label: str = ""
    """Its name in the output."""


@dataclass(frozen=True)
class Result(Scalar):
    """A reduction over the grid. The terms of a sum are never negative."""

    is_sum: bool = False
    is_running: bool = False
    """Whether it goes on from step to step."""
    has_open_order: bool = False
    """Whether a team combines it, in an order that even the plain build does not fix."""


@dataclass
class Field:
    scheme: str
    old: list[View]
    """The latest level first."""
    new: View
    names: list[str]


@dataclass
class World:
    scope: Scope
    dialect: Dialect
    dimensions: int
    cell: str
    index: str
    radius: int
    accuracy: str
    """exact, default or relaxed."""
    linear: bool
    """Whether the program aims at steps that can be skipped."""
    constant_sizes: bool
    walls: list[str]
    """What a read beyond each axis does: clamp, wrap, mirror, zero, or zero by a mask."""
    holder: str
    """That of most arrays."""
    loop_place: str
    """Where the time loop stands: main, function, method or lambda."""
    sum_feeds_cells: bool
    watches_exceptions: bool
    """If so, only what `hazards` adds may give an infinity or a NaN."""
    data: str = "UNIFORM"
    uncoupled_axis: int | None = None
    """An axis along which a linear step reads no neighbour."""
    fields: list[Field] = field(default_factory=list)
    weights: list[Scalar] = field(default_factory=list)
    """What sweeps multiply by. Each may be made smaller."""
    results: list[Result] = field(default_factory=list)
    counters: list[Scalar] = field(default_factory=list)
    """Other scalars that the steps change."""
    time: str = "$t"
    """From 0 to two more than the number of steps."""
    may_continue: bool = False
    least_size: int = 1
    has_float: bool = False
    may_overlap: bool = False
    refreshes_walls: bool = False
    replayed_sums: list[str] = field(default_factory=list)
    """The labels of sums that statements between tiled steps print."""
    has_ties: bool = False
    """Whether the last bit of a cell can change much, so that no jump could be judged."""

    @property
    def is_bitwise(self) -> bool:
        """Whether the cells keep every bit, so that a step need not be continuous in them."""
        return not (self.accuracy == "relaxed" or self.linear or self.sum_feeds_cells)

    def may_decide(self, result: Result) -> bool:
        """Whether output may depend on it. A `float` sum in another order differs too much."""
        is_reordered = result.has_open_order or self.accuracy != "exact"
        return not (result.is_sum and result.kind == "float" and is_reordered)

    @property
    def axes(self) -> range:
        return range(self.dimensions)

    @property
    def is_signed(self) -> bool:
        return self.index in ("int", "long", "short")

    def size(self, axis: int) -> str:
        return f"{self.scope.prefix}N{axis}" if self.constant_sizes else f"$n{axis}"

    def need(self, size: int) -> None:
        """Keeps every axis at least so long, for the program to be valid C."""
        self.least_size = max(self.least_size, size)

    def views(self) -> list[View]:
        return [view for each in self.fields for view in [*each.old, each.new]]

    def any_view(self, c: Choices) -> View:
        return c.pick("array", *self.views())
