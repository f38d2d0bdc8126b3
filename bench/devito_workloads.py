"""The speed programs in Devito. usage: devito_workloads.py NAME SIDE STEPS

It needs a Python that has Devito, and prints as probe.h does.
"""

import math
import sys
import time
from typing import Any

import numpy as np
from devito import Eq, Function, Grid, Operator, SubDomain, TimeFunction

Symbolic = Any

# Axes, radius, arrays of weights, and the range of their values.
SHAPES = {
    "heat1d": (1, 1, 0, 0.0, 0.0),
    "heat2d": (2, 1, 0, 0.0, 0.0),
    "heat3d": (3, 1, 0, 0.0, 0.0),
    "wave2d_cross": (2, 2, 0, 0.0, 0.0),
    "wave3d_25pt": (3, 4, 1, 0.05, 0.1),
    "variable_7pt": (3, 1, 7, 0.14, 0.145),
    "variable_25pt": (3, 4, 13, 0.039, 0.041),
}


def noise(shape: tuple[int, ...], first: int, seed: int) -> Symbolic:
    """The values of probe.h's `noise` from index `first` on."""
    x = np.arange(first + 1, first + 1 + math.prod(shape), dtype=np.uint64)
    x = x * np.uint64(6364136223846793005) + np.uint64(seed * 1442695040888963407 % 2**64)
    x = (x ^ (x >> np.uint64(31))) * np.uint64(2862933555777941757)
    return (((x ^ (x >> np.uint64(29))) >> np.uint64(11)) / 2.0**53).reshape(shape)


def update(name: str, u: Symbolic, c: list[Symbolic]) -> Symbolic:
    axes = u.grid.dimensions

    def at(axis: int, offset: int) -> Symbolic:
        return u.subs(axes[axis], axes[axis] + offset * axes[axis].spacing)

    def ring(r: int) -> Symbolic:
        return sum(at(axis, -r) + at(axis, r) for axis in range(len(axes)))

    if name.startswith("heat"):
        centre = 0.25 if len(axes) == 3 else 0.5
        return centre * u + (1 - centre) / (2 * len(axes)) * ring(1)
    if name == "wave2d_cross":
        return 1.25 * u - u.forward + 0.2 * ring(1) - 0.0125 * ring(2)
    if name == "wave3d_25pt":
        rings = 8 / 5 * ring(1) - 0.2 * ring(2) + 8 / 315 * ring(3) - 1 / 560 * ring(4)
        return 2 * u - u.forward + c[0] * (-205 / 24 * u + rings)
    if name == "variable_7pt":
        return c[0] * u + sum(c[1 + k] * at(k // 2, 2 * (k % 2) - 1) for k in range(6))
    pairs = [at(axis, -r) + at(axis, r) for r in range(1, 5) for axis in range(3)]
    return c[0] * u + sum(weight * pair for weight, pair in zip(c[1:], pairs, strict=True))


def main(name: str, side: int, steps: int) -> None:
    axes, radius, arrays, least, greatest = SHAPES[name]
    shape = (side,) * axes

    class Interior(SubDomain):  # type: ignore[misc]
        name = "updated"

        def define(self, dimensions: Symbolic) -> Symbolic:
            return {axis: ("middle", radius, radius) for axis in dimensions}

    grid = Grid(shape=shape, dtype=np.float64)
    # Two levels, as in the C programs, where a wave overwrites its oldest.
    u = TimeFunction(name="u", grid=grid, time_order=1, space_order=radius)
    u.data[0] = u.data[1] = 1 + noise(shape, 0, seed=1)
    weights = [Function(name=f"c{k}", grid=grid, space_order=0) for k in range(arrays)]
    for k, weight in enumerate(weights):
        weight.data[:] = least + (greatest - least) * noise(shape, k * side**axes, seed=2)

    operator = Operator(Eq(u.forward, update(name, u, weights), subdomain=Interior(grid=grid)))
    _ = operator.cfunction  # Compiles it, outside the timing.
    start = time.perf_counter()
    operator.apply(time_m=0, time_M=steps - 1)
    print(f"elapsed {time.perf_counter() - start:.6f}", file=sys.stderr)

    cells = np.array(u.data[steps % 2]).ravel()
    print("@ cells -")
    for value in cells[:: 1 if cells.size <= 50000 else cells.size // 50000 * 2 + 1]:
        print(f"{value:.17g}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
