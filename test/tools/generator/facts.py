"""Code that rests on facts which only the entry can check: options, tables and second names."""

from generator import stages, storage
from generator.choices import Choices
from generator.near_misses import mean
from generator.nests import Nest, Span, choose_spans, inside
from generator.world import World, plus


def options(c: Choices, w: World) -> str:
    """More sweeps under options than would each get a version. Some have an empty range."""
    parts = []
    for number in range(c.between("count", 4, 5)):
        e = c / number
        spans = choose_spans(e / "spans", w)
        if e.chance("slab", 0.4):
            w.need(3)
            width = w.scope.declare(w.scope.fresh("width"), f"{w.index} @", "pick(0, 2)")
            spans[e.pick("axis", *w.axes)] = Span("0", width, may_cross=True)
        nest = Nest(e / "nest", w, spans)
        cell = nest.at(w.any_view(e))
        test = w.scope.declare(w.scope.fresh("option"), "int @", "pick(0, 1)")
        other = "1"
        if e.chance("profile", 0.6):
            cells = storage.table(w, w.size(w.dimensions - 1), "0, 1")
            profile = w.scope.declare(
                w.scope.fresh("profile"), f"{w.cell} *@", f"{test} ? {cells} : 0"
            )
            test, other = e.pick("test", test, profile), f"{profile}[{nest.point[-1]}]"
        sweep = nest.around(f"{cell} = {mean(w, cell, other)};")
        parts.append(f"if ({test}) {{\n{sweep}\n}}")
    return "\n".join(parts)


def neighbour_table(c: Choices, w: World) -> str:
    """Reads a neighbour through a table, of which the input may spoil an entry."""
    w.need(3)
    axis, shift = c.pick("axis", *w.axes), c.pick("shift", -1, 1)
    n = f"(int){w.size(axis)}"
    table = storage.table(w, w.size(axis), "0, 0", c.pick("cell", "int", "short", "long long"))
    beyond = {-1: ("0", f"{n} - 1", "1"), 1: (f"{n} - 1", "0", f"{n} - 2")}[shift]
    w.scope.setup += [
        f"for (int k = 0; k < {n}; k++)\n{table}[k] = {plus('k', shift)};",
        f"{table}[{beyond[0]}] = {c.pick('edge', *beyond)};",
    ]
    if c.chance("spoils", 0.3):
        w.scope.setup.append(f"memset(&{table}[1], 0, pick(0, 1) * sizeof *{table});")
    nest = Nest(c / "nest", w, [inside(w, each, 0, 0) for each in w.axes])
    field = c.pick("field", *w.fields)
    point = [f"{table}[{x}]" if each == axis else x for each, x in enumerate(nest.point)]
    cell = nest.at(field.new)
    return nest.around(f"{cell} = {mean(w, cell, storage.element(w, field.old[0], point))};")


def second_name(c: Choices, w: World) -> str:
    """Copies an edge that it finds through a second name for a size, which may be stale."""
    w.need(4)
    axis = c.pick("axis", *w.axes)
    last = w.scope.declare(w.scope.fresh("last"), f"{w.index} @", f"{w.size(axis)} - 1")
    if c.chance("stale", 0.3):
        w.scope.setup.append(f"{last} -= pick(0, 1);")
    spans = [Span("0", None) if each == axis else inside(w, each, 0, 0) for each in w.axes]
    nest, view = Nest(c / "nest", w, spans), w.any_view(c)
    point = [f"{last} - 1" if each == axis else x for each, x in enumerate(nest.point)]
    return nest.around(f"{nest.at(view)} = {storage.element(w, view, point)};")


def named_ends(c: Choices, w: World) -> str:
    """Reads over the walls, in a loop whose ends have names of their own and may lie inside."""
    w.need(4)
    axis = c.pick("axis", *w.axes)
    inset = [c.pick(end, "0", "0", "pick(0, 1)") for end in ("low", "high")]
    begin = w.scope.declare(w.scope.fresh("begin"), f"{w.index} @", inset[0])
    end = w.scope.declare(w.scope.fresh("end"), f"{w.index} @", f"{w.size(axis)} - {inset[1]}")
    spans = [Span(begin, end) if each == axis else inside(w, each, 0, 0) for each in w.axes]
    nest, field = Nest(c / "nest", w, spans), c.pick("field", *w.fields)
    sides = [nest.at(field.old[0], [by * (each == axis) for each in w.axes]) for by in (-1, 1)]
    return nest.around(f"{nest.at(field.new)} = {mean(w, sides[0], sides[1])};")


def side_array(c: Choices, w: World) -> str:
    """An array along one axis, which a loop of its own updates and an edge of the grid reads."""
    w.need(3)
    axis = c.pick("axis", *w.axes)
    n, line = w.size(axis), storage.table(w, w.size(axis), "0, 1")
    k = f"along{c.tag}"
    update = f"{line}[{k}] = {mean(w, f'{line}[{k}]', f'{line}[{k} + 1]')};"
    own = f"for ({w.index} {k} = 0; {k} < {n} - 1; {k}++)\n{update}"
    spans = [inside(w, each, 0, 0) if each == axis else Span("1", None) for each in w.axes]
    nest = Nest(c / "nest", w, spans)
    cell = nest.at(w.any_view(c))
    edge = nest.around(f"{cell} = {mean(w, cell, f'{line}[{nest.point[axis]}]')};")
    w.scope.show(line[1:], f"{line}[1]", w.cell)
    return c.pick("order", f"{own}\n{edge}", f"{edge}\n{own}")


def pointer_call(c: Choices, w: World) -> str:
    """Updates each point through a pointer to one of two functions."""
    signature = f"{w.cell} @({w.cell} a, {w.cell} b)"
    first = w.scope.function("blend", signature, f"return {mean(w, 'a', 'b')};")
    second = w.scope.function("keep", signature, "(void)b;\nreturn a;")
    pointer = w.scope.declare(
        w.scope.fresh("rule"), signature.replace("@", "(*@)"), f"pick(0, 1) ? {first} : {second}"
    )
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    field = c.pick("field", *w.fields)
    cell = nest.at(field.new)
    return nest.around(f"{cell} = {pointer}({cell}, {nest.at(field.old[0])});")


FACTS: dict[stages.Maker, float] = {
    options: 2,
    neighbour_table: 2,
    second_name: 1,
    named_ends: 1.5,
    side_array: 1,
    pointer_call: 1,
}
