"""Prints a program that is large in one respect: large_programs.py KIND SIZE."""

import itertools
import sys
from collections.abc import Callable, Iterable

COUNTERS = "ijk"


def cell(array: str, offset: Iterable[int]) -> str:
    return array + "".join(f"[{x}{d:+}]" for x, d in zip(COUNTERS, offset, strict=False))


def weighted(offsets: Iterable[tuple[int, ...]], array: str = "u") -> str:
    return " + ".join(f"{1 / (9 + k):.6} * {cell(array, at)}" for k, at in enumerate(offsets))


def nest(axes: int, radius: int, statement: str) -> str:
    loops = (f"for (int {x} = {radius}; {x} < n - {radius}; {x}++)\n" for x in COUNTERS[:axes])
    return "".join(loops) + statement + "\n"


def solver(axes: int, step: str, name: str = "solve", arrays: Iterable[str] = ()) -> str:
    rows = "[n]" * (axes - 1)
    grids = ", ".join(f"double (*{array}){rows}" for array in ["u", "v", *arrays])
    return (
        f"void {name}(int n, int steps, {grids}) {{\n#pragma stencil\n"
        f"for (int t = 0; t < steps; t++) {{\n{step}"
        f"double (*old){rows} = u;\nu = v, v = old;\n}}\n}}\n"
    )


def cross(axes: int, radius: int) -> list[tuple[int, ...]]:
    arms = itertools.product(range(axes), range(-radius, radius + 1))
    return sorted({tuple(d * (a == axis) for a in range(axes)) for axis, d in arms})


def plain(value: str, name: str = "solve") -> str:
    return solver(2, nest(2, 1, f"v[i][j] = {value};"), name)


def star(radius: int) -> str:
    """A cross in three dimensions, by its radius."""
    return solver(3, nest(3, radius, f"v[i][j][k] = {weighted(cross(3, radius))};"))


def box(radius: int, axes: int = 2) -> str:
    """A full square, by its radius."""
    taps = weighted(itertools.product(range(-radius, radius + 1), repeat=axes))
    return solver(axes, nest(axes, radius, f"{cell('v', [0] * axes)} = {taps};"))


def cube(radius: int) -> str:
    """A full cube, by its radius."""
    return box(radius, 3)


def stages(count: int) -> str:
    """A chain of sweeps, each of which reads the array of the one before."""
    arrays = ["u", *(f"w{k}" for k in range(count - 1)), "v"]
    step = "".join(
        nest(2, 1, f"{to}[i][j] = {weighted(cross(2, 1), source)};")
        for source, to in itertools.pairwise(arrays)
    )
    return solver(2, step, arrays=arrays[1:-1])


def long_step(count: int) -> str:
    """Sweeps through 100 arrays, each after the updates of its source's four edges."""
    arrays = ["u", *(f"w{k}" for k in range(98)), "v"]
    step = ""
    for k in range(count // 5):
        source, to = arrays[k % 100], arrays[(k + 1) % 100]
        for edge, inside in ("0", "1"), ("n - 1", "n - 2"):
            step += nest(1, 1, f"{source}[{edge}][i] = {source}[{inside}][i];")
            step += nest(1, 1, f"{source}[i][{edge}] = {source}[i][{inside}];")
        value = f"{weighted(cross(2, 1), source)} + {k + 1}e-4 * {arrays[k * 7 % 100]}[i][j]"
        step += nest(2, 1, f"{to}[i][j] = {value};")
    return solver(2, step, arrays=arrays[1:-1])


def terms(count: int) -> str:
    """Products of neighbours, in sums of ten."""
    taps = [cell("u", at) for at in cross(2, 1)]
    products = [f"{k + 2}e-3 * {taps[k % 5]} * {taps[k // 5 % 5]}" for k in range(count)]
    sums = (" + ".join(products[k : k + 10]) for k in range(0, count, 10))
    return solver(
        2,
        nest(2, 1, "{ double s = 0;\n" + "".join(f"s += {x};\n" for x in sums) + "v[i][j] = s; }"),
    )


def depth(count: int) -> str:
    """One expression, by the depth of its tree."""
    return plain(" + ".join(f"{k + 2}e-3 * u[i][j{k % 3 - 1:+}]" for k in range(count)))


def calls(count: int) -> str:
    """Functions that call each other, by their depth."""
    chain = "static double f1(double x) { return x * x; }\n" + "".join(
        f"static double f{k + 1}(double x) {{ return 0.5 * f{k}(x) + x; }}\n"
        for k in range(1, count)
    )
    return chain + plain(f"f{count}({weighted(cross(2, 1))})")


def regions(count: int) -> str:
    """Marked loops in one file."""
    return "".join(plain(weighted(cross(2, 1)), f"solve{k}") for k in range(count))


KINDS: dict[str, Callable[[int], str]] = {
    "star": star,
    "box": box,
    "cube": cube,
    "stages": stages,
    "long-step": long_step,
    "terms": terms,
    "depth": depth,
    "calls": calls,
    "regions": regions,
}

if __name__ == "__main__":
    print(KINDS[sys.argv[1]](int(sys.argv[2])))
