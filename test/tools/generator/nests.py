"""Loop nests over the grid, and reads that stay inside it."""

import re
from dataclasses import dataclass, field, replace

from generator import functions, storage
from generator.choices import Choices
from generator.world import View, World, plus, product, tight


@dataclass(frozen=True)
class Span:
    """The points [first, end) of an axis, or `first` alone."""

    first: str
    end: str | None
    below: int = 0
    above: int = 0
    """How many cells are sure to lie beyond each end."""
    may_cross: bool = False
    """Whether `end` may be less than `first` on any grid."""


def inside(w: World, axis: int, below: int, above: int) -> Span:
    w.need(max(below, above) + 1)
    return Span(str(below), plus(w.size(axis), -above), below, above)


def layer(w: World, axis: int, is_high: bool, depth: int) -> Span:
    w.need(depth + w.radius + 1)
    if is_high:
        return Span(plus(w.size(axis), -1 - depth), None, w.radius, depth)
    return Span(str(depth), None, depth, w.radius)


def choose_spans(c: Choices, w: World, may_cross: bool = True) -> list[Span]:
    spans = []
    whole, ragged = c.chance("whole", 0.22), c.chance("ragged", 0.04 if w.linear else 0.2)
    for axis in w.axes:
        a = c / axis
        margin = 0 if whole and (axis == w.dimensions - 1 or a.chance("whole", 0.6)) else w.radius
        below, above = margin, margin
        if ragged:
            below, above = (a.pick(end, margin, margin + 1, max(margin - 1, 0)) for end in "ab")
        span = inside(w, axis, below, above)
        if may_cross and w.is_signed and a.chance("shrinks", 0.025):
            t = f"({w.index}){tight(w.time)}"
            low, high = a.pick("end", (False, True), (True, False), (True, True))
            span = replace(
                span,
                first=f"{span.first} + {t}" if low else span.first,
                end=f"{span.end} - {t}" if high else span.end,
                may_cross=True,
            )
        elif may_cross and a.chance("margin", 0.03):
            margin_at_run_time = w.scope.scalar("margin", w.index, "pick(0, 2)")
            span = replace(span, first=f"{span.first} + {margin_at_run_time}", may_cross=True)
        spans.append(span)
    return spans


