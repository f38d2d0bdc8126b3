"""Expressions at a point.

Integers stay far from overflow. Reals stay near 1 and do not magnify rounding, and they
have jumps only in programs whose cells must keep every bit.
"""

from dataclasses import replace

from generator import aliases, objects, storage
from generator.choices import Choices
from generator.nests import Nest
from generator.world import KINDS, Scalar, View, World, is_real, tight


def real(w: World, c: Choices, value: float) -> str:
    return f"{value!r}{'f' if w.cell == 'float' and not c.chance('double', 0.1) else ''}"


def weight(c: Choices, w: World, value: float) -> str:
    """An invariant of about that value."""
    value = round(value, 6)
    forms = {"literal": 5, "variable": 3, "product": 1, "table": 1, "macro": 0.4, "call": 0.3}
    form = c.weighted("form", forms)
    if form == "literal":
        return tight(real(w, c, value))
    if form == "table":
        return f"{storage.table(w, '3', f'{value * 0.99:.6}, {value}')}[{c.between('at', 0, 2)}]"
    if form == "macro":
        return f"(TUNING * {real(w, c, value)})"
    if form == "call":
        return f"{tuned_elsewhere(c, w)}({real(w, c, value)})"
    name = w.scope.declare(f"w{c.tag}{round(value * 1000)}", f"{w.cell} @", repr(value))
    if value < 1:
        w.weights.append(Scalar(name, w.cell))
    name = aliases.scalar(c, w, name, w.cell, 0.05)
    return name if form == "variable" else f"({name} * {name} / {value!r})"


def tuned_elsewhere(c: Choices, w: World) -> str:
    """A function of the second file, which may be compiled with another value of TUNING."""
    name = f"{w.scope.prefix}tuned"
    if (declaration := f"{w.cell} {name}({w.cell} x);") not in w.scope.types:
        w.scope.define(declaration)
        body = c.pick(
            "body", "return TUNING * x;", "#ifdef RETUNED\nx *= 0.75f;\n#endif\nreturn x;"
        )
        w.scope.elsewhere.append(f"{declaration[:-1]} {{\n{body}\n}}")
    return name


def clock(w: World) -> str:
    """The simulated time. `program` advances it in each step."""
    is_new = "clock" not in w.scope.variables
    text = w.scope.result(w.scope.c / "clock", "clock", "double", "0.25")
    w.counters += [Scalar(text, "double", "clock")] * is_new
    return text


def offsets(c: Choices, w: World) -> list[int]:
    reach = [*range(1, w.radius + 1), *range(-w.radius, 0)]
    if c.chance("diagonal", 0.15):
        return [c.pick(f"by{axis}", 0, *reach) for axis in w.axes]
    along = c.pick("axis", *reversed(w.axes))
    return [c.pick("by", *reach) if axis == along else 0 for axis in w.axes]


def read(c: Choices, nest: Nest, sources: list[View]) -> str:
    strays = not nest.is_shared and c.chance("stray", 0.03)
    view = nest.w.any_view(c) if strays else c.pick("source", *sources)
    return nest.at(view, None if c.chance("centre", 0.15) else offsets(c, nest.w))


def signal(c: Choices, w: World) -> str:
    """A value that is the same at every point of a step."""
    form = c.pick("signal", "constant", "list", "counter", "clock")
    if form == "constant":
        return weight(c, w, 0.37) if is_real(w.cell) else "3"
    if form == "list":
        return f"{storage.table(w, '$steps + 3', '0, 1' if is_real(w.cell) else '0, 9')}[{w.time}]"
    if not is_real(w.cell):
        return f"(int)({tight(w.time)} % 7)"
    if form == "clock":
        return f"sin({aliases.scalar(c, w, clock(w), 'double')})"
    return f"({real(w, c, 0.003)} * {tight(w.time)})"


def perhaps_readable(c: Choices, w: World, kind: str, cells: str) -> tuple[str, str]:
    """A test, and a pointer that is null or dangles unless the test holds."""
    declarator = f"{kind} *@"
    if not c.chance("dangles", 0.5):
        initial = f"pick(0, 1) ? ({kind} *){cells} : 0"
        pointer = w.scope.declare(w.scope.fresh("maybe"), declarator, initial)
        return pointer, pointer
    is_given = w.scope.declare(w.scope.fresh("given"), "int @", "pick(0, 1)")
    initial = f"({kind} *)({is_given} ? {cells} : unmapped())"
    return is_given, w.scope.declare(w.scope.fresh("maybe"), declarator, initial)


