"""A whole program from a seed, and the files that hold several."""

from dataclasses import dataclass, replace

from generator import control, stages, storage
from generator.choices import Choices
from generator.idioms import IDIOMS
from generator.near_misses import NEAR_MISSES
from generator.scope import Scope
from generator.world import World, is_real

HEADERS = ["<assert.h>", "<math.h>", "<stdio.h>", "<string.h>", '"harness.h"']


@dataclass
class Program:
    seed: int
    text: str
    second_file: str
    entry: str
    """Its row in the harness's table."""
    decisions: list[str]


def choose_world(c: Choices) -> World:
    dimensions = c.weighted("dimensions", {1: 3, 2: 5, 3: 2})
    linear = c.chance("linear", 0.2)
    cells = {"double": 10.0, "float": 5}
    if not linear:
        cells |= {"int": 1, "unsigned": 0.5, "unsigned char": 0.7, "short": 0.4, "long long": 0.4}
    cell = c.weighted("cell", cells)
    home = c.weighted("home", {"local": 6, "global": 1.5, "struct": 2})
    wall = c.pick("wall", "clamp", "wrap", "wrap", "mirror", "zero", "mask")
    mixed = c.chance("mixed-walls", 0.25)
    return World(
        Scope(f"p{c.seed}_", home),
        dimensions,
        cell,
        c.weighted("index", {"int": 10, "long": 2, "unsigned": 2, "size_t": 2, "short": 0.4}),
        c.weighted("radius", {1: 7, 2: 1 if linear else 3, 3: 0.4, 4: 0.3 * (dimensions < 3)}),
        not linear and not (is_real(cell) and c.chance("inexact", 0.15)),
        linear,
        c.chance("constant-sizes", 0.08),
        [c.pick(f"wall{a}", wall, "clamp", "wrap", "zero") if mixed else wall for a in range(3)],
    )


def step_text(c: Choices, w: World) -> str:
    def part(c: Choices, text: str) -> str:
        return w.scope.outline(c, text) if text and c.chance("function", 0.15) else text

    extras: list[list[str]] = [[], [], []]
    if c.chance("near-miss", 0.2):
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
    for number in range(2):
        e = c / f"stage{number}"
        if e.chance("present", 0.25 if w.linear else 0.35):
            maker = stages.walls if w.linear else e.weighted("kind", stages.STAGES | IDIOMS)
            extras[e.pick("place", 1, 0, 1, 2)].append(part(e, maker(e, w)))
        e = c / f"control{number}"
        if e.chance("present", 0.22):
            maker = e.weighted("kind", control.CONTROL)
            extras[e.pick("place", 2, 0, 1, 2)].append(maker(e, w))
    if "clock" in w.scope.variables:
        extras[c.pick("tick", 2, 0, 1)].append("$clock += 0.125;")
    return "\n".join(filter(None, [*extras[0], *sweeps, *extras[1], *ends, *extras[2]]))


def choose_cases(c: Choices, w: World) -> list[list[int]]:
    """Sizes and step counts: a middling grid, a tiny one, and one of long rows."""
    most = {
        1: [[90], [6], [260]],
        2: [[20, 40], [5, 5], [7, 75]],
        3: [[9, 11, 20], [4, 4, 4], [4, 5, 50]],
    }[w.dimensions]
    cases: list[list[int]] = []
    for number, limits in enumerate(most):
        s = c / number
        base = w.least_size if number == 1 else max(w.least_size, 2 * w.radius + 1)
        sizes = [base + s.between(f"size{axis}", 0, limit) for axis, limit in enumerate(limits)]
        if w.constant_sizes and cases:
            sizes = cases[0][: w.dimensions]
        longest = 40 if w.linear and w.dimensions < 3 else 14
        steps = s.between("steps", 0 if number == 1 else 2, longest)
        cases.append([*sizes, *[1] * (3 - w.dimensions), steps])
    return cases


def indent(text: str) -> str:
    lines, depth, hanging = [], 0, 0
    for line in text.split("\n"):
        depth -= line.startswith("}")
        lines.append(line if line.startswith("#") else "  " * (depth + hanging) + line)
        depth += line.endswith("{")
        hanging = hanging + 1 if line.endswith((")", "else")) and line[0] != "#" else 0
    return "\n".join(lines) + "\n"


def generate(seed: int, plain: frozenset[str] = frozenset()) -> Program:
    c = Choices(seed, plain)
    c = replace(c, boldness=0.45 * (seed % 3 == 2))
    w = choose_world(c)
    scope = w.scope
    if not w.constant_sizes:
        for axis in w.axes:
            scope.declare(f"n{axis}", f"{w.index} @", f"size{axis}")
    loop = control.choose_time_loop(c / "time", w)
    for name in "uvq"[: c.weighted("fields", {1: 40 if w.linear else 7, 2: 2, 3: 0.4})]:
        storage.add_field(c / name, w, name)
    body, goes_on = step_text(c, w), ""
    if "change" in scope.variables and c.chance("converges", 0.6):
        limit = c.pick("limit", 0.1, 0.03, 0.3, 0.01, 2.0)
        goes_on = f" && $change > {limit}"
    if loop.declares_counter:
        scope.setup.remove(("t",))
    cases = choose_cases(c / "cases", w)
    if w.constant_sizes:
        sizes = ", ".join(f"{w.size(axis)} = {cases[0][axis]}" for axis in w.axes)
        scope.types.insert(0, f"enum {{ {sizes} }};")
    lines = [
        *scope.type_text(),
        *scope.global_text(),
        *scope.functions,
        f"static void {scope.prefix}run(long size0, long size1, long size2, long count) {{",
        *scope.setup_text(),
        "#pragma stencil" + " exact" * w.exact,
        loop.text.replace("?", goes_on).replace("@", body),
        *scope.shown,
        "}",
    ]
    tolerance = 0 if w.exact else 1e-5 if w.has_float else 1e-11
    rows = ", ".join("{" + ", ".join(map(str, case)) + "}" for case in cases)
    return Program(
        seed,
        indent(scope.resolve("\n".join(lines))),
        indent("\n".join(scope.type_text() + scope.elsewhere)) if scope.elsewhere else "",
        f"  {{{seed}, {tolerance}, {scope.prefix}run, {{{rows}}}}},\n",
        list(dict.fromkeys(c.taken)),
    )


def files(programs: list[Program]) -> dict[str, str]:
    head = "".join(f"#include {name}\n" for name in HEADERS) + "\n"
    table = "".join(program.entry for program in programs)
    main = head + "\n".join(program.text for program in programs)
    texts = {"main.c": f"{main}\nconst struct program programs[] = {{\n{table}  {{0}}}};\n"}
    if second := "".join(program.second_file for program in programs):
        texts["parts.c"] = head + second
    return texts
