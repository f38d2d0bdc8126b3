"""The statements of a step that touch the grids."""

from collections.abc import Callable
from dataclasses import replace

from generator import aliases, storage, teams, values
from generator.choices import Choices
from generator.nests import Nest, Span, choose_spans, inside, layer
from generator.world import KINDS, Field, Result, View, World, is_real, plus, product, tight

Maker = Callable[[Choices, World], str]


def store(c: Choices, nest: Nest, target: View, sources: list[View]) -> str:
    w, cell = nest.w, nest.at(target)
    text = f"{cell} = {values.update(c, nest, sources)};"
    rare = 0.2 if w.linear else 1
    forms = {"plain": 14, "if": rare, "else": rare, "twice": rare / 2, "kept": rare / 2}
    form = c.weighted("store", forms)
    if form == "twice":
        return f"{text}\n{cell} {'*= 0.75f' if is_real(w.cell) else '^= 5'};"
    if form == "kept":
        last = w.scope.scalar("last", w.cell, "1")
        return f"{last} = {text}"
    if form != "plain":
        text = f"if ({values.condition(c / 'if', nest, sources)})\n{text}"
    if form == "else":
        text += f"\nelse\n{cell} = {values.leaf(c / 'else', nest, sources)};"
    return text


def fold(c: Choices, nest: Nest, new: str, old: str) -> tuple[str, str]:
    """A reduction: the statement that starts it, and the one at each point."""
    w = nest.w
    kind = c.pick("type", w.cell, "double") if is_real(w.cell) else "long long"
    forms = {"max": 4, "sum": 4, "min": 1, "count": w.is_bitwise, "flag": w.is_bitwise}
    form = c.weighted("fold", forms)
    if form in ("count", "flag"):
        kind, w.has_ties = "int", True
    name, is_running = w.scope.fresh("total"), c.chance("running", 0.15)
    r = w.scope.result(c, name, kind, "0" if is_running and form == "max" else "99")
    w.results.append(Result(r, kind, name, form == "sum", is_running))
    d = f"({new} ^ {old})"
    if is_real(w.cell):
        d = c.pick("term", f"fabs({new} - {old})", f"fabs({new} - {old})", f"fabs({new})")
    first = 9 if form == "min" else 0
    start = "" if is_running else f"{aliases.scalar(c / 'start', w, r, kind, 0.03)} = {first};"
    r = aliases.scalar(c, w, r, kind, 0.02)
    if form == "count":
        return start, c.pick("form", f"{r} += {new} > {old};", f"if ({new} > {old})\n{r}++;")
    if form == "flag":
        test = f"{d} > {0.45 if is_real(w.cell) else 250}"
        return start, c.pick(
            "form", f"if ({test})\n{r} = 1;", f"{r} |= {test};", f"{r} = {r} || {test};"
        )
    if form == "sum":
        return start, c.pick("form", f"{r} += {d};", f"{r} = {d} + {r};", f"{r} += {d} / 2;")
    beats = ">" if form == "max" else "<"
    spellings = [f"if ({d} {beats} {r})\n{r} = {d};", f"{r} = {r} {beats} {d} ? {r} : {d};"]
    spellings.append(f"{r} = {d} {beats}= {r} ? {d} : {r};")
    spellings += [f"{r} = std::{form}<{kind}>({r}, {d});"] * w.dialect.cxx
    return start, c.pick("form", *[f"{r} = f{form}({r}, {d});"] * is_real(kind), *spellings)


def sources_of(w: World, field: Field) -> list[View]:
    others = [each.old[0] for each in w.fields if each is not field]
    return field.old + others * (not w.linear)


