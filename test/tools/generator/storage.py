"""Arrays: their layouts, subscripts and time levels."""

from dataclasses import replace

from generator import containers
from generator.choices import Choices
from generator.world import KINDS, Field, Shape, View, World, is_real, plus, product, tight


def choose_shape(c: Choices, w: World, cell: str, axes: tuple[int, ...]) -> Shape:
    holder = "pointer" if c.chance("bare", 0.15) else w.holder
    has_vla = w.constant_sizes or not w.dialect.cxx
    layouts = {
        "pointer": {"flat": 4, "vla": 3 * has_vla, "rows": 2, "static": 6 * w.constant_sizes},
        "vector": {"flat": 3, "rows": 2},
        "array": {"static": 1},
    }.get(holder, {"flat": 1})
    spellings = {"nested": 4, "expanded": 2, "reversed": 1, "pointer": 1}
    padded = c.chance("padded", 0.25)
    return Shape(
        cell,
        c.weighted("layout", layouts),
        axes,
        tuple(c.pick(f"before{axis}", 0, 0, 1, 2) * padded for axis in w.axes),
        tuple(c.pick(f"after{axis}", 0, 1, 2, 5) * padded for axis in w.axes),
        c.weighted("members", {0: 20, 2: 1, 3: 1}),
        "call" if holder == "class" else c.weighted("spelling", spellings),
        holder,
    )


def extents(w: World, shape: Shape) -> list[str]:
    return [plus(w.size(axis), shape.before[axis] + shape.after[axis]) for axis in shape.axes]


def element_type(w: World, shape: Shape) -> str:
    if not shape.members:
        return shape.cell
    name = f"struct {w.scope.prefix}{KINDS[shape.cell]}x{shape.members}"
    members = ", ".join(f"m{number}" for number in range(shape.members))
    w.scope.define(f"{name} {{ {shape.cell} {members}; }};")
    return name


def pointer_declarator(w: World, shape: Shape, sizes: list[str]) -> str:
    element = element_type(w, shape)
    if shape.holder != "pointer":
        return f"{containers.type_of(w, shape, element, sizes)} @"
    if shape.layout == "flat" or len(sizes) == 1:
        return f"{element} *@"
    if shape.layout == "rows":
        return f"{element} {'*' * len(sizes)}@"
    return f"{element} (*@)" + "".join(f"[{size}]" for size in sizes[1:])


def cast(w: World, declarator: str, pointer: str) -> str:
    """C++ does not convert from `void *` by itself."""
    return f"({declarator.replace('@', '')}){pointer}" if w.dialect.cxx else pointer


def contents(w: World, shape: Shape, sizes: list[str], values: str | None) -> str:
    """The call that makes the cells. `values` is their range; a field has the program's data."""
    w.has_float |= shape.cell == "float"
    members, rank = max(shape.members, 1), len(shape.axes)
    if not values and is_real(shape.cell):
        extents = ", ".join([*sizes[-rank:], "1", "1"][:3])
        levels = product(sizes[:-rank])
        return f"grid({KINDS[shape.cell]}, {w.data}, {levels}, {extents}, {members})"
    count = product(sizes + [str(members)] * (members > 1))
    return f"array({KINDS[shape.cell]}, {count}, {values or usual_values(shape.cell)})"


def usual_values(cell: str) -> str:
    return "0, 1" if is_real(cell) else "0, 200" if "unsigned" in cell else "-99, 99"


def allocation(w: World, shape: Shape, sizes: list[str], values: str | None = None) -> str:
    text = contents(w, shape, sizes, values)
    if shape.layout == "rows":
        item = element_type(w, shape)
        for depth in range(len(sizes) - 1, 0, -1):
            row_bytes = f"{tight(sizes[depth])} * sizeof({item})"
            # After a jump, a cell's neighbours are found by their places in the block.
            text = f"rows({text}, {product(sizes[:depth])}, {row_bytes}, {int(w.linear)})"
            item = "void *"
    return cast(w, pointer_declarator(w, shape, sizes), text)


