"""Random decisions that can be undone one at a time."""

import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Choices:
    """Each decision has a path, and depends on that and the seed alone.

    So changing one leaves the others as they were. Every decision at or below a path in
    `plain` takes its first option, which is the simplest.
    """

    seed: int
    plain: frozenset[str] = frozenset()
    path: str = ""
    is_plain: bool = False
    boldness: float = 0
    """From 0 to 1: how far rare options are made as likely as common ones."""
    taken: list[str] = field(default_factory=list)
    """The paths of the decisions that took another option than their first."""

    def __truediv__(self, name: str | int) -> "Choices":
        path = f"{self.path}/{name}"
        return replace(self, path=path, is_plain=self.is_plain or path in self.plain)

    @property
    def tag(self) -> int:
        """A number for this path, so that the same decisions give the same names."""
        return zlib.crc32(self.path.encode()) % 10000

    def weighted(self, name: str, weights: Mapping[T, float]) -> T:
        path, options = f"{self.path}/{name}", list(weights)
        if self.is_plain or path in self.plain:
            return options[0]
        weights = {option: weight ** (1 - self.boldness) for option, weight in weights.items()}
        digest = hashlib.blake2b(f"{self.seed}{path}".encode(), digest_size=6).digest()
        rest = int.from_bytes(digest) / 2**48 * sum(weights.values())
        for option in options:
            rest -= weights[option]
            if rest < 0:
                break
        if option != options[0]:
            self.taken.append(path)
        return option

    def pick(self, name: str, *options: T) -> T:
        return options[self.between(name, 0, len(options) - 1)]

    def between(self, name: str, low: int, high: int) -> int:
        return self.weighted(name, dict.fromkeys(range(low, high + 1), 1.0))

    def chance(self, name: str, share: float) -> bool:
        return self.weighted(name, {False: 1 - share, True: share})