def sweep(c: Choices, w: World, fields: list[Field], backwards: bool = False) -> str:
    """Updates some fields in one nest."""
    updates = [
        (field.old[0], [field.new]) if backwards else (field.new, sources_of(w, field))
        for field in fields
    ]
    is_free = all(field.new != field.old[0] for field in fields)
    if is_free and c.chance("shared", 0.8 if w.dialect.openmp else 0.02):
        return teams.sweep(c / "team", w, updates)
    coloured = c.chance("coloured", 0.35 if fields[0].scheme == "in-place" else 0.015)
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    body = [store(c / number, nest, *update) for number, update in enumerate(updates)]
    start, (target, sources) = "", updates[-1]
    if c.chance("folds", 0.25):
        start, each = fold(c / "fold", nest, nest.at(target), nest.at(sources[0]))
        body.append(each)
    text = "\n".join(body)
    if coloured:
        form = c.pick("colours", "two", "loop", "time")
        if form == "loop":
            text = f"for (int colour = 0; colour < 2; colour++)\n{nest.around(text, 'colour')}"
        else:
            colours = ["0", "1"] if form == "two" else [w.time]
            text = "\n".join(nest.around(text, colour) for colour in colours)
    elif not nest.from_zero and c.chance("tested", 0.1):
        own = storage.element(w, sources[0], nest.point)
        at_edge = c.pick("edge", own, values.signal(c / "edge", w))
        text = nest.tested(text, f"{storage.element(w, target, nest.point)} = {at_edge};")
    else:
        text = nest.around(text, after_row=row_ends(c, nest, target))
    return f"{start}\n{text}".strip()


def alternating_sweep(c: Choices, w: World, fields: list[Field]) -> str:
    """The same sweep twice, from each array to the other."""
    if fields[0].scheme != "branches":
        return sweep(c, w, fields)
    even, odd = sweep(c, w, fields), sweep(c, w, fields, backwards=True)
    parity = c.pick("parity", "% 2 == 0", "& 1")
    return f"if ({tight(w.time)} {parity}) {{\n{even}\n}} else {{\n{odd}\n}}"


def row_ends(c: Choices, nest: Nest, view: View) -> str:
    """Sets the ends of each row as soon as the row is done."""
    w, n = nest.w, nest.w.size(nest.w.dimensions - 1)
    if w.dimensions == 1 or not c.chance("row-ends", 0.05):
        return ""
    w.need(2)
    inner = c.pick("from", ("1", f"{n} - 2"), (f"{n} - 2", "1"))
    cells = [storage.element(w, view, [*nest.point[:-1], j]) for j in ("0", f"{n} - 1", *inner)]
    return f"\n{cells[0]} = {cells[2]};\n{cells[1]} = {cells[3]};"


def copy_back(c: Choices, w: World, field: Field) -> str:
    old, new, shape = field.old[0], field.new, field.new.shape
    forms = {"loop": 3, "bytes": 1.5, "flat": 1, "walk": 0.5, "library": 2 * w.dialect.cxx}
    form = c.weighted("form", forms)
    count = product(storage.extents(w, shape))
    if form == "library" and old.base != new.base:
        if shape.holder in ("vector", "array", "class") and not c.chance("std-copy", 0.3):
            return f"{old.base} = {new.base};"
        if shape.layout == "flat" and shape.holder != "pointer":
            return f"std::copy({new.start}, {new.start} + {count}, {old.start});"
    if form == "bytes" and shape.layout != "rows" and old.base != new.base:
        call = c.pick("call", "memmove", "memmove" if w.may_overlap else "memcpy")
        size = f"{count} * sizeof({storage.element_type(w, shape)})"
        return f"{call}({old.start}, {new.start}, {size});"
    if form in ("flat", "walk") and shape.layout == "flat" and not shape.members:
        if form == "flat":
            return f"for (long k = 0; k < {count}; k++)\n{old.base}[k] = {new.base}[k];"
        head = f"{w.cell} *to = {old.start}, *from = {new.start}; from != {new.start} + {count};"
        return f"for ({head})\n*to++ = *from++;"
    margin = c.pick("margin", w.radius, w.radius, 0)
    nest = Nest(c / "nest", w, [inside(w, axis, margin, margin) for axis in w.axes])
    return nest.around(f"{nest.at(old)} = {nest.at(new)};")


