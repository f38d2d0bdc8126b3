"""Code that looks like a stencil, but must be refused, guarded or modelled with care."""

from generator import stages, storage, values
from generator.choices import Choices
from generator.nests import Nest, Span, inside
from generator.world import World, is_real, product, tight


def mean(w: World, a: str, b: str) -> str:
    return f"({a} + {b}) / 2" if is_real(w.cell) else f"({a} + {b}) % 97"


def odd_read(c: Choices, w: World) -> str:
    """A sweep with one value that does not come from a neighbour."""
    nest = Nest(c / "nest", w, [inside(w, axis, 1, 1) for axis in w.axes])
    target, source = w.any_view(c / "to"), w.any_view(c / "from")
    axis = c.pick("axis", *w.axes)
    point, i, n = list(nest.point), tight(nest.point[axis]), w.size(axis)
    forms = ["fixed", "reflected", "halved", "indirect", "transposed", "shifted", "timed"]
    form = c.pick("form", *forms, "row", "pointer", "opaque", "carried", "long")
    if form == "indirect":
        point[axis] = f"{storage.table(w, n, f'0, {n} - 1', 'int')}[{i}]"
    elif form == "shifted":
        point[axis] = f"{i} - 1 + {w.scope.scalar('shift', 'int', 'pick(0, 2)')}"
    elif form in forms:
        point[axis] = {
            "fixed": c.pick("at", "0", "1", f"{n} / 2"),
            "reflected": f"{n} - 1 - {i}",
            "halved": f"{i} / 2",
            "transposed": f"{tight(nest.point[axis - 1])} % {n}",
            "timed": f"({i} + {tight(w.time)}) % {n}",
        }[form]
    elif form == "row" and source.shape.layout == "flat" and w.dimensions > 1:
        point[-1] += c.pick("past", " + 2", " - 2")
    other = storage.element(w, source, point)
    if form == "pointer":
        cell = storage.element(w, source, storage.any_point(c, w))
        if "$t" not in cell:
            other = "*" + w.scope.declare(w.scope.fresh("into"), f"{w.cell} *@", f"&{cell}")
    elif form in ("opaque", "long") and is_real(w.cell):
        other = f"opaque({other})" if form == "opaque" else f"0.3L * {other}"
    elif form == "carried":
        held = w.scope.scalar("held", w.cell, "1")
        keep = f"{held} = {other};"
        if c.chance("sometimes", 0.5):
            keep = f"if ({values.condition(c, nest, [source])})\n{keep}"
        lines = [f"{nest.at(target)} = {mean(w, nest.at(source), held)};", keep]
        return nest.around("\n".join(c.pick("order", lines, lines[::-1])))
    return nest.around(f"{nest.at(target)} = {mean(w, nest.at(source), other)};")


def odd_store(c: Choices, w: World) -> str:
    """Two stores at a point, which may meet those of its neighbours."""
    nest = Nest(c / "nest", w, [inside(w, axis, w.radius, w.radius) for axis in w.axes])
    lines = []
    for number in range(2):
        s = c / number
        target = nest.at(w.any_view(s), values.offsets(s, w) if s.chance("moved", 0.6) else None)
        lines.append(f"{target} = {mean(w, target, values.read(s / 'from', nest, w.views()))};")
    return nest.around("\n".join(lines))


def odd_range(c: Choices, w: World) -> str:
    """A sweep that is not over a box, or ends early."""
    spans = [inside(w, axis, 1, 1) for axis in w.axes]
    form = c.pick("form", "break", "continue", "triangle")
    if form == "triangle" and w.dimensions > 1:
        spans[-1] = Span("1 + i", spans[-1].end, 1, 1, True)
    nest = Nest(c / "nest" if form == "break" else Choices(0, is_plain=True), w, spans)
    text = stages.store(c, nest, w.any_view(c), w.views())
    if form != "triangle":
        text = f"if ({values.condition(c / 'if', nest, w.views())})\n{form};\n{text}"
    return nest.around(text)


