"""Arrays that each step allocates, and swaps that some steps leave out."""

from generator import stages, storage
from generator.choices import Choices
from generator.host import sometimes
from generator.near_misses import mean
from generator.nests import Nest, inside
from generator.world import Shape, View, World, product


def flat(w: World, name: str) -> View:
    zeros = (0,) * w.dimensions
    return View(Shape(w.cell, "flat", tuple(w.axes), zeros, zeros, 0, "nested", "pointer"), name)


def cell_count(w: World) -> str:
    return product([w.size(axis) for axis in w.axes])


def allocate(c: Choices, w: World, name: str, *forms: str) -> tuple[str, str]:
    """The statements that make an array, and that free it."""
    cell, count = w.cell, cell_count(w)
    pointer, free = f"{cell} *{name} = ({cell} *)", f"free({name});"
    check = f"\nif (!{name})\nabort();" * c.chance("checked", 0.2)
    return {
        "malloc": (f"{pointer}malloc(sizeof({cell}) * {count});{check}", free),
        "calloc": (f"{pointer}calloc({count}, sizeof({cell}));{check}", free),
        "local": (f"{cell} {name}[{count}];", ""),
        "new": (f"{pointer}new {cell}[{count}]();", f"delete[] {name};"),
        "vector": (f"std::vector<{cell}> {name}({count}, {c.pick('first', 0, 1)});", ""),
    }[c.pick("form", *forms)]


def through(c: Choices, w: World, made: View, old: View) -> str:
    """Fills an array from the grid and `old`, and then uses it for the grid."""
    w.need(3)
    view = w.any_view(c)
    whole = Nest(c / "fill", w, [inside(w, axis, 0, 0) for axis in w.axes], is_dense=True)
    inner = Nest(c / "use", w, [inside(w, axis, 1, 1) for axis in w.axes])
    for nest in (whole, inner):
        if w.dialect.cxx and nest.style == "pointer":  # `made` may be a vector.
            nest.style = "centre"
    fill = whole.around(f"{whole.at(made)} = {mean(w, whole.at(view), whole.at(old))};")
    moved = [c.pick(f"by{axis}", 0, 1, -1) for axis in w.axes]
    use = inner.around(f"{inner.at(view)} = {mean(w, inner.at(made), inner.at(made, moved))};")
    return f"{fill}\n{use}"


def temporary(c: Choices, w: World) -> str:
    forms = ["malloc", "calloc", *(["vector", "new"] if w.dialect.cxx else ["local"])]
    start, end = allocate(c, w, "scratch", *forms)
    return f"{{\n{start}\n{through(c, w, flat(w, 'scratch'), w.any_view(c / 'other'))}\n{end}\n}}"


def static_vector(c: Choices, w: World) -> str:
    """A function's static vector, which its first call makes as large as any grid."""
    if not w.dialect.cxx:
        return ""
    w.need(3)
    name = f"scratch{c.tag}"
    start = f"static std::vector<{w.cell}> {name}({1 << 20});"
    return f"{{\n{start}\n{through(c, w, flat(w, name), w.any_view(c / 'other'))}\n}}"


def replaced(c: Choices, w: World) -> str:
    """An array that takes the place of an older one, which may be longer."""
    name, count = w.scope.fresh("kept"), cell_count(w)
    count += c.pick("longer", "", "", " + 7")
    if w.dialect.cxx and c.chance("vector", 0.6):
        kept = w.scope.declare(name, f"std::vector<{w.cell}> @", None)
        w.scope.setup.append(f"{kept}.assign({count}, 1);")
        start, _ = allocate(c, w, "fresh", "vector")
        start = f"auto fresh = {kept};" if c.chance("copied", 0.3) else start
        end = c.pick("end", f"{kept} = std::move(fresh);", f"{kept}.swap(fresh);")
    else:
        kept = w.scope.declare(name, f"{w.cell} *@", f"({w.cell} *)calloc({count}, 8)")
        start, _ = allocate(c, w, "fresh", "malloc", "calloc")
        end = f"free({kept});\n{kept} = fresh;"
    last = [f"{w.size(axis)} - 1" for axis in w.axes]
    w.scope.show(name, storage.element(w, flat(w, kept), last), w.cell)
    return f"{{\n{start}\n{through(c, w, flat(w, 'fresh'), flat(w, kept))}\n{end}\n}}"


def in_most_steps(c: Choices, w: World, statement: str) -> str:
    if not statement or not c.chance("left-out", 0.04):
        return statement
    test = c.pick("test", f"{w.time} + 1 < $steps", f"{w.time} != 0", f"!({sometimes(c, w)})")
    return f"if ({test}) {{\n{statement}\n}}"


LIFETIMES: dict[stages.Maker, float] = {temporary: 1.5, static_vector: 0.7, replaced: 1.5}
