"""What all parts of one program agree on."""

from dataclasses import dataclass, field

from generator.choices import Choices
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


@dataclass(frozen=True)
class View:
    """One level of an array."""

    shape: Shape
    base: str
    level: str | None = None
    member: int = 0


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
    dimensions: int
    cell: str
    index: str
    radius: int
    exact: bool
    linear: bool
    """Whether the program aims at steps that can be skipped."""
    constant_sizes: bool
    walls: list[str]
    """What a read beyond each axis does: clamp, wrap, mirror, zero, or zero by a mask."""
    fields: list[Field] = field(default_factory=list)
    time: str = "$t"
    """From 0 to two more than the number of steps."""
    may_continue: bool = False
    least_size: int = 1
    has_float: bool = False
    may_overlap: bool = False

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