def guarded(c: Choices, nest: Nest, sources: list[View]) -> str:
    """An operation that would raise an exception, or set errno, but for its test."""
    w, x = nest.w, read(c, nest, sources)
    depth = f"({w.cell}){nest.at(storage.coefficient(c / 'depth', w, '0, 3', 'int'))}"
    forms = [f"{x} / {depth}", f"{x} * sqrt({depth} - 1) / 2", f"{x} * log({depth}) / 2"]
    forms.append(f"{x} * ((1 - {depth} * 0.25f) / {depth})")
    if c.chance("invariant", 0.2):
        depth = w.scope.declare(w.scope.fresh("depth"), f"{w.cell} @", "pick(0, 2)")
        forms = [f"{x} / {depth}", f"{x} * (1 / {depth})", f"{x} * log({depth})"]
    text, otherwise = c.pick("operation", *forms), c.pick("otherwise", "0", x)
    tests = [f"({depth} > 0 ? {text} : {otherwise})", f"({depth} == 0 ? {otherwise} : {text})"]
    return c.pick("test", *tests)


def optional(c: Choices, nest: Nest, sources: list[View]) -> str:
    """A value that must not be computed in some runs: its pointer is bad or its divisor 0."""
    w, name = nest.w, nest.w.scope.fresh("maybe")
    form = c.pick("form", "scalar", "member", "profile", "divisor")
    if form == "divisor":
        given = w.scope.declare(name, "int @", "pick(0, 1)")
        text = c.pick("by", f"1 / {given}", f"(int){tight(nest.point[-1])} % {given}")
    else:
        kind = w.cell
        if form == "member":
            kind = storage.element_type(w, replace(sources[0].shape, members=2))
        cells = f"array({KINDS[w.cell]}, {w.size(w.dimensions - 1)} + 1, 0, 1)"
        given, pointer = perhaps_readable(c, w, kind, cells)
        text = {"scalar": f"*{pointer}", "member": f"{pointer}->m1"}.get(
            form, f"{pointer}[{nest.point[-1]}]"
        )
    if c.chance("by-mask", 0.4):
        axis = c.pick("axis", *w.axes)
        given = f"{storage.table(w, w.size(axis), f'0, !!{given}', 'int')}[{nest.point[axis]}]"
    return f"({given} ? {text} : {read(c, nest, sources)})"


def scrambled(c: Choices, nest: Nest) -> str:
    """A test of the position whose arithmetic wraps round, as C allows."""
    w = nest.w
    i = tight(c.pick("of", *nest.point, w.time))
    big = w.scope.declare("big", "unsigned @", "pick(2147483600, 2147483700)")
    wide = w.scope.declare("wide", "unsigned long @", "pick(1, 1L << 62)")
    return c.pick(
        "hash",
        f"(unsigned){i} * 2654435761u % 3 == 1",
        f"(int)({i} + {big}) > 0",
        f"(unsigned){i} - 5 < 9",
        f"(unsigned char)({i} * 37) > 99",
        f"(signed char)({i} + 120) < 0",
        f"((unsigned){i} + 2 * {big}) % 3 == 0",
        f"({i} * 6364136223846793005UL) % 3 == 0",
        f"(long)({i} * {wide}) > 0",
        f"((int){i} - 6) % 2 == 1",
        f"((int){i} - 6) / 4 == 0",
        f"((int){i} - 6) % 3 == 0",
    )


def leaf(c: Choices, nest: Nest, sources: list[View]) -> str:
    w = nest.w
    forms = {"read": 20.0, "map": 2, "signal": 1, "position": 1, "lookup": 0.3, "taps": 0.7}
    guards = is_real(w.cell) * (5 if w.watches_exceptions else 0.3)
    form = c.weighted("leaf", forms | {"optional": 0.5, "hash": 0.4, "guarded": guards})
    if form == "guarded":
        return guarded(c, nest, sources)
    if form == "optional":
        return optional(c, nest, sources)
    if form == "hash":
        return f"({real(w, c, 0.125) if is_real(w.cell) else 1} * ({scrambled(c, nest)} ? 3 : 1))"
    if form == "map" and is_real(w.cell) and c.chance("other-type", 0.4):
        cell = c.pick("cell", "float", "double", "int", "unsigned char", "short", "long long")
        return nest.at(storage.coefficient(c, w, "0, 1", cell))
    if form == "map":
        return read(c, nest, [storage.coefficient(c, w)])
    if form == "signal":
        return signal(c, w)
    if form == "position":
        i = tight(c.pick("axis", *nest.point))
        text = c.pick("position", f"{i} % 5", f"{i} / 64", f"{i} & 3", f"({i} ^ 5) % 4")
        return f"({real(w, c, 0.2)} * ({text}))" if is_real(w.cell) else f"(int)({text})"
    if form == "lookup":
        values = "{0.5, 0.25, 0.9, 0.1}" if is_real(w.cell) else "{5, 2, 9, 1}"
        rates = w.scope.declare("rates", f"const {w.cell} @[4]", values, "local")
        return f"{rates}[{nest.at(storage.coefficient(c, w, '0, 3', 'unsigned char'))}]"
    axis = c.pick("axis", *w.axes)
    reach = min(nest.spans[axis].below, nest.spans[axis].above)
    if form == "taps" and reach and is_real(w.cell):
        weights = storage.table(w, str(2 * reach + 1), f"0, {1 / (2 * reach + 1):.3}")
        point = [f"{i} + d" if place == axis else i for place, i in enumerate(nest.point)]
        term = f"{weights}[d + {reach}] * {storage.element(w, sources[0], point)}"
        total = f"sum{len(nest.locals)}"
        nest.locals.append(f"{w.cell} {total} = 0;")
        nest.locals.append(f"for (int d = -{reach}; d <= {reach}; d++)\n{total} += {term};")
        return total
    return read(c, nest, sources)


