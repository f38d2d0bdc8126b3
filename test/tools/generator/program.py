"""A whole program from a seed, and the files that hold several."""

import re
from dataclasses import dataclass, replace

from generator import (
    aliases,
    chains,
    control,
    functions,
    hazards,
    host,
    long_steps,
    shared_steps,
    stages,
    storage,
)
from generator.choices import Choices
from generator.control import Convergence
from generator.dialect import Dialect, dialect_of
from generator.effects import EFFECTS
from generator.facts import FACTS
from generator.idioms import IDIOMS
from generator.lifetimes import LIFETIMES, in_most_steps
from generator.near_misses import NEAR_MISSES
from generator.points import POINTS
from generator.scope import Scope
from generator.spellings import SPELLINGS
from generator.world import Result, World, is_real

ACCURACIES = {"exact": 3.0, "default": 5.0, "relaxed": 1.5}
HEADERS = {
    "assert.h": "assert",
    "errno.h": "errno",
    "math.h": "",
    "omp.h": "omp_get",
    "stdio.h": "",
    "stdlib.h": "(malloc|calloc|free|abort)\\(",
    "string.h": "mem(cpy|move|set)",
    "algorithm": "std::(max|min|copy|fill)",
    "array": "std::array",
    "iomanip": "std::setw",
    "iostream": "std::(cout|cerr|ostream)",
    "memory": "std::unique_ptr",
    "utility": "std::(swap|pair|move)",
    "vector": "std::vector",
}
"""Each header, and the text that needs it."""


@dataclass(frozen=True)
class Case:
    """The input of one run."""

    number: int
    sizes: tuple[int, ...]
    steps: int
    limit: float = 0
    is_tie: bool = False
    """Whether the stopping limit is the very value that the reduction takes in some step."""


LONG_CASE = 3
REPEATS = range(4, 12)
"""The numbers of the cases that enter the loop again, on the grid of an earlier one."""


@dataclass
class Program:
    seed: int
    dialect: Dialect
    text: str
    second_file: str
    library: str
    cases: list[Case]
    decisions: list[str]
    world: World
    convergence: Convergence | None

    @property
    def sums(self) -> dict[str, Result]:
        return {each.label: each for each in self.world.results if each.is_sum}


def choose_data(c: Choices, w: World) -> str:
    """A step that multiplies cells would overflow on large ones, so only some programs get them."""
    small = {"UNIFORM": 3 if w.linear else 10, "SIGNED": 1, "SPARSE": 1, "SOLID": 1, "TINY": 0.7}
    large = 2 if w.linear else 0.5 * (w.is_bitwise and not w.watches_exceptions)
    return c.weighted("data", small | {"SPOT": 0.7 + large, "GRADED": large, "PLATEAU": large})


def choose_world(c: Choices, accuracies: tuple[str, ...]) -> World:
    dialect = dialect_of(c.seed)
    dimensions = c.weighted("dimensions", {1: 4, 2: 5, 3: 1.5})
    accuracy = c.weighted("accuracy", ACCURACIES)
    if accuracy not in accuracies:
        accuracy = c.pick("other-accuracy", *accuracies)
    linear = accuracy != "exact" and c.chance("linear", 0.3)
    cells = {"double": 10.0, "float": 5}
    if not linear and accuracy != "relaxed":
        cells |= {"int": 1, "unsigned": 0.5, "unsigned char": 0.7, "short": 0.4, "long long": 0.4}
    cell = c.weighted("cell", cells)
    places = {"main": 5.0, "function": 2} | ({"method": 5, "lambda": 0.4} if dialect.cxx else {})
    place = c.weighted("loop-place", places)
    home = c.weighted("home", {"local": 6, "global": 1.5, "state": 30 if place == "method" else 2})
    wall = c.pick("wall", "clamp", "wrap", "wrap", "mirror", "zero", "mask")
    mixed = c.chance("mixed-walls", 0.25)
    holders = {"pointer": 4, "vector": 4, "class": 1.5, "unique_ptr": 0.5, "array": 0.6}
    holder = c.weighted("holder", holders) if dialect.cxx else "pointer"
    may_feed = is_real(cell) and accuracy != "exact" and not linear
    w = World(
        Scope(c / "homes", f"p{c.seed}_", dialect.cxx, home),
        dialect,
        dimensions,
        cell,
        c.weighted("index", {"int": 10, "long": 2, "unsigned": 2, "size_t": 2, "short": 0.4}),
        c.weighted("radius", {1: 7, 2: 1 if linear else 3, 3: 0.4, 4: 0.3 * (dimensions < 3)}),
        accuracy,
        linear,
        holder == "array" or c.chance("constant-sizes", 0.15),
        [c.pick(f"wall{a}", wall, "clamp", "wrap", "zero") if mixed else wall for a in range(3)],
        holder,
        place,
        sum_feeds_cells=may_feed and c.chance("sum-feeds-cells", 0.04),
        watches_exceptions=is_real(cell) and c.chance("exceptions", 0.2),
    )
    w.data = choose_data(c, w)
    if linear and dimensions > 1 and c.chance("uncoupled", 0.2):
        w.uncoupled_axis = 0
    return w


