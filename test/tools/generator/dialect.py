"""The language of a batch: the programs that share a file and a build."""

from dataclasses import dataclass

from generator.choices import Choices

BATCH = 10


@dataclass(frozen=True)
class Dialect:
    cxx: bool
    openmp: bool
    """Whether the programs' own OpenMP pragmas take effect."""
    streams: bool
    """Whether they may use <iostream>, which takes longer to compile than a program."""

    @property
    def language(self) -> str:
        return "C++" if self.cxx else "C"

    @property
    def suffix(self) -> str:
        return ".cpp" if self.cxx else ".c"


def dialect_of(seed: int) -> Dialect:
    """Two batches in every five are C++, and one in every three has OpenMP."""
    batch = seed // BATCH
    cxx = batch % 5 in (1, 3)
    return Dialect(cxx, batch % 3 == 2, cxx and Choices(batch).chance("streams", 0.4))