def next_level(c: Choices, w: World, field: Field) -> str:
    """Makes the new level the old one."""
    if field.scheme in ("swap", "structs"):
        names, holder = field.names, field.new.shape.holder
        if holder != "pointer" or (w.dialect.cxx and c.chance("std-swap", 0.5)):
            forms = ["std::swap({}, {});", *["{}.swap({});"] * (holder in ("vector", "unique_ptr"))]
            form = c.pick("form", *forms)
            return "\n".join(form.format(names[0], name) for name in names[1:])
        spare = w.scope.variables[names[0][1:]].declarator.replace("@", "spare")
        moves = [f"{names[k]} = {names[k - 1]};" for k in range(len(names) - 1, 0, -1)]
        return "\n".join(["{", f"{spare} = {names[-1]};", *moves, f"{names[0]} = spare;", "}"])
    if field.scheme == "flip":
        forms = ["@ = 1 - @;", "@ ^= 1;", "@ = !@;", "@ = (@ + 1) % 2;"]
        return c.pick("form", *forms).replace("@", field.names[0])
    if field.scheme == "copy":
        return copy_back(c, w, field)
    if field.scheme == "halves":
        same = w.linear and not c.chance("unlike", 0.1)
        return sweep(
            replace(c, path=c.path.replace("/next", "/sweep")) if same else c, w, [field], True
        )
    return ""


def walls(c: Choices, w: World) -> str:
    """Refreshes some faces of an array."""
    field, w.refreshes_walls = c.pick("field", *w.fields), True
    view, nests = c.pick("level", field.new, field.old[0]), []
    rules = {"copy": 4.0, "mirror": 1, "wrap": 2, "signal": 2, "odd": 0.5, "formula": 0.7}
    shared = c.weighted("rule", rules)
    for axis in w.axes:
        a = c / axis
        if axis and a.chance("skipped", 0.4):
            continue
        margin = a.pick("margin", 0, 1, w.radius)
        spans = [inside(w, other, margin, margin) for other in w.axes]
        rule, n = a.weighted("rule", {shared: 4, "own": 1}), w.size(axis)
        rule = a.weighted("own-rule", rules) if rule == "own" else rule
        together = a.chance("together", 0.6) and rule != "formula"
        nest = None
        body: list[str] = []
        for is_high in a.pick("sides", (False,), (True,), *[(False, True)] * 4):
            spans[axis] = layer(w, axis, is_high, 0)
            if nest is None or not together:
                nest, body = Nest(a / "nest", w, list(spans)), []
                nests.append((nest, body))
            w.need(3)
            inward = {"mirror": (2, f"{n} - 3"), "wrap": (f"{n} - 2", 1)}.get(rule, (1, f"{n} - 2"))
            target, source = list(nest.point), list(nest.point)
            target[axis], source[axis] = spans[axis].first, str(inward[is_high])
            text = storage.element(w, view, source)
            if rule == "signal":
                text = values.signal(a / int(is_high), w)
            elif rule == "odd":
                text = f"-{text}"
            elif rule == "formula":
                text = values.leaf(a / int(is_high), nest, field.old)
            body.append(f"{storage.element(w, view, target)} = {text};")
    return "\n".join(nest.around("\n".join(body)) for nest, body in nests)


def points(c: Choices, w: World) -> str:
    """Sources or receivers: one, or a list."""
    view, is_list = w.any_view(c), c.chance("list", 0.6)
    count = c.pick("count", "3", w.scope.scalar("points", "int", "pick(1, 12)")) if is_list else "1"
    if is_list:
        point = [f"{storage.table(w, count, f'0, {w.size(a)} - 1', 'int')}[r]" for a in w.axes]
    else:
        point = storage.any_point(c, w)
    cell, r, t = storage.element(w, view, point), "r" if is_list else "0", tight(w.time)
    if view.shape.layout == "flat" and not view.level and c.chance("by-offset", 0.4):
        last = f"{product(storage.extents(w, view.shape))} - 1"
        offset = f"{storage.table(w, count, f'0, {last}', 'int')}[{r}]"
        cell = storage.member_of(view, f"{view.base}[{offset}]")
    if c.chance("receiver", 0.5):
        traces = storage.table(w, f"{count} * ($steps + 3)", "0, 1")
        place = c.pick("order", f"{t} * {count} + {r}", f"{r} * ($steps + 3) + {t}")
        text = f"{traces}[{place}] = {cell};"
    else:
        sign = c.pick("sign", "=", "+= 0.1f *" if is_real(w.cell) else "^=")
        text = f"{cell} {sign} {values.signal(c, w)};"
        if c.chance("optional", 0.15):
            cells = f"array({KINDS[w.cell]}, 2, 0, 1)"
            given, pointer = values.perhaps_readable(c, w, w.cell, cells)
            test = c.pick("test", given, f"{t} < 5 * !!{given}")
            text = f"if ({test})\n{cell} {sign} {pointer}[1];"
    if is_list:
        text = f"for (int r = 0; r < {count}; r++)\n{text}"
    return f"if ({w.time} < 4) {{\n{text}\n}}" if c.chance("early", 0.2) else text


