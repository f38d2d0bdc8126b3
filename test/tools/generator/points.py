"""Points that do more than a formula, work along rows and columns, and arrays of components."""

from dataclasses import dataclass

from generator import stages, storage, values
from generator.choices import Choices
from generator.near_misses import mean
from generator.nests import Nest, Span, choose_spans, inside
from generator.world import World, is_real, plus, product, tight


@dataclass
class Lines:
    """A nest over all axes but one, and loops along that one with the counter `z`."""

    c: Choices
    w: World

    def __post_init__(self) -> None:
        self.w.need(4)
        self.axis = self.c.pick("axis", *reversed(self.w.axes))
        self.length = f"(int){self.w.size(self.axis)}"
        spans = [inside(self.w, axis, 1, 1) for axis in self.w.axes]
        spans[self.axis] = Span("1", None, 1, 1)
        self.nest = Nest(self.c / "nest", self.w, spans)

    def cell(self, c: Choices, z: str) -> str:
        point = list(self.nest.point)
        point[self.axis] = z
        return storage.element(self.w, self.w.any_view(c), point)

    def loop(self, c: Choices, first: int, short: int, body: str) -> str:
        end = plus(self.length, -short)
        if c.chance("down", 0.3):
            return f"for (int z = {end} - 1; z >= {first}; z--) {{\n{body}\n}}"
        return f"for (int z = {first}; z < {end}; z++) {{\n{body}\n}}"


def work_array(c: Choices, w: World) -> str:
    """An array that outlives the nest may also keep elements from the line before."""
    lines = Lines(c, w)
    home = c.pick("home", "local", "kept", "kept", "block")
    work = storage.table(w, w.size(lines.axis), "0, 1") if home == "kept" else "work"
    first, short = (c.pick(end, 0, 1) for end in ("first", "short"))
    fill = f"{work}[z] = {lines.cell(c / 'filled', 'z')};"
    if home == "kept" and c.chance("partly", 0.2):
        test = c.pick("test", "z != 2", f"{lines.cell(c / 'tested', 'z')} > 0")
        fill = f"if ({test})\n{fill}"
    parts = [lines.loop(c / "fill", first, short, fill)]
    for is_left, index in ((first, "0"), (short, f"{lines.length} - 1")):
        if is_left and (home != "kept" or not c.chance(f"stale{index[0] == '0'}", 0.3)):
            parts.insert(c.pick("when", 0, 1), f"{work}[{index}] = 1;")
    for number in range(c.between("passes", 1, 3)):
        p = c / f"pass{number}"
        near = f"{work}[{plus('z', p.pick('offset', 1, -1, 0))}]"
        opposite = f"{work}[{lines.length} - 1 - z]"
        near = p.weighted("source", {near: 8, opposite: 1, f"{work}[1]": 1})
        target = f"{work}[z]" if p.chance("in-place", 0.4) else lines.cell(p / "target", "z")
        parts.append(lines.loop(p, 1, 1, f"{target} = {mean(w, f'{work}[z]', near)};"))
    if home == "local":
        parts.insert(0, f"{w.cell} work[{lines.length}];")
    elif home == "block":
        size = f"{lines.length} * sizeof({w.cell})"
        parts = [f"{w.cell} *work = ({w.cell} *)malloc({size});", *parts, "free(work);"]
    return lines.nest.around("\n".join(parts))


def carried_along(c: Choices, w: World) -> str:
    lines = Lines(c, w)
    source, target = (lines.cell(c / side, "z") for side in ("source", "target"))
    update = f"held = {c.pick('update', mean(w, 'held', source), source)};"
    use = f"{target} = {mean(w, target, 'held')};"
    body = c.pick("order", f"{update}\n{use}", f"{use}\n{update}", update)
    last = lines.cell(c / "last", "0")
    return lines.nest.around(
        f"{w.cell} held = {c.pick('start', '1', lines.cell(c / 'start', '0'))};\n"
        + lines.loop(c / "loop", c.pick("first", 1, 0), c.pick("short", 0, 1), body)
        + "\n"
        + c.pick("after", f"{last} = held;", "", lines.loop(c / "again", 0, 0, use))
    )