def step_text(c: Choices, w: World, raises: bool) -> str:
    def part(c: Choices, text: str) -> str:
        moves = text and c.chance("function", 0.3 if w.dialect.cxx else 0.15)
        return functions.move_away(c, w.scope, text) if moves else text

    extras: list[list[str]] = [[], [], []]
    if c.chance("near-miss", 0.12):
        m = c / "miss"
        extras[m.between("place", 0, 2)].append(part(m, m.weighted("kind", NEAR_MISSES)(m, w)))
    groups = [w.fields] if c.chance("fused", 0.5) else [[field] for field in w.fields]
    sweeps = [
        part(c / f"sweep{k}", stages.alternating_sweep(c / f"sweep{k}", w, group))
        for k, group in enumerate(groups)
    ]
    ends = [
        part(c / f"next{k}", stages.next_level(c / f"next{k}", w, field))
        for k, field in enumerate(w.fields)
    ]
    if not w.linear and c.chance("long-step", 0.08):
        extras[1].append(long_steps.rounds(c / "long-step", w))
    ends = [in_most_steps(c / f"next{k}", w, text) for k, text in enumerate(ends)]
    if raises:
        extras[1].append(hazards.raising(c / "raising", w))
    if w.sum_feeds_cells:
        extras[2].append(stages.rescale(c / "rescale", w))
    for number in range(2):
        e = c / f"stage{number}"
        if e.chance("present", 0.2 if w.linear else 0.3):
            makers = stages.STAGES | SPELLINGS | IDIOMS | FACTS | POINTS | LIFETIMES
            makers |= {hazards.quotient: 2}
            maker = stages.walls if w.linear else e.weighted("kind", makers)
            extras[e.pick("place", 1, 0, 1, 2)].append(part(e, maker(e, w)))
        e = c / f"control{number}"
        if e.chance("present", 0.12 if w.linear else 0.18):
            maker = e.weighted("kind", control.CONTROL)
            extras[e.pick("place", 2, 0, 1, 2)].append(maker(e, w))
    for number in range(2):
        e = c / f"host{number}"
        if e.chance("present", 0.2 if w.linear else 0.4):
            extras[e.pick("place", 2, 2, 2, 0, 1)].append(host.statement(e, w))
    for number in range(2):
        e = c / f"effect{number}"
        if e.chance("present", 0.04 if w.linear else 0.15):
            extras[e.pick("place", 2, 1, 0)].append(e.weighted("kind", EFFECTS)(e, w))
    if "clock" in w.scope.variables:
        clock = aliases.scalar(c / "tick", w, "$clock", "double", 0.05)
        extras[c.pick("tick", 2, 0, 1)].append(f"{clock} += 0.125;")
    statements = list(filter(None, [*extras[0], *sweeps, *extras[1], *ends, *extras[2]]))
    if not w.linear and c.chance("chains", 0.15):
        statements = chains.divide(c / "chains", w, statements)
    return "\n".join(statements)


