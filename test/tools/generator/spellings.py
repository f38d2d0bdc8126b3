"""Sweeps whose loops do not follow the axes: blocks, flat indices, layers and parities."""

from generator import stages, storage, values
from generator.choices import Choices
from generator.near_misses import mean
from generator.nests import Nest, inside
from generator.world import Shape, World, product, tight


def interior(w: World, margin: int) -> Nest:
    """A nest whose counters are `i`, `j` and `k`, for the caller to declare."""
    w.need(2 * margin + 1)
    return Nest(Choices(0, is_plain=True), w, [inside(w, axis, margin, margin) for axis in w.axes])


def wide_index(w: World) -> str:
    return "int" if w.index == "short" else w.index


def update(c: Choices, nest: Nest) -> str:
    """One or two stores. They may be in place, so that the order of the points matters."""
    w = nest.w
    lines = []
    for number in range(c.pick("stores", 1, 1, 2)):
        s = c / number
        target = w.any_view(s / "to")
        others = [view for view in w.views() if view != target]
        sources = w.views() if not others or s.chance("in-place", 0.3) else others
        lines.append(stages.store(s, nest, target, sources))
    return "\n".join([*nest.locals, *lines])


def block_loops(c: Choices, nest: Nest, axis: int) -> tuple[str, str, str]:
    """The loop over blocks, the loop within one, and the statements that find the point."""
    w, span, index = nest.w, nest.spans[axis], wide_index(nest.w)
    i, b, y = nest.counters[axis], f"b{axis}", f"y{axis}"
    size = c.pick("size", "4", "16", "") or w.scope.scalar(f"block{axis}", index, "pick(1, 9)")
    length = f"({span.end} - {span.first})"
    count, start = f"({length} + {size} - 1) / {size}", f"{span.first} + {b} * {size}"
    form = c.pick("form", "short", "limited", "tested", "shares", "whole", "gaps", "early")
    if form in ("shares", "whole"):
        count = size if form == "shares" else f"{length} / {size}"
    if c.chance("counted", 0.5):
        count = w.scope.scalar(w.scope.fresh("blocks"), index, count)
    outer = f"for ({index} {b} = 0; {b} < {count}; {b}++)"
    if form == "shares":
        first, end = (f"{span.first} + {each} * {length} / {size}" for each in (b, f"({b} + 1)"))
        return outer, f"for ({index} {i} = {first}; {i} < {end}; {i}++)", ""
    if form == "limited":
        end = f"({start} + {size} < {span.end} ? {start} + {size} : {span.end})"
        return outer, f"for ({index} {i} = {start}; {i} < {end}; {i}++)", ""
    rest = f"{length} % {size}"
    trips = {
        "short": f"({b} == {count} - 1 && {rest} ? {rest} : {size})",
        "gaps": f"({b} == {count} - 1 ? 1 : {size} - 1)",
        "early": f"({b} == 1 || {b} == {count} - 1 ? 1 : {size})",
    }.get(form, size)
    point = f"{index} {i} = {start} + {y};"
    point += f"\nif ({i} >= {span.end})\ncontinue;" * (form == "tested")
    return outer, f"for ({index} {y} = 0; {y} < {trips}; {y}++)", point


def plain_loop(nest: Nest, axis: int, descends: bool = False) -> str:
    span, i, index = nest.spans[axis], nest.counters[axis], wide_index(nest.w)
    if descends:
        return f"for ({index} {i} = {span.end}; {i}-- > {span.first};)"
    return f"for ({index} {i} = {span.first}; {i} < {span.end}; {i}++)"


def enclosed(heads: list[str], body: str) -> str:
    for head in reversed(heads):
        body = f"{head} {{\n{body}\n}}"
    return body