def shared_rows(c: Choices, w: World) -> str:
    """Two sweeps under one loop over rows."""
    outer = inside(w, 0, w.radius, w.radius)
    rest = [inside(w, axis, w.radius, w.radius) for axis in w.axes[1:]]
    parts = []
    for number in range(2):
        s = c / number
        nest = Nest(s / "nest", w, [Span("row", None, w.radius, w.radius), *rest])
        parts.append(nest.around(stages.store(s, nest, w.any_view(s), [w.any_view(s / "from")])))
    head = f"for ({w.index} row = {outer.first}; row < {outer.end}; row++)"
    return "\n".join([f"{head} {{", *parts, "}"])


def normalise(c: Choices, w: World) -> str:
    """A sweep that uses a reduction of its own step, or of the one before."""
    if not is_real(w.cell):
        return ""
    view, peak = w.any_view(c), w.scope.scalar("peak", w.cell, "1")
    spans = [inside(w, axis, 0, 0) for axis in w.axes]
    first, second = Nest(c / "first", w, spans), Nest(c / "second", w, spans)
    parts = [
        f"{peak} = 1;\n" + first.around(f"{peak} = fmax({peak}, 2 * fabs({first.at(view)}));"),
        second.around(f"{second.at(view)} /= {peak};"),
    ]
    return "\n".join(c.pick("order", parts, parts[::-1]))


def meddle(c: Choices, w: World) -> str:
    """Changes the roles of the arrays in some steps."""
    field = c.pick("field", *w.fields)
    if field.scheme not in ("swap", "flip"):
        return ""
    every = c.pick("every", 3, 2, 5)
    return f"if ({tight(w.time)} % {every} == 1) {{\n{stages.next_level(c, w, field)}\n}}"


def overlap(c: Choices, w: World) -> str:
    """Lets arrays or rows share storage in some runs."""
    field = c.pick("field", *w.fields)
    shape, names = field.new.shape, field.names
    if len(names) < 2 or field.scheme == "structs" or shape.layout == "static":
        return ""
    if w.dialect.openmp or shape.holder != "pointer":
        return ""
    sizes = storage.extents(w, shape)
    if shape.layout == "rows" and w.dimensions > 1:
        a, b = (f"{c.pick(side, *names)}[pick(0, {w.size(0)} - 1)]" for side in "ab")
        row = "auto row" if w.dialect.cxx else "void *row"
        w.scope.setup.append(f"if (pick(0, 2)) {{\n{row} = {b};\n{a} = row;\n}}")
    else:
        block = storage.contents(w, shape, ["2", *sizes], None)
        declarator = storage.pointer_declarator(w, shape, sizes)
        gap = c.pick("gap", "pick(0, 1)", f"{product(sizes)} - pick(0, 1)", sizes[-1])
        element = storage.element_type(w, shape)
        a, b = c.pick("order", names[:2], names[1::-1])
        moved = storage.cast(w, declarator, f"(void *)(({element} *){a} + ({gap}))")
        share = f"{a} = {storage.cast(w, declarator, block)};\n{b} = {moved};"
        w.scope.setup.append(f"if (pick(0, 2)) {{\n{share}\n}}")
        w.may_overlap = True
    return ""


def not_finite(c: Choices, w: World) -> str:
    view = w.any_view(c)
    cell = storage.element(w, view, storage.any_point(c, w))
    is_allowed = not (w.accuracy == "relaxed" or w.sum_feeds_cells or w.watches_exceptions)
    if is_real(w.cell) and "$t" not in cell and is_allowed:
        w.scope.setup.append(f"{cell} = {c.pick('value', 'NAN', 'INFINITY')};")
    return ""


NEAR_MISSES: dict[stages.Maker, float] = {
    odd_read: 4,
    odd_store: 1.5,
    odd_range: 0.7,
    shared_rows: 1.5,
    normalise: 0.5,
    meddle: 0.5,
    overlap: 2,
    not_finite: 1.5,
}