def filling(
    w: World, target: str, shape: Shape, sizes: list[str], values: str | None = None
) -> str:
    """Statements that give a pointer or a container its cells."""
    if shape.holder == "pointer":
        return f"{target} = {allocation(w, shape, sizes, values)};"
    cells = contents(w, shape, sizes, values)
    return containers.filling(w, target, shape, element_type(w, shape), sizes, cells)


def declare_array(
    w: World,
    name: str,
    shape: Shape,
    levels: str | None = None,
    values: str | None = None,
    moves: bool = False,
) -> str:
    sizes = ([levels] if levels else []) + extents(w, shape)
    declarator, first = pointer_declarator(w, shape, sizes), f"${name}"
    if shape.holder != "pointer":
        w.scope.declare(name, declarator, None)
        w.scope.setup.append(filling(w, f"${name}", shape, sizes, values))
        first = f"&${name}" + "[0]" * (len(sizes) if shape.layout == "rows" else 1)
    elif shape.layout == "static" and not moves and "$" not in "".join(sizes):
        bounds = "".join(f"[{size}]" for size in sizes)
        element = element_type(w, shape)
        home = "local" if w.scope.c.chance("static-locals", 0.3) else "global"
        w.scope.declare(name, f"static {element} @{bounds}", None, home)
        w.scope.setup.append(f"{contents(w, shape, sizes, values)};")
        w.scope.setup.append(f"relocate(${name}, sizeof({element}{bounds}));")
    else:
        w.scope.declare(name, declarator, allocation(w, shape, sizes, values))
    if moves:
        w.scope.shown.append(f'show_pointer("{name}", {first});')
    return f"${name}"


def flat_index(w: World, view: View, indices: list[str]) -> str:
    sizes = extents(w, view.shape)
    if view.level:
        sizes = ["", *sizes]
    if view.shape.spelling == "nested":
        text = indices[0]
        for size, index in zip(sizes[1:], indices[1:], strict=True):
            text = f"{tight(text)} * {tight(size)} + {tight(index) if '?' in index else index}"
        return text
    terms = [product([index, *sizes[place + 1 :]]) for place, index in enumerate(indices)]
    return " + ".join(reversed(terms) if view.shape.spelling == "reversed" else terms)


def subscripts(view: View, point: list[str]) -> list[str]:
    shape = view.shape
    indices = [plus(point[axis], shape.before[axis]) for axis in shape.axes]
    return [view.level, *indices] if view.level else indices


def member_of(view: View, element: str) -> str:
    return f"{element}.m{view.member}" if view.shape.members else element


def element(w: World, view: View, point: list[str]) -> str:
    indices = subscripts(view, point)
    if view.shape.layout != "flat":
        return member_of(view, view.base + "".join(f"[{index}]" for index in indices))
    if view.shape.spelling == "call":
        return member_of(view, f"{view.base}({', '.join(indices)})")
    index = flat_index(w, view, indices)
    pointer = view.shape.spelling == "pointer"
    return member_of(view, f"(*({view.start} + ({index})))" if pointer else f"{view.base}[{index}]")


def any_point(c: Choices, w: World) -> list[str]:
    """A place on the grid that stays the same."""
    point = []
    for axis in w.axes:
        n = w.size(axis)
        point.append(c.pick(f"place{axis}", f"{n} / 2", "", "", "0", f"{n} - 1"))
        if not point[-1]:
            point[-1] = w.scope.scalar(w.scope.fresh("at"), w.index, f"pick(0, {n} - 1)")
    return point


def cycling_levels(c: Choices, w: World, count: int) -> list[str]:
    """Subscripts for the new level, and then the older ones."""
    t = tight(w.time)
    usual = [f"{tight(plus(w.time, (1 - age) % count))} % {count}" for age in range(count)]
    if count > 2:
        return usual
    return c.pick(
        "spelling",
        usual,
        [f"({w.time} + 1) & 1", f"{t} & 1"],
        [f"1 - {t} % 2", f"{t} % 2"],
        [f"{t} % 2", f"!({t} % 2)"],
        [f"({t} & 1) ^ 1", f"{t} & 1"],
    )