def blocked(c: Choices, w: World) -> str:
    nest = interior(w, c.pick("margin", w.radius, w.radius, 0))
    outer: list[str] = []
    inner, points = [], []
    for axis in w.axes:
        if axis > 0 and c.chance(f"whole{axis}", 0.4):
            inner.append(plain_loop(nest, axis))
            continue
        over, within, point = block_loops(c / axis, nest, axis)
        (inner if c.chance(f"adjacent{axis}", 0.2) else outer).append(over)
        inner.append(within)
        points += [point] * bool(point)
    return enclosed(outer + inner, "\n".join([*points, update(c / "update", nest)]))


def numbered(c: Choices, w: World) -> str:
    """One loop numbers the points, and each coordinate is worked out from it."""
    nest, index = interior(w, c.pick("margin", w.radius, 0)), wide_index(w)
    lengths = [f"({span.end} - {span.first})" for span in nest.spans]
    lines, left = [], "p"
    by_subtraction = c.chance("subtraction", 0.5)
    for axis, span in enumerate(nest.spans):
        below = f"({product(lengths[axis + 1 :])})"
        if by_subtraction:
            lines.append(f"{index} along{axis} = {tight(left)} / {below};")
            left = f"{left} - along{axis} * {below}"
        else:
            lines.append(f"{index} along{axis} = p / {below}{f' % {lengths[axis]}' * (axis > 0)};")
        lines.append(f"{index} {nest.counters[axis]} = {span.first} + along{axis};")
    first, short = c.pick("first", 0, 0, 1), c.pick("short", 0, 0, 1)
    head = f"for ({index} p = {first}; p + {short} < {product(lengths)}; p++)"
    if c.chance("down", 0.15):
        head = f"for ({index} p = {product(lengths)}; p-- > {first};)"
    return enclosed([head], "\n".join([*lines, update(c / "update", nest)]))


def flat_offsets(c: Choices, w: World) -> str:
    """Subscripts of a flat array are the counters themselves."""
    target, source, index = w.any_view(c / "to"), w.any_view(c / "from"), wide_index(w)
    shapes = [target.shape, source.shape]
    if (
        w.dimensions != 2
        or target.level
        or source.level
        or shapes[0] != shapes[1]
        or (shapes[0].layout, shapes[0].spelling == "call") != ("flat", False)
    ):
        return numbered(c, w)
    w.need(4)
    rows, n = (tight(size) for size in storage.extents(w, target.shape))
    cells = [storage.member_of(source, f"{source.base}[p {k}]") for k in ("- 1", "+ 1", f"+ {n}")]
    value = mean(w, mean(w, cells[0], cells[1]), cells[2])
    heads = c.pick(
        "form",
        [f"p = {n} + 1; p < {rows} * {n} - {n} - 1; p++"],
        [f"p = {n}; p < {rows} * {n} - {n}; p++"],
        [f"r = {n}; r < {rows} * {n} - {n}; r += {n}", f"p = r + 1; p < r + {n} - 1; p++"],
        [f"r = 1; r < {rows} - 1; r++", f"p = r * {n}; p < r * {n} + {n}; p++"],
        [f"p = {n} + {c.pick('column', 0, 1)}; p < {rows} * {n} - {n}; p += {n}"],
    )
    store = f"{storage.member_of(target, f'{target.base}[p]')} = {value};"
    return enclosed([f"for ({index} {head})" for head in heads], store)