def sponge(c: Choices, w: World) -> str:
    """Damps a band along one wall, or two."""
    view, axis = w.any_view(c), c.pick("axis", *w.axes)
    width = c.pick("width", "2", w.scope.scalar("width", w.index, "pick(1, 4)"))
    w.need(4)
    spans = [inside(w, other, 0, 0) for other in w.axes]
    spans[axis] = Span("0", width)
    nest = Nest(c / "nest", w, spans)
    i, damping = nest.point[axis], storage.table(w, "4", "0.5, 1" if is_real(w.cell) else "0, 9")
    body = []
    for place in c.pick("sides", [i], [i, f"{w.size(axis)} - 1 - {i}"]):
        cell = storage.element(w, view, [place if a == axis else nest.point[a] for a in w.axes])
        body.append(f"{cell} {'*=' if is_real(w.cell) else '^='} {damping}[{i}];")
    return nest.around("\n".join(body))


def measure(c: Choices, w: World) -> str:
    field = c.pick("field", *w.fields)
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    start, each = fold(c, nest, nest.at(field.new), values.read(c, nest, field.old))
    if c.chance("masked", 0.2):
        each = f"if ({values.condition(c / 'if', nest, field.old)}) {{\n{each}\n}}"
    return f"{start}\n{nest.around(each)}".strip()


def rescale(c: Choices, w: World) -> str:
    """Damps a field by its own sum, through which the order of the sum reaches the cells."""
    view, total = w.any_view(c), w.scope.scalar("mass", w.cell, "1")
    w.results.append(Result(total, w.cell, "mass", is_sum=True))
    spans = [inside(w, axis, 0, 0) for axis in w.axes]
    first, second = Nest(c / "first", w, spans), Nest(c / "second", w, spans)
    parts = [
        f"{total} = 0;\n" + first.around(f"{total} += fabs({first.at(view)});"),
        second.around(f"{second.at(view)} *= 1 - 0.125f * {total} / (99 + {total});"),
    ]
    return "\n".join(c.pick("order", parts, parts[::-1]))


def another_sweep(c: Choices, w: World) -> str:
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    return nest.around(store(c, nest, w.any_view(c / "to"), [w.any_view(c / "from")]))


def wide_sweep(c: Choices, w: World) -> str:
    """A sweep whose radius only the running program knows."""
    field, axis = c.pick("field", *w.fields), c.pick("axis", *w.axes)
    radius = w.scope.scalar("radius", "int", "pick(0, 2) + 7 * !pick(0, 3)")
    w.need(19)
    spans = [inside(w, other, 0, 0) for other in w.axes]
    spans[axis] = Span(radius, f"{w.size(axis)} - {radius}")
    nest = Nest(c / "nest", w, spans)
    low, high = (
        storage.element(
            w, field.old[0], [f"{i}{d * (a == axis)}" for a, i in enumerate(nest.point)]
        )
        for d in (" - d", " + d")
    )
    return nest.around(
        f"{w.cell} sum = {nest.at(field.old[0])};\n"
        f"for (int d = 1; d <= {radius}; d++)\nsum += {low} + {high};\n"
        f"{nest.at(field.new)} = sum / (2 * {radius} + 1);"
    )


def sliding_point(c: Choices, w: World) -> str:
    """A source that moves with time."""
    point, axis = storage.any_point(c, w), c.pick("axis", *w.axes)
    point[axis] = f"{tight(plus(w.time, 1))} % {w.size(axis)}"
    return f"{storage.element(w, w.any_view(c), point)} = {values.signal(c, w)};"


STAGES: dict[Maker, float] = {
    walls: 8,
    points: 4,
    measure: 2,
    sponge: 1.5,
    another_sweep: 1.5,
    wide_sweep: 0.1,
    sliding_point: 0.2,
}
