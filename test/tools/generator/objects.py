"""C++ ways to scale a value by a factor a little below 1: lambdas, objects and bindings.

Each is linear, so that it suits every program. A wrong object or a wrong copy changes the factor.
"""

from collections.abc import Callable

from generator import functions
from generator.choices import Choices
from generator.nests import Nest
from generator.world import Scalar, World

LIBRARY_NAMES = ["apply", "forward", "move", "swap", "back", "end", "max", "now", "flush", "fill"]
"""Names for methods. The standard library gives most of them another meaning."""


def literal(w: World, value: float) -> str:
    return f"{value}{'f' * (w.cell == 'float')}"


def through_lambdas(
    c: Choices, w: World, factor: str, value: str, captures: list[str], depth: int = 0
) -> str:
    """`factor * value`, in nested lambdas. Each of `captures` would give access to `factor`."""
    forms = {"direct": 1 + 2 * depth, "capture": 4}
    if w.scope.c.chance("init-captures", 0.15):
        forms |= {"copy": 2, "reference": 2, "mutable": 2}
    form = c.weighted("form", forms)
    if form == "direct" or depth == 3:
        return f"{factor} * {value}"
    x, k, change = f"a{depth}", f"k{depth}", ""
    if form == "capture":
        capture = c.pick("capture", *captures)
    else:
        capture = f"{'&' * (form == 'reference')}{k} = {factor}"
        factor, captures = k, ["&", "=", k, f"&{k}"]
    if form == "mutable":
        change = f"{k} *= {literal(w, 0.96875)}; "
    inner = through_lambdas(c / "inner", w, factor, x, captures, depth + 1)
    head = f"[{capture}]({w.cell} {x}){' mutable' * bool(change)}"
    return f"{head} {{ {change}return {inner}; }}({value})"


def define_class(c: Choices, w: World, stem: str, lines: list[str], base: str = "") -> str:
    """Defines a class, in the program or in a system header."""
    name = f"{w.scope.prefix}{stem}{c.tag}"
    text = "\n".join([f"class {name}{base} {{", "public:", *lines, "};"]).replace("@", name)
    is_alone = w.scope.prefix not in "".join([base, *lines])
    texts = w.scope.library if is_alone and c.chance("system-header", 0.2) else w.scope.types
    if text not in texts:
        texts.append(text)
    return name


def gain_class(c: Choices, w: World, depth: int = 0) -> tuple[str, str]:
    """A class with a member `rate`, and the name of the method that scales by it."""
    lines = [f"{w.cell} before[{c.between('offset', 1, 3)}] = {{0.25}};"]
    lines.append(f"{w.cell} rate = {literal(w, 0.96875 - depth / 16)};")
    value, base = "x", ""
    if depth < 2 and c.chance("nested", 0.35):
        inner, method = gain_class(c / "inner", w, depth + 1)
        if c.chance("inherits", 0.15):
            base, value = f" : public {inner}", f"{inner}::{method}(x)"
        else:
            lines.append(f"{inner} inner;")
            value = f"inner.{method}(x)"
    method = c.pick("name", *LIBRARY_NAMES)
    body = through_lambdas(c / "body", w, "rate", value, ["&", "=", "this", "*this"])
    lines.append(f"{w.cell} {method}({w.cell} x) const {{\nreturn {body};\n}}")
    return define_class(c, w, "Gain", lines, base), method


def in_lambda(c: Choices, nest: Nest, value: str) -> str:
    w = nest.w
    factor = w.scope.declare(f"factor{c.tag}", f"{w.cell} @", "0.9375")
    copies = w.holder == "pointer" and functions.may_copy_captures(w.scope, value)
    text = through_lambdas(c, w, factor, value, ["&", *["="] * copies])
    if c.chance("whole", 0.4):
        return f"[{c.pick('capture', '&', *['='] * copies)}] {{ return {text}; }}()"
    return f"({text})"


def by_method(c: Choices, nest: Nest, value: str) -> str:
    w = nest.w
    kind, method = gain_class(c, w)
    if c.chance("temporary", 0.15):
        return f"{kind}().{method}({value})"
    gain = w.scope.declare(f"gain{c.tag}", f"class {kind} @", f"{kind}()")
    w.weights.append(Scalar(f"{gain}.rate", w.cell))
    return f"{gain}.{method}({value})"


def by_closure(c: Choices, nest: Nest, value: str) -> str:
    """A lambda that is made before the loop. What it captured changes afterwards."""
    w, scope = nest.w, nest.w.scope
    name = f"closure{c.tag}"
    if name in scope.variables:
        return f"${name}({value})"
    if w.loop_place == "method" and not c.chance("local", 0.3):
        factor = scope.declare(f"factor{c.tag}", f"{w.cell} @", "0.9375", "state")
        captures = ["this", "&", "=", *["*this"] * 2 * (w.holder != "unique_ptr")]
        inner = ["this", "&", "="]
    else:
        factor = scope.pin(scope.declare(f"factor{c.tag}", f"{w.cell} @", "0.9375", "loop"))
        captures = inner = ["&", "=", factor, f"&{factor}"]
    body = through_lambdas(c / "body", w, factor, "x", inner, 1)
    argument = c.pick("argument", w.cell, "auto")
    closure = f"[{c.pick('capture', *captures)}]({argument} x) {{ return {body}; }}"
    scope.pin(scope.declare(name, "auto @", closure, "loop"))
    if c.chance("changed", 0.6):
        scope.setup.append(f"(void)${name};\n{factor} = 0.8125;")
    w.weights.append(Scalar(factor, w.cell))
    return f"${name}({value})"


def by_initializer(c: Choices, nest: Nest, value: str) -> str:
    """An object for each point, one of whose members is initialised from another."""
    w = nest.w
    derived = through_lambdas(c / "body", w, "rate", "given", ["this", "&"])
    lines = [f"{w.cell} given;", f"{w.cell} rate = 0.9375;", f"{w.cell} derived = {derived};"]
    if c.chance("constructor", 0.3):
        lines.append(f"explicit @({w.cell} x) : given(x) {{}}")
    kind = define_class(c, w, "Point", lines)
    made = f"{kind}{{({w.cell})({value})}}"
    return f"{nest.name(f'{kind} @', made) if c.chance('named', 0.5) else made}.derived"


def by_binding(c: Choices, nest: Nest, value: str) -> str:
    """A structured binding, which is changed after a copy of it was taken."""
    w, n = nest.w, len(nest.locals)
    kind = c.pick("type", "", f"std::pair<{w.cell}, {w.cell}>", f"std::array<{w.cell}, 2>")
    kind = kind or define_class(c, w, "Pair", [f"{w.cell} first, second;"])
    split = w.scope.function(
        f"split{c.tag}", f"{kind} @({w.cell} x)", f"return {{x, {literal(w, 0.9375)}}};"
    )
    nest.locals += [
        f"auto {c.pick('binding', '', '&&')}[value{n}, rate{n}] = {split}({value});",
        f"const {w.cell} copy{n} = rate{n};",
        f"rate{n} {c.pick('change', '*=', '=')} {literal(w, 0.96875)};",
    ]
    # C++17 does not let a lambda capture a binding.
    return nest.name(f"{w.cell} @", f"copy{n} * rate{n} * value{n}")


DETOURS: dict[Callable[[Choices, Nest, str], str], float] = {
    in_lambda: 2,
    by_method: 3,
    by_closure: 2.5,
    by_initializer: 1.2,
    by_binding: 1,
}


def detour(c: Choices, nest: Nest, value: str) -> str:
    return c.weighted("kind", DETOURS)(c, nest, f"({value})")
