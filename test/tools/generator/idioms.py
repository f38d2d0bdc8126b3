"""Sweeps that walk by pointers or running indices, or work on side arrays."""

from dataclasses import replace

from generator import stages, storage, switches, values
from generator.choices import Choices
from generator.near_misses import mean
from generator.nests import Nest, Span, choose_spans, inside
from generator.world import Result, World, is_real, product


def by_rows(c: Choices, w: World) -> Nest:
    """A nest over all axes but the last, which stands at the second cell of each row."""
    w.need(3)
    spans = [inside(w, axis, 1, 1) for axis in w.axes]
    return Nest(c / "nest", w, [*spans[:-1], Span("1", None, 1, 1)])


def pointer_walk(c: Choices, w: World) -> str:
    nest, n = by_rows(c, w), w.size(w.dimensions - 1)
    target, source = (replace(w.any_view(c / side), member=0) for side in "ab")
    to, start = nest.at(target), nest.at(source)
    out, by = (max(view.shape.members, 1) for view in (target, source))
    test = c.pick("test", "in < end", "in != end", "end - in > 0")
    return nest.around(
        f"{w.cell} *out = &{to}, *in = &{start}, *end = in + ({n} - 2) * {by};\n"
        f"for (; {test}; in += {by}, out += {out})\n"
        f"*out = {mean(w, f'in[-{by}]', f'in[{by}]')};"
    )


def running_index(c: Choices, w: World) -> str:
    """Counts cells, or a real position, alongside the loop counters."""
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    view = w.any_view(c)
    count = product([w.size(axis) for axis in w.axes])
    cells, place = storage.table(w, count, "0, 1"), w.scope.scalar("place", "long", "5")
    cell = nest.at(view)
    text = c.pick(
        "form",
        f"{cells}[{place}++] = {cell};",
        f"{cell} = {mean(w, cell, f'{cells}[{place}]')};\n{place}++;",
        f"{place} += 2;\n{cell} = {mean(w, cell, f'{place} % 2')};",
    )
    return f"{place} = 0;\n{nest.around(text)}"


def row_copies(c: Choices, w: World) -> str:
    nest, n = by_rows(c, w), w.size(w.dimensions - 1)
    target, source = w.any_view(c / "a"), w.any_view(c / "b")
    if target.shape.members or source.shape.members:
        return ""
    size = f"({n} - 2) * sizeof({w.cell})"
    if c.chance("clear", 0.2):
        return nest.around(f"memset(&{nest.at(target)}, 0, {size});")
    moved = [c.pick(f"by{axis}", 0, 1, -1) for axis in w.axes]
    return nest.around(f"memmove(&{nest.at(target)}, &{nest.at(source, moved)}, {size});")


def row_folds(c: Choices, w: World) -> str:
    """Reduces each row, and then keeps or folds the results."""
    nest, n = by_rows(c, w), w.size(w.dimensions - 1)
    kind = "double" if is_real(w.cell) else "long long"
    name, is_running = w.scope.fresh("total"), c.chance("running", 0.3)
    total = w.scope.result(c, name, kind, "3")
    cell = storage.element(w, w.any_view(c), [*nest.point[:-1], "column"])
    cell = f"fabs({cell})" if is_real(w.cell) else cell
    folds = ["@ += #;", "if (# > @)\n@ = #;", "@ = @ < # ? @ : #;"]
    inner = c.pick("inner", *folds)
    outer = c.pick("outer", inner, inner, *folds, "@ = #;")
    first = c.pick("first", "0", "0", "1", cell.replace("column", "0"))
    w.results.append(Result(total, kind, name, folds[0] in (inner, outer), is_running))
    return f"{total} = 0;\n" * (not is_running) + nest.around(
        f"{kind} part = {first};\nfor ({w.index} column = 1; column < {n}; column++)\n"
        + inner.replace("@", "part").replace("#", f"({cell} + 9)")
        + "\n"
        + outer.replace("@", total).replace("#", "part")
    )