def absorbing(c: Choices, w: World) -> str:
    """A sweep that, near two walls, also updates a thin array. The layers may meet."""
    nest, axis, index = interior(w, 1), c.pick("axis", *w.axes), wide_index(w)
    w.need(6)
    i, n = nest.counters[axis], w.size(axis)
    depth = c.pick("depth", "", "", "3") or w.scope.scalar("depth", index, "pick(0, 4)")
    sizes = [f"2 * {depth} + 1" if each == axis else w.size(each) for each in w.axes]
    none = (0,) * w.dimensions
    layout = c.pick("layout", "flat", "rows")
    shape = Shape(w.cell, layout, tuple(w.axes), none, none, 0, "nested", "pointer")
    declarator = storage.pointer_declarator(w, shape, sizes)
    psi = w.scope.declare(w.scope.fresh("psi"), declarator, storage.allocation(w, shape, sizes))
    target, source = w.any_view(c / "to"), w.any_view(c / "from")
    lines = [f"{w.cell} d = {values.read(c / 'read', nest, [source])};"]
    far = c.pick(
        "far", f"{i} + 2 + 2 * {depth} - {n}", f"{n} - 1 - {i} + {depth}", f"{n} - 1 - {i}"
    )
    for test, place in ((f"{i} <= {depth}", i), (f"{i} + {depth} + 1 >= {n}", far)):
        point = [place if each == axis else nest.point[each] for each in w.axes]
        terms = [product([at, *sizes[each + 1 :]]) for each, at in enumerate(point)]
        cell = psi + "".join(
            f"[{at}]" for at in ([" + ".join(terms)] if layout == "flat" else point)
        )
        use = c.pick("use", "d", nest.at(target))
        body = f"{cell} = {mean(w, cell, 'd')};\n{use} = {mean(w, use, cell)};"
        lines.append(f"if ({test}) {{\n{body}\n}}")
    lines.append(f"{nest.at(target)} = {mean(w, nest.at(target), 'd')};")
    heads = [plain_loop(nest, each, c.chance(f"down{each}", 0.15)) for each in w.axes]
    return enclosed(heads, "\n".join([*nest.locals, *lines]))


def ghost_layers(c: Choices, w: World) -> str:
    """Mirrors or wraps as many layers as a variable says."""
    nest, axis, view = interior(w, 0), c.pick("axis", *w.axes), w.any_view(c)
    w.need(10)
    i, n, index = nest.counters[axis], w.size(axis), wide_index(w)
    depth = w.scope.scalar("ghosts", index, "pick(0, 5)")
    low = c.pick("low", f"2 * {depth} - 1 - {i}", f"{n} - 2 * {depth} + {i}")
    pairs = [(i, low), (f"{n} - 1 - {i}", f"{n} - 2 * {depth} + {i}")]
    cells = [
        [
            storage.element(w, view, [at if each == axis else nest.point[each] for each in w.axes])
            for at in pair
        ]
        for pair in pairs
    ]
    heads = [plain_loop(nest, each) for each in w.axes]
    heads[axis] = f"for ({index} {i} = 0; {i} < {depth}; {i}++)"
    return enclosed(heads, "\n".join(f"{to} = {source};" for to, source in cells))


def staggered_rows(c: Choices, w: World) -> str:
    """Odd rows read their right neighbour and even rows their left, or start further in."""
    if w.dimensions == 1:
        return blocked(c, w)
    nest, index = interior(w, 1), wide_index(w)
    last, parity = nest.counters[-1], c.pick("parity", "i % 2", "(i & 1)", "(i + 1) % 2")
    beside = c.pick("beside", f"{parity} ? {last} + 1 : {last} - 1", f"{last} + {parity}")
    target, source = w.any_view(c / "to"), w.any_view(c / "from")
    other = storage.element(w, source, [*nest.point[:-1], f"({beside})"])
    heads = [plain_loop(nest, axis) for axis in w.axes]
    if c.chance("starts", 0.5):
        heads[-1] = f"for ({index} {last} = 1 + {parity}; {last} < {nest.spans[-1].end}; {last}++)"
    value = mean(w, other, values.read(c / "read", nest, [source]))
    return enclosed(heads, "\n".join([*nest.locals, f"{nest.at(target)} = {value};"]))


SPELLINGS: dict[stages.Maker, float] = {
    blocked: 2.5,
    numbered: 1,
    flat_offsets: 1.5,
    absorbing: 2,
    ghost_layers: 0.5,
    staggered_rows: 0.7,
}
