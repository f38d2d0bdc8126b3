"""What one run of a program shows, case by case."""

import re
import struct
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite

HEADER = struct.Struct("8q")
FORMATS = "dfqiIhB"
"""For each of the harness's kinds."""
REAL = re.compile(r"(\w+)=([-+]?(?:0x[\da-f.]+p[-+]\d+|[\d.]+(?:e[-+]\d+)?|inf|nan))")


@dataclass
class Array:
    snapshot: int
    number: int
    kind: int
    extents: tuple[int, ...]
    """Zeros, unless it holds levels of a field."""
    members: int
    contents: bytes

    @property
    def is_real(self) -> bool:
        return FORMATS[self.kind] in "df"

    @cached_property
    def cells(self) -> tuple[float, ...]:
        count = len(self.contents) // struct.calcsize(FORMATS[self.kind])
        return struct.unpack(f"{count}{FORMATS[self.kind]}", self.contents)

    @cached_property
    def largest(self) -> float:
        return max(map(abs, filter(isfinite, self.cells)), default=0)


@dataclass
class Output:
    text: str = ""
    """Standard output, and then the program's own standard error."""
    arrays: list[Array] = field(default_factory=list)
    log: list[dict[str, str]] = field(default_factory=list)
    verified: list[dict[str, str]] = field(default_factory=list)

    @cached_property
    def words(self) -> list[str]:
        """The lines, without the values of reals."""
        return REAL.sub(r"\1=", self.text).splitlines()

    @cached_property
    def reals(self) -> list[tuple[str, float]]:
        return [
            (label, float.fromhex(text) if "x" in text else float(text))
            for label, text in REAL.findall(self.text)
        ]

    def last_value(self, label: str) -> float | None:
        integers = re.findall(rf"\b{label} \+?(-?\d+)$", self.text, flags=re.MULTILINE)
        values = [value for name, value in self.reals if name == label] or [*map(float, integers)]
        return values[-1] if values else None

    def grids(self, snapshot: int | None = None) -> list[Array]:
        return [a for a in self.arrays if a.extents[0] and snapshot in (None, a.snapshot)]


def split_cases(text: str) -> dict[int, str]:
    parts = re.split(r"^case (\d+)\n", text, flags=re.MULTILINE)
    return dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))


def parse(stdout: str, stderr: str, record: bytes) -> dict[int, Output]:
    outputs = {number: Output(text) for number, text in split_cases(stdout).items()}
    for number, text in split_cases(stderr).items():
        output = outputs[number]
        output.text += "standard error:\n"
        for line in text.splitlines(keepends=True):
            if line.startswith("stencilc: verify "):
                output.verified.append(dict(re.findall(r"(\S+?)=(\S+)", line)))
            elif line.startswith("stencilc: region="):
                output.log.append(dict(re.findall(r"(\S+?)=(\S+)", line)))
            elif not line.startswith("stencilc: probe "):
                output.text += line
    place = 0
    while place < len(record):
        case, snapshot, kind, count, *extents, members = HEADER.unpack_from(record, place)
        start = place + HEADER.size
        place = start + count * struct.calcsize(FORMATS[kind])
        arrays = outputs[case].arrays
        number = arrays[-1].number + 1 if arrays and arrays[-1].snapshot == snapshot else 0
        arrays.append(Array(snapshot, number, kind, tuple(extents), members, record[start:place]))
    return outputs