def point_loop(c: Choices, w: World) -> str:
    """Rounds whose number a scalar gives, or the cells themselves."""
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    cell = nest.at(w.any_view(c))
    other = values.read(c / "other", nest, w.views())
    rounds = w.scope.scalar("rounds", "int", "pick(0, 5)")
    tests = [f"round < {rounds}", "round < 40"]
    steps = [f"a = {mean(w, 'a', 'b')};", f"b = {mean(w, 'b', other)};"]
    if w.is_bitwise:
        tests.append("a > b && round < 9")
        jump = c.pick("jump", "", "break;", "continue;")
        steps.insert(c.between("place", 0, 2), f"if (a < b)\n{jump}" if jump else "")
    if c.chance("nested", 0.2):
        steps.append(f"for (int inner = 0; inner < round; inner++)\n{steps[0] or ';'}")
    test, body = c.pick("test", *tests), "\n".join(filter(None, steps))
    loop = c.pick(
        "form",
        f"for (; {test}; round++) {{\n{body}\n}}",
        f"do {{\nround++;\n{body}\n}} while ({test});",
    )
    result = c.pick("result", "a", mean(w, "a", "b"), mean(w, "a", "round % 2"))
    return nest.around(
        f"{w.cell} a = {cell}, b = {other};\nint round = 0;\n{loop}\n{cell} = {result};"
    )


def complex_point(c: Choices, w: World) -> str:
    """Its products are exact, since GCC 12 may fuse them whatever the flags say."""
    if not is_real(w.cell):
        return ""
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    cell = nest.at(w.any_view(c))
    lines = [
        f"{c.pick('type', w.cell, 'double')} _Complex wave = {cell}, turn = 1;",
        f"__imag__ wave = {values.read(c / 'other', nest, w.views())};",
        f"__imag__ turn = {c.pick('turn', '1', '-1', '0')};",
    ]
    forms = ["wave = wave * turn / 2;", "wave = (1 - wave) / 2;", "wave = -wave;", "wave /= 3;"]
    forms += ["wave = (wave + turn) / 2;", "wave = wave == turn ? turn : ~wave;"]
    lines += [c.pick(f"step{number}", *forms) for number in range(c.between("steps", 1, 3))]
    lines.append(f"{cell} = {mean(w, '__real__ wave', '__imag__ wave')};")
    return nest.around("\n".join(lines))


def components(c: Choices, w: World) -> str:
    """Arrays with a short further axis, which exchange values with a field."""
    count, place = c.pick("count", 5, 2, 9, 12), c.between("place", 0, w.dimensions)
    sizes = [w.size(axis) for axis in w.axes]
    sizes.insert(place, str(count))
    old, new = (storage.table(w, product(sizes), "0, 1") for _ in range(2))

    def at(array: str, point: list[str], component: str) -> str:
        indices = [*point[:place], component, *point[place:]]
        index = indices[0]
        for size, inner in zip(sizes[1:], indices[1:], strict=True):
            index = f"{tight(index)} * {size} + {tight(inner)}"
        return f"{array}[{index}]"

    each = f"for (int part = 0; part < {count}; part++)"
    moving, mixing = (
        Nest(c / name, w, [inside(w, axis, 1, 1) for axis in w.axes]) for name in ("move", "mix")
    )
    shifts = ["part % 3 - 1", "part / 3 % 3 - 1", "0"]
    source = [f"{x} + ({shift})" for x, shift in zip(moving.point, shifts, strict=False)]
    move = f"{at(new, moving.point, 'part')} = {at(old, source, 'part')};"
    cell, own = mixing.at(w.any_view(c)), at(new, mixing.point, "part")
    whole = f"for (int flat = 0; flat < (int)({product(sizes)}); flat++)"
    return "\n".join(
        [
            f"{each} {{\n{moving.around(move)}\n}}"
            if not c.chance("innermost", 0.3)
            else moving.around(f"{each}\n{move}"),
            mixing.around(f"{each}\n{own} = {cell} = {mean(w, own, cell)};"),
            c.pick(
                "back",
                f"{whole}\n{old}[flat] = {mean(w, f'{old}[flat]', f'{new}[flat]')};",
                f"memcpy({old}, {new}, sizeof({w.cell}) * {product(sizes)});",
            ),
        ]
    )


POINTS: dict[stages.Maker, float] = {
    work_array: 1.5,
    carried_along: 1,
    point_loop: 1.2,
    complex_point: 0.7,
    components: 1,
}