def condition(c: Choices, nest: Nest, sources: list[View], may_join: bool = True) -> str:
    w = nest.w
    forms = {"mask": 2.0, "position": 2, "cells": 4 * w.is_bitwise, "time": 0.4, "join": may_join}
    form = c.weighted("test", forms | {"hash": 1})
    if form == "hash":
        return scrambled(c, nest)
    if form == "mask":
        cell = c.pick("cell", "int", "unsigned char", "long long")
        return nest.at(storage.coefficient(c, w, "0, 1", cell))
    if form == "position":
        axis = c.pick("axis", *w.axes)
        i, n = nest.point[axis], w.size(axis)
        tests = [f"{i} > 2", f"{i} < {n} / 2", f"{i} != 3", f"{i} + 2 < {n}", f"{i} == {n} / 3"]
        return c.pick("position", *tests, f"{i} > {nest.point[0]}", f"{tight(i)} % 3")
    if form == "time":
        return c.pick("time", f"{w.time} > 2", f"{tight(w.time)} % 3 == 0")
    if form == "join":
        left, right = (condition(c / side, nest, sources, False) for side in "ab")
        return c.pick("join", f"({left}) && ({right})", f"({left}) || ({right})", f"!({left})")
    w.has_ties = True
    right = read(c / "b", nest, sources) if c.chance("two", 0.5) else signal(c, w)
    return f"{read(c / 'a', nest, sources)} {c.pick('is', '>', '<=', '<', '>=', '!=')} {right}"


def real_operation(c: Choices, w: World, a: str, b: str) -> str:
    f = "f" if w.cell == "float" and not c.chance("double", 0.2) else ""
    half, divisor = real(w, c, 0.5), c.pick("divisor", "3", "2.5f", "$divisor", "$divisor")
    w.scope.declare("divisor", f"{w.cell} @", "2.25")
    smooth = [
        f"({a} - {b}) * {half}",
        f"{half} * {a} * {b}",
        f"({a} + {b}) / {divisor}",
        f"{a} / (2 + {b} * {b})",
        f"fabs{f}({a} - {b}) * {half}",
        f"fmax{f}({a}, {b} + {real(w, c, 0.001)}) - {real(w, c, 0.001)}",
        f"{a} > {b} ? {a} : {b}",
        f"{a} < {b} ? {a} : {b}",
        f"sqrt{f}(1 + {a} * {a}) - {half} * fmin{f}(1, {b} + 1)",
        f"-{tight(a) if a[0] != '-' else f'({a})'} * {half} + {half}",
        f"{half} * ({c.pick('call', 'sin', 'cos', 'tanh')}{f}({a}) + {b})",
    ]
    limiter = "if (a * b <= 0)\nreturn 0;\nif (fabs(a) < fabs(b))\nreturn a;\nreturn b;"
    if c.chance("limiter", 0.05):
        name = w.scope.function("minmod", f"{w.cell} @({w.cell} a, {w.cell} b)", limiter)
        return f"{name}({a} - {half}, {b} - {half})"
    rough = [f"(float){a} * {half} + ({a} > {b}) * {half}", f"floor{f}({a} * 8) / 8"]
    return c.pick("operation", *smooth, *rough * w.is_bitwise)