@dataclass
class Nest:
    c: Choices
    w: World
    spans: list[Span]
    is_shared: bool = False
    """Whether a team shares it, so that its loops must have OpenMP's canonical form."""
    outlives: bool = False
    """Whether its counters are declared outside it."""
    is_dense: bool = False
    """Whether it must visit every point, as one that fills new memory must."""
    point: list[str] = field(default_factory=list)
    locals: list[str] = field(default_factory=list)
    """Statements that the body's expressions rely on."""
    named: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        scope, index = self.w.scope, self.w.index
        self.outlives |= not self.is_shared and self.c.chance("outer-counters", 0.15)
        self.counters = ["ijk"[axis] for axis in self.w.axes]
        if self.outlives and self.is_shared:
            names = [f"{n}_private" for n in self.counters]
            self.counters = [scope.pin(scope.scalar(name, index, "7", "loop")) for name in names]
        elif self.outlives:
            self.counters = [scope.scalar(f"{n}_", index, "7") for n in self.counters]
        self.from_zero = self.c.chance("from-zero", 0.06)
        for counter, span in zip(self.counters, self.spans, strict=True):
            shift = int(span.first) if self.from_zero and span.first.isdigit() else 0
            self.point.append(plus(counter, shift) if span.end else span.first)
        self.style = self.c.weighted("style", {"direct": 6, "named": 2, "centre": 2, "pointer": 1})

    def name(self, declarator: str, value: str) -> str:
        if value not in self.named:
            self.named[value] = f"x{len(self.named)}"
            self.locals.append(f"{declarator.replace('@', self.named[value])} = {value};")
        return self.named[value]

    def beyond(self, axis: int, offset: int) -> tuple[str, str | None]:
        """The index of a neighbour that may lie off the grid, and a test that it must pass."""
        w, c, far = self.w, self.c / "wall", abs(offset)
        i, n, wall = self.point[axis], w.size(axis), w.walls[axis]
        w.need(far + 1)
        moved = plus(i, offset)
        if offset < 0:
            tests = [f"{i} >= {far}", f"{i} > {far - 1}"] + [f"{i} != 0"] * (far == 1)
            tests += [f"{moved} >= 0"] * w.is_signed
            other = {"clamp": "0", "wrap": f"{i} + {n} - {far}", "mirror": f"{far} - {tight(i)}"}
        else:
            tests = [f"{moved} < {n}", f"{i} < {n} - {far}"] + [f"{i} != {n} - 1"] * (far == 1)
            mirrored = f"2 * {n} - 2 - {tight(moved)}"
            other = {"clamp": f"{n} - 1", "wrap": f"{moved} - {n}", "mirror": mirrored}
        test = c.pick("test", *tests)
        if wall == "mask":
            name = f"within{axis}{'ab'[offset > 0]}{far}"
            if name not in w.scope.variables:
                w.scope.declare(name, "int *@", f"(int *)array(I32, {n}, 1, 1)")
                end = "k" if offset < 0 else f"{n} - 1 - k"
                w.scope.setup.append(f"for (int k = 0; k < {far}; k++)\n${name}[{end}] = 0;")
            return moved, f"${name}[{i}]"
        if wall == "zero":
            return moved, test
        forms = [f"({test} ? {moved} : {other[wall]})", f"(!({test}) ? {other[wall]} : {moved})"]
        if wall == "wrap":
            forms += [f"({moved} + {n}) % {n}", f"({moved}{f' + {n}' * (offset < 0)}) % {n}"]
        if wall == "clamp" and w.is_signed:
            body = "return i < 0 ? 0 : i >= n ? n - 1 : i;"
            clamp = w.scope.function("clamp", f"{w.index} @({w.index} i, {w.index} n)", body)
            forms.append(f"{clamp}({moved}, {n})")
        index = c.pick("form", *forms)
        return (self.name(f"{w.index} @", index) if self.style == "named" else index), None

    def at(self, view: View, offsets: list[int] | None = None) -> str:
        """A cell near the point. With no offsets it can be assigned to."""
        w, shape = self.w, view.shape
        offsets = offsets or [0] * w.dimensions
        point, tests, is_plain = list(self.point), [], True
        for axis in shape.axes:
            span, offset = self.spans[axis], offsets[axis]
            if -span.below - shape.before[axis] <= offset <= span.above + shape.after[axis]:
                point[axis] = plus(point[axis], offset)
            else:
                point[axis], test = self.beyond(axis, offset)
                tests += [test] if test else []
                is_plain = False
        is_flat = shape.layout == "flat" and shape.spelling != "call"
        if is_plain and is_flat and self.style in ("centre", "pointer"):
            return self.from_centre(view, offsets)
        text = storage.element(w, view, point)
        return f"({' && '.join(tests)} ? {text} : 0)" if tests else text

    def from_centre(self, view: View, offsets: list[int]) -> str:
        w, sizes = self.w, storage.extents(self.w, view.shape)
        centre = storage.flat_index(w, view, storage.subscripts(view, self.point))
        moves = ""
        for place, axis in enumerate(view.shape.axes):
            if far := abs(offsets[axis]):
                factors = [str(far)] * (far > 1) + sizes[place + 1 :]
                moves += f" {'+' if offsets[axis] > 0 else '-'} {product(factors)}"
        if self.style == "centre":
            index = self.name(f"{'int' if w.index == 'short' else w.index} @", centre)
            return storage.member_of(view, f"{view.base}[{index}{moves}]")
        pointer = self.name(
            f"{storage.element_type(w, view.shape)} *@", f"{view.start} + ({centre})"
        )
        return storage.member_of(view, f"(*({pointer}{moves}))")

    def loop(self, axis: int, body: str, start: str | None = None) -> str:
        """`start` makes it take every second point, from so far in."""
        w, c, span, i = self.w, self.c / axis, self.spans[axis], self.counters[axis]
        if span.end is None:
            return body
        first, end = span.first, span.end
        if self.point[axis] != i:
            w.need(span.below + span.above)
            first, end = "0", plus(end, -int(first))
        new = i if self.outlives else f"{w.index} {i}"
        if start:
            return f"for ({new} = {first} + {start}; {i} < {end}; {i} += 2) {{\n{body}\n}}"
        forms = {"<": 14.0, "<=": 3, "while": 1, "down": 1.5, "blocked": 0.7, "!=": 1, "do": 0.4}
        forms["stride"] = 0 if self.is_dense else 0.1 if w.linear else 0.8
        if self.is_shared:
            forms = {form: forms[form] for form in ("<", "<=", "stride")}
        elif w.dialect.cxx and not self.outlives and not re.search("break;|continue;", body):
            forms["forall"] = 7
        form = c.weighted("form", forms)
        if form == "forall":
            return self.forall(c, i, first, end, body)
        if form in ("!=", "do"):
            w.need(span.below + span.above + 1)
            form = "<" if span.may_cross else form
        elif form == "<=" and span.may_cross and not w.is_signed:
            form = "<"
        if form == "while":
            return f"{{\n{new} = {first};\nwhile ({i} < {end}) {{\n{body}\n{i}++;\n}}\n}}"
        if form == "do":
            return f"{{\n{new} = {first};\ndo {{\n{body}\n}} while (++{i} < {end});\n}}"
        head = f"{new} = {first}; {i} < {end}; {i}++"
        if form == "<=":
            w.need(span.below + span.above + 1)
            head = f"{new} = {first}; {i} <= {end} - 1; ++{i}"
        elif form == "!=":
            head = f"{new} = {first}; {i} != {end}; {i} += 1"
        elif form == "stride":
            head = f"{new} = {first}; {i} < {end}; {i} += {c.pick('by', 2, 3)}"
        elif form == "down" and w.is_signed and not c.chance("postfix", 0.3):
            by = 1 if self.is_dense else c.pick("by", 1, 1, 1, 2)
            head = f"{new} = {end} - 1; {i} >= {first}; {i} -= {by}"
        elif form == "down":
            head = f"{new} = {end}; {i}-- > {first};"
        elif form == "blocked":
            b, size = "ijk"[axis] * 2, c.pick("block", 4, 7, 16)
            self.blocks.append(f"for ({w.index} {b} = {first}; {b} < {end}; {b} += {size})")
            tests = [f"{i} < {b} + {size} && {i} < {end}"]
            tests.append(f"{i} < ({b} + {size} < {end} ? {b} + {size} : {end})")
            head = f"{new} = {b}; {c.pick('test', *tests)}; {i}++"
        return f"for ({head}) {{\n{body}\n}}"

    def forall(self, c: Choices, counter: str, first: str, end: str, body: str) -> str:
        """The loop as a call of a template, with a lambda for its body."""
        w, index = self.w, self.w.index
        name = f"{w.scope.prefix}forall"
        functor = (w.scope.c / "forall").pick("functor", "Body ", "Body &&", "const Body &")
        w.scope.define(
            f"template <class Body> void {name}({index} first, {index} end, {functor}body) {{\n"
            f"for ({index} i = first; i < end; i++)\nbody(i);\n}}"
        )
        copies = w.holder == "pointer" and functions.may_copy_captures(w.scope, body)
        capture = "=" if copies and c.chance("copies", 0.25) else "&"
        return f"{name}({first}, {end}, [{capture}]({index} {counter}) {{\n{body}\n}});"

    def tested(self, body: str, at_edge: str) -> str:
        """The nest over the whole grid, with a test for the points outside the spans."""
        w, c, outside, within = self.w, self.c / "tested", [], []
        for axis, (i, span) in enumerate(zip(self.point, self.spans, strict=True)):
            if (span.below, span.above, span.may_cross) == (1, 1, False) and c.chance("equal", 0.6):
                outside += [f"{i} == 0", f"{i} == {w.size(axis)} - 1"]
                within += [f"{i} != 0", f"{i} + 1 != {w.size(axis)}"]
            else:
                outside += [f"{i} < {span.first}", f"{i} >= {span.end}"]
                within += [f"{i} >= {span.first}", f"{i} < {span.end}"]
        body = "\n".join([*self.locals, body])
        self.locals, self.spans = [], [inside(w, axis, 0, 0) for axis in w.axes]
        forms = [
            f"if ({' && '.join(within)}) {{\n{body}\n}} else {{\n{at_edge}\n}}",
            f"if ({' || '.join(outside)}) {{\n{at_edge}\n}} else {{\n{body}\n}}",
            f"{at_edge}\nif ({' && '.join(within)}) {{\n{body}\n}}",
            f"if (!({' || '.join(outside)})) {{\n{body}\n}}",
        ]
        text = c.pick("form", *forms)
        if w.dimensions == 2 and not self.outlives and w.index != "short" and c.chance("flat", 0.3):
            head = f"for ({w.index} p = 0; p < {w.size(0)} * {w.size(1)}; p++)"
            return f"{head} {{\n{w.index} i = p / {w.size(1)}, j = p % {w.size(1)};\n{text}\n}}"
        return self.around(text)

    def around(self, body: str, colour: str | None = None, after_row: str = "") -> str:
        """The nest. `colour` keeps half of its points, and `after_row` follows the inner loop."""
        order = list(self.w.axes)
        if self.c.chance("interchanged", 0.1) and not after_row:
            order = self.c.pick("order", order[::-1], order[1:] + order[:1])
        text, start = "\n".join([*self.locals, body]), None
        if colour:
            others = [tight(self.point[axis]) for axis in order[:-1]]
            if self.spans[order[-1]].end and self.c.chance("by-stride", 0.5):
                start = f"({' + '.join([*others, colour])}) % 2"
            else:
                test = self.c.pick("colour", "(@) % 2 == 0", "(@) & 1", "(@) % 3 != 1")
                total = " + ".join([*self.point, colour])
                text = f"if ({test.replace('@', total)}) {{\n{text}\n}}"
        self.blocks: list[str] = []
        for axis in reversed(order):
            text = self.loop(axis, text, start) + after_row
            start, after_row = None, ""
        for block in self.blocks:
            text = f"{block} {{\n{text}\n}}"
        return text if text.startswith("for") else f"{{\n{text}\n}}"