def side_output(c: Choices, w: World) -> str:
    """Keeps a picture or a running extreme of a field, in cells of another type."""
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    kinds = ["double", "float", *["int", "short", "unsigned char", "long long"] * w.is_bitwise]
    kind = c.pick("cell", *kinds)
    out = nest.at(storage.coefficient(c / "out", w, "0, 1", kind, is_written=True))
    text = values.read(c, nest, w.views())
    if is_real(w.cell) and not is_real(kind):
        text = f"(fabs({text}) < 1 ? 99 * fabs({text}) : 100)"
    forms = [f"{out} = {text};", f"if ({text} > {out})\n{out} = {text};"]
    return nest.around(c.pick("form", *forms, *[f"{out} += {text};"] * is_real(kind)))


def fluxes(c: Choices, w: World) -> str:
    """Two passes through a scratch row, or a small array of each point's own."""
    nest, n = by_rows(c, w), w.size(w.dimensions - 1)
    view = w.any_view(c)
    left, here = (storage.element(w, view, [*nest.point[:-1], x]) for x in ("x - 1", "x"))
    form = c.pick("form", "small", "kept", "local")
    if form == "small":
        return nest.around(
            f"for (int x = 1; x < {n}; x++) {{\n{w.cell} pair[2] = {{{left}, {here}}};\n"
            f"{here} = {mean(w, 'pair[x & 1]', 'pair[1]')};\n}}"
        )
    flux = storage.table(w, n, "0, 1") if form == "kept" else "flux"
    return nest.around(
        f"{w.cell} flux[{n}];\n" * (form == "local")
        + f"for (int x = 1; x < {n}; x++)\n{flux}[x] = {mean(w, left, here)};\n"
        + f"for (int x = 1; x < {n} - 1; x++)\n{here} = {mean(w, f'{flux}[x]', f'{flux}[x + 1]')};"
    )


def materials(c: Choices, w: World) -> str:
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    kind = nest.at(storage.coefficient(c / "kinds", w, "0, 3", c.pick("cell", "int", "short")))
    cell = nest.at(w.any_view(c))
    arms = [
        f"{cell} = {mean(w, cell, values.read(c / arm, nest, w.views()))};"
        for arm in range(c.between("arms", 2, 3))
    ]
    return nest.around(switches.switch(c / "switch", kind, arms))


def ordered_walk(c: Choices, w: World) -> str:
    """Relies on C++17, which evaluates the right side of an assignment first."""
    if not w.dialect.cxx:
        return ""
    nest, n = by_rows(c, w), w.size(w.dimensions - 1)
    field = c.pick("field", *w.fields)
    step = c.pick("step", "x++", "++x", "(x += 1)")
    target = storage.element(w, field.new, [*nest.point[:-1], step])
    left, right = (
        storage.element(w, field.old[0], [*nest.point[:-1], x]) for x in ("x - 1", "x + 1")
    )
    sign = c.pick("sign", "=", "+= 0.01f *" if is_real(w.cell) else "^=")
    text = f"{target} {sign} ({mean(w, left, right)});"
    return nest.around(f"int x = 1;\nwhile (x < (int){n} - 2)\n{text}")


def whole_container(c: Choices, w: World) -> str:
    """A range-based loop over a vector, or an algorithm."""
    view = w.any_view(c)
    if (view.shape.holder, view.shape.layout) != ("vector", "flat") or view.shape.members:
        return ""
    return c.pick(
        "form",
        f"for (auto &each : {view.base})\neach {'*= 0.96875f' if is_real(w.cell) else '^= 5'};",
        f"std::fill({view.base}.begin(), {view.base}.begin() + 1, 1);",
        f"{view.base}.back() = {view.base}.front();",
    )


IDIOMS: dict[stages.Maker, float] = {
    pointer_walk: 1,
    running_index: 0.7,
    row_copies: 1,
    row_folds: 1,
    side_output: 1.5,
    fluxes: 0.5,
    materials: 1,
    ordered_walk: 1.5,
    whole_container: 1,
}