def choose_cases(c: Choices, w: World) -> list[Case]:
    """A middling grid, a tiny one, one of long rows, and for a linear step a long run."""
    most = {
        1: [[90], [6], [700], [300]],
        2: [[20, 40], [5, 5], [9, 260], [12, 40]],
        3: [[9, 11, 20], [4, 4, 4], [4, 6, 130], [4, 4, 10]],
    }[w.dimensions]
    runs_long = w.linear and all(field.scheme != "history" for field in w.fields)
    cases: list[Case] = []
    for number, limits in enumerate(most[: LONG_CASE + runs_long]):
        s = c / number
        base = w.least_size if number == 1 else max(w.least_size, 2 * w.radius + 1)
        longest = 40 if w.linear and w.dimensions < 3 else 14
        steps = s.between("steps", 0 if number == 1 else 2, longest)
        sizes = [base + s.between(f"size{axis}", 0, limit) for axis, limit in enumerate(limits)]
        if number == 0 and w.constant_sizes:
            # A short loop of constant length is unrolled, and is then no sweep.
            sizes = [size + limit // 2 + 8 for size, limit in zip(sizes, limits, strict=True)]
        if number == LONG_CASE:
            # The predictor leaves a short run as written.
            sizes = [size + limit for size, limit in zip(sizes, limits, strict=True)]
            steps = 80 + 4 * steps
        padded = (*sizes, 1, 1)[:3]
        cases.append(Case(number, cases[0].sizes if w.constant_sizes and cases else padded, steps))
    return cases + repeated_cases(c / "repeats", cases)


def repeated_cases(c: Choices, cases: list[Case]) -> list[Case]:
    """Enough steps of one size for the runtime to use what it remembers, and to time the loop."""
    if not c.chance("repeats", 0.4):
        return []
    sizes = cases[c.pick("grid", 0, 0, 1, 2)].sizes
    return [Case(number, sizes, c.between(f"steps{number}", 8, 14)) for number in REPEATS]


def indent(text: str) -> str:
    lines, depth, hanging = [], 0, 0
    for line in text.split("\n"):
        depth -= line.startswith("}")
        lines.append(line if line.startswith("#") else "  " * (depth + hanging) + line)
        depth += line.endswith("{")
        hanging = hanging + 1 if line.endswith((")", "else")) and line[0] != "#" else 0
    return "\n".join(lines) + "\n"


def watch_exceptions(c: Choices, w: World, raises: bool) -> tuple[list[str], list[str]]:
    """Statements for before and after the loop. A build defines KEEPS_EXCEPTIONS if it does."""
    before, after = [], ["if (KEEPS_EXCEPTIONS)\nshow_exceptions();"]
    # The threads of the program's own teams have their own errno, and keep their traps.
    if not w.dialect.openmp:
        before.append("errno = 0;")
        after.insert(0, 'show_integer("errno", errno);')
        if not raises and c.chance("traps", 0.3):
            before.append("if (KEEPS_EXCEPTIONS)\ntrap_exceptions();")
    return before, after


def main_text(c: Choices, w: World, loop: str, raises: bool) -> list[str]:
    """The statements of the program's first function. The loop may move to another."""
    scope = w.scope
    before, after = watch_exceptions(c, w, raises) if w.watches_exceptions else ([], [])
    if w.loop_place == "method":
        scope.ensure("state")
    setup = scope.setup_text()
    shown = [line for line in scope.shown if line not in scope.shown_by_destructor()]
    clauses = "" if w.accuracy == "default" else f" {w.accuracy}"
    text = "\n".join(
        [
            *filter(scope.is_late, setup),
            *before,
            f"#pragma stencil{clauses}\n{loop}",
            *after,
            *filter(scope.is_late, shown),
        ]
    )
    if w.loop_place == "lambda":
        text = f"auto solve = [&] {{\n{text}\n}};\nsolve();"
    elif w.loop_place != "main":
        owner = "state" if w.loop_place == "method" else None
        text = functions.outline(c / "solver", scope, text, owner, holds_loop=True)
    lines = [line for line in setup if not scope.is_late(line)]
    if any("std::c" in each for each in [text, *scope.functions, *scope.elsewhere]):
        lines += [
            f"{stream}.flags(std::ios::dec);\n{stream}.precision(17);"
            for stream in ("std::cout", "std::cerr")
            if w.dialect.streams
        ]
    lines += [text, *(line for line in shown if not scope.is_late(line))]
    return lines + ["finish();"] * (w.holder != "pointer")


def generate(
    seed: int, accuracies: tuple[str, ...], plain: frozenset[str] = frozenset()
) -> Program:
    c = Choices(seed, plain)
    c = replace(c, boldness=0.35 * (seed % 3 == 2))
    w = choose_world(c, accuracies)
    scope = w.scope
    if not w.constant_sizes:
        for axis in w.axes:
            scope.declare(f"n{axis}", f"{w.index} @", f"size{axis}")
    loop = control.choose_time_loop(c / "time", w)
    for name in "uvq"[: c.weighted("fields", {1: 40 if w.linear else 9, 2: 2, 3: 0.3})]:
        storage.add_field(c / name, w, name)
    raises = w.watches_exceptions and not (w.linear or w.dialect.openmp) and c.chance("raises", 0.4)
    is_shared = loop.declares_counter and shared_steps.is_possible(w) and c.chance("shared", 0.25)
    body = shared_steps.step_text(c / "shared", w) if is_shared else step_text(c, w, raises)
    convergence = control.choose_convergence(c / "convergence", w)
    if convergence:
        body = f"{convergence.at_top}\n{body}\n{convergence.statement}".strip()
    if loop.declares_counter:
        scope.setup.remove(("t",))
    cases = choose_cases(c / "cases", w)
    if w.constant_sizes:
        sizes = ", ".join(f"{w.size(axis)} = {cases[0].sizes[axis]}" for axis in w.axes)
        scope.types.insert(0, f"enum {{ {sizes} }};")
    text = loop.text.replace("?", convergence.goes_on if convergence else "").replace("@", body)
    text = "#pragma omp parallel\n" * is_shared + text
    statements = scope.resolve("\n".join(main_text(c, w, text, raises)), {})
    first = [
        *scope.type_text(),
        *scope.global_text("" if scope.elsewhere else "static "),
        *scope.functions,
        f"static void {scope.prefix}run(long size0, long size1, long size2, long count) {{",
        f"{statements}\n}}",
    ]
    second = [*scope.type_text(), *scope.global_text("extern "), *scope.elsewhere]
    return Program(
        seed,
        w.dialect,
        indent("\n".join(first)),
        indent("\n".join(second)) if scope.elsewhere else "",
        indent("\n".join(scope.library)) if scope.library else "",
        cases,
        list(dict.fromkeys(c.taken)),
        w,
        convergence,
    )


def source(text: str, library: str) -> str:
    """The text, after the headers that it needs."""
    names = [f"<{name}>" for name, use in HEADERS.items() if re.search(use, text + library)]
    names += ['"harness.h"', *['"library.h"'] * bool(library)]
    tuning = "#ifdef RETUNED\n#define TUNING 0.875f\n#else\n#define TUNING 1\n#endif\n"
    includes = "".join(f"#include {name}\n" for name in names)
    return f"{includes}{tuning * ('TUNING' in text)}\n{text}"


def files(programs: list[Program]) -> dict[str, str]:
    """The files of some programs of one batch."""
    dialect = programs[0].dialect
    entry = "  {{{0}, until_quit<p{0}_run>}},\n" if dialect.cxx else "  {{{0}, p{0}_run}},\n"
    table = "".join(entry.format(program.seed) for program in programs)
    main = "\n".join(program.text for program in programs)
    main += f"\nconst struct program programs[] = {{\n{table}  {{0}}}};\n"
    library = "".join(program.library for program in programs)
    texts = {f"main{dialect.suffix}": source(main, library)}
    if second := "".join(program.second_file for program in programs):
        texts[f"parts{dialect.suffix}"] = source(second, library)
    if library:
        texts["library.h"] = f"#pragma GCC system_header\n{library}"
    return texts