def integer_operation(c: Choices, w: World, a: str, b: str) -> str:
    w.scope.declare("divisor", "int @", "pick(1, 5)")
    return c.pick(
        "operation",
        *(f"{a} {sign} {b}" for sign in ("-", "^", "&", "|", ">", "==")),
        f"({a} + {b}) / {c.pick('by', '2', '3', '$divisor')}",
        f"({a} - {b}) % {c.pick('by', '7', '4', '$divisor')}",
        f"({a} >> {c.pick('by', '1', '3', '$divisor')}) + (({b} & 15) << 2)",
        f"{a} > {b} ? {a} : {b}",
        f"~{a} + !{b}",
        f"({a} & 31) * ({b} % 9)",
        f"(signed char){a} + (unsigned char){b}",
        f"{a} % 5 ? {b} / ({a} % 5) : 1",
    )


def value(c: Choices, nest: Nest, sources: list[View], depth: int) -> str:
    w = nest.w
    form = c.weighted("node", {"leaf": 2, "sum": 5, "operation": 3, "choice": 0.7})
    if depth == 0 or form == "leaf":
        return leaf(c, nest, sources)
    a, b = (value(c / side, nest, sources, depth - 1) for side in "ab")
    if form == "choice":
        text = f"{condition(c / 'if', nest, sources)} ? {a} : {b}"
    elif not is_real(w.cell):
        text = f"{a} + {b}" if form == "sum" else integer_operation(c, w, a, b)
    elif form == "sum":
        text = f"{weight(c / 'p', w, 0.55)} * {a} + {weight(c / 'q', w, 0.44)} * {b}"
    else:
        text = real_operation(c, w, a, b)
    return nest.name(f"{w.cell} @", text) if c.chance("local", 0.2) else f"({text})"


def in_cxx(c: Choices, nest: Nest, text: str) -> str:
    for number in range(2 * nest.w.dialect.cxx):
        if (c / f"detour{number}").chance("present", 0.4):
            text = objects.detour(c / f"detour{number}", nest, text)
    return text


def update(c: Choices, nest: Nest, sources: list[View]) -> str:
    """A cell's next value, in which an earlier error fades slowly."""
    w = nest.w
    if w.linear:
        return linear_update(c, nest, sources)
    rest = value(c / "value", nest, sources, c.pick("depth", 1, 2, 2, 3))
    own = read(c / "own", nest, sources[:1]) if c.chance("moved", 0.3) else nest.at(sources[0])
    if not is_real(w.cell):
        return f"({own} + {rest}) % {c.pick('modulus', 251, 1000, 64)}"
    rest = in_cxx(c, nest, rest)
    return f"{real(w, c, 0.625)} * {own} + {real(w, c, 0.37)} * {rest}"


def linear_update(c: Choices, nest: Nest, sources: list[View]) -> str:
    w, u = nest.w, sources[0]
    share, own = 0.3 / w.dimensions / w.radius, nest.at(u)
    terms = []
    for axis in (axis for axis in w.axes if axis != w.uncoupled_axis):
        for far in range(1, w.radius + 1):
            t = c / f"{axis}-{far}"
            low, high = (nest.at(u, [d * (a == axis) for a in w.axes]) for d in (-far, far))
            rate = weight(t, w, share * t.pick("rate", 1, 0.3, 0.05))
            term = f"{rate} * ({low} - 2 * {own} + {high})"
            if t.chance("drift", 0.2):
                term += f" + {weight(t / 'drift', w, share * t.pick('by', 0.01, 0.04))}"
                term += f" * ({low} - {own})"
            terms.append(term)
    if w.dimensions > 1 and w.uncoupled_axis is None and c.chance("corners", 0.15):
        signs = [(1, 1), (-1, -1), (1, -1), (-1, 1)][: c.pick("corners-used", 4, 4, 2, 1)]
        corners = " + ".join(nest.at(u, [*pair, 0][: w.dimensions]) for pair in signs)
        terms.append(f"{real(w, c, 0.01)} * ({corners} - {len(signs)} * {own})")
    change = in_cxx(c, nest, " + ".join(terms))
    if c.chance("varies", 0.2):
        change = f"{nest.at(storage.coefficient(c / 'varies', w, '0.3, 1'))} * ({change})"
    if c.chance("divided", 0.2):
        change = f"({change}) / {weight(c / 'divided', w, 1.25)}"
    source = c.weighted("source", {"none": 6, "uniform": 1, "map": 1, "signal": 0.2})
    if source == "map":
        change += f" + {nest.at(storage.coefficient(c / 'source', w, '0, 0.01'))}"
    elif source != "none":
        change += f" + 0.01f * {signal(c, w) if source == 'signal' else weight(c, w, 0.3)}"
    if len(sources) > 1 and w.cell == "double":
        damping = c.pick("damping", 0.0, 0.125)
        return f"{2 - damping} * {own} - {1 - damping} * {nest.at(sources[1])} + {change}"
    return f"{c.pick('decay', '', '', '0.99f * ')}{own} + {change}"