def add_field(c: Choices, w: World, name: str) -> None:
    shape = choose_shape(c / "shape", w, w.cell, tuple(w.axes))
    if w.fields and not c.chance("own-shape", 0.2):
        shape = w.fields[0].new.shape
    schemes = {"swap": 6.0, "modulo": 3, "flip": 1, "halves": 1.5, "copy": 3}
    schemes["history"] = 1
    schemes |= {"branches": 0.7, "structs": shape.layout in ("flat", "rows")}
    scheme = c.weighted("scheme", schemes | {"in-place": 0.1 if w.linear else 4})
    if w.fields and not c.chance("own-scheme", 0.3):
        scheme = w.fields[0].scheme
    if scheme == "structs" and (shape.holder != "pointer" or shape.layout == "vla"):
        scheme = "swap"
    if shape.holder == "array" and scheme in ("swap", "history"):
        shape = replace(shape, holder="vector", layout="rows")
    count = 3 if scheme in ("swap", "modulo", "history") and c.chance("third", 0.2) else 2
    names: list[str] = []
    if scheme in ("modulo", "flip", "history"):
        if scheme == "flip":
            names = [w.scope.scalar(f"{name}_now", w.index, c.pick("first", "0", "pick(0, 1)"))]
            levels = [c.pick("other", "1 - @", "@ ^ 1", "!@").replace("@", names[0]), names[0]]
        elif scheme == "modulo":
            levels = cycling_levels(c, w, count)
        else:
            levels = [plus(w.time, count - 1 - age) for age in range(count)]
        if scheme != "history" and c.chance("pointers", 0.3):
            sizes = extents(w, shape)
            declarator = pointer_declarator(w, shape, sizes).replace("@", f"@[{count}]")
            w.scope.declare(name, declarator, None)
            w.scope.setup += [filling(w, f"${name}[{k}]", shape, sizes) for k in range(count)]
            views = [View(shape, f"${name}[{level}]") for level in levels]
        else:
            declare_array(w, name, shape, "$steps + 5" if scheme == "history" else str(count))
            views = [View(shape, f"${name}", level) for level in levels]
    elif scheme == "structs":
        sizes, kind = extents(w, shape), f"struct {w.scope.prefix}{name}_field"
        cells = pointer_declarator(w, shape, sizes).replace("@", "cells")
        w.scope.types.append(f"{kind} {{ int number; {cells}; }};")
        for k in range(count):
            initial = f"({kind}){{{c.pick('number', 0, 0, k)}, {allocation(w, shape, sizes)}}}"
            names.append(w.scope.declare(f"{name}{k}", f"{kind} @", initial))
            w.scope.shown.append(f'show_pointer("{name}{k}", {names[k]}.cells);')
            w.scope.shown.append(f'show_integer("number{k}", {names[k]}.number);')
        views = [View(shape, f"{each}.cells") for each in names]
    elif scheme == "in-place":
        views = [View(shape, declare_array(w, name, shape))] * 2
    elif shape.members and scheme != "swap" and c.chance("one-struct", 0.7):
        whole = View(shape, declare_array(w, name, shape))
        views = [replace(whole, member=1), whole]
    else:
        moves = scheme == "swap"
        names = [declare_array(w, f"{name}{k}", shape, moves=moves) for k in range(count)]
        views = [View(shape, each) for each in names]
    w.fields.append(Field(scheme, views[1:], views[0], names))


def coefficient(
    c: Choices,
    w: World,
    values: str | None = None,
    cell: str | None = None,
    is_written: bool = False,
) -> View:
    """An array that is no field, over all of the axes or one."""
    is_profile = c.chance("profile", 0.03 if is_written else 0.3)
    axes = (c.pick("axis", *w.axes),) if is_profile else tuple(w.axes)
    shape = choose_shape(c, w, cell or w.cell, axes)
    if not c.chance("own-shape", 0.3):
        shape = replace(w.fields[0].new.shape, cell=shape.cell, axes=axes)
    values = values or usual_values(shape.cell)
    return View(shape, declare_array(w, w.scope.fresh("map"), shape, values=values))


def table(w: World, count: str, values: str, cell: str | None = None) -> str:
    cell = cell or w.cell
    initial = cast(w, f"{cell} *@", f"array({KINDS[cell]}, {count}, {values})")
    return w.scope.declare(w.scope.fresh("list"), f"{cell} *@", initial)
