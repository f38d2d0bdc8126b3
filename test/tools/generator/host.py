"""Statements between sweeps that read or write scalars and cells, by any of their names."""

from collections.abc import Callable

from generator import aliases, functions, objects, storage, switches
from generator.choices import Choices
from generator.world import Scalar, World, is_real, tight


def sometimes(c: Choices, w: World) -> str:
    """A test that holds in some steps. In a long run it leaves room for a jump."""
    t = tight(w.time)
    every = w.scope.declare("every", "int @", "pick(1, 7) * (1 + count / 24)")
    rare = [f"{t} % {every} == 0", f"{t} == {every}", f"{t} == 0", f"{t} + 1 == $steps"]
    often = [f"{t} % 4 == 3", f"{t} > 8", f"({t} & 7) == 2"]
    return c.pick("when", *often * (not w.linear), *rare)


def observed(c: Choices, w: World, decides: bool = False, is_global: bool = False) -> Scalar:
    """A cell, a reduction or another scalar that the loop changes."""
    results = [each for each in w.results if not decides or w.may_decide(each)]
    scalars: list[Scalar] = [*results, *results, *w.counters]
    if scalars and c.chance("scalar", 0.55):
        chosen = c.pick("which", *scalars)
        if is_global:
            text = aliases.global_pointer(w, chosen.text, chosen.kind)
        else:
            text = aliases.scalar(c, w, chosen.text, chosen.kind)
        return Scalar(text, chosen.kind, chosen.label)
    if is_global:
        return Scalar(aliases.global_pointer(w, aliases.fixed_cell(c, w), w.cell), w.cell, "cell")
    return Scalar(aliases.cell(c, w), w.cell, "cell")


def test_of_values(c: Choices, w: World) -> str:
    value = observed(c, w, decides=True)
    if not is_real(value.kind):
        return c.pick("test", f"{value.text} % 3 == 1", f"{value.text} > 60")
    level = c.pick("level", 0.4371, 0.2093, 0.0913, 0.0217, 0.7129)
    limit = w.scope.declare(f"level{c.tag}", "double @", f"threshold({level})")
    return f"{value.text} {c.pick('is', '>', '<')} {limit}"


def streamed(value: Scalar) -> str:
    """The comparison takes `label=number` for a real that may have been rounded."""
    return f'"{value.label}{"=" if is_real(value.kind) else " "}" << +{value.text}'


def report(c: Choices, w: World) -> str:
    if w.dialect.streams and c.chance("stream", 0.7):
        return report_on_stream(c, w)
    value = observed(c, w)
    form, argument = ("=%a", value.text) if is_real(value.kind) else (" %ld", f"(long){value.text}")
    arguments = f'"%ld: {value.label}{form}\\n", (long)({w.time}), {argument}'
    buffered = f"{{\nchar line[80];\nsnprintf(line, 80, {arguments});\nfputs(line, stdout);\n}}"
    return c.pick("form", f"printf({arguments});", f"fprintf(stderr, {arguments});", buffered)


def report_on_stream(c: Choices, w: World) -> str:
    scope, form = w.scope, c.pick("printer", "direct", "manipulator", "operator")
    value = observed(c, w, is_global=form == "manipulator")
    item = streamed(value)
    if form == "manipulator":
        item = f"{scope.prefix}probe{len(scope.writes)}"
        scope.writes[item] = set()
        body = scope.resolve(f"return out << {streamed(value)};", {})
        scope.functions.append(f"static std::ostream &{item}(std::ostream &out) {{\n{body}\n}}")
    elif form == "operator":
        body = f"return out << {streamed(Scalar('*probe.at', value.kind, value.label))};"
        friend = (
            f"friend std::ostream &operator<<(std::ostream &out, const @ &probe) {{\n{body}\n}}"
        )
        kind = objects.define_class(c, w, "Probe", [f"const {value.kind} *at;", friend])
        item = f"{kind}{{&{value.text}}}"
    style = c.pick("style", "", " << std::setw(4)", " << std::hexfloat", " << std::showpos")
    end = c.pick("end", "'\\n'", "std::endl")
    return (
        f"{c.pick('out', 'std::cout', 'std::cerr')}{style} << ({w.time}) << ' ' << {item} << {end};"
    )


def verdict(c: Choices, w: World) -> str:
    """Output whose words, format or stream a value chooses."""
    test, t = test_of_values(c, w), f"(long)({w.time})"
    forms = [
        f'printf("%ld %s\\n", {t}, {test} ? "high" : "low");',
        f'puts({test} ? "high" : "low");',
        f'printf({test} ? "%ld is high\\n" : "%ld is low\\n", {t});',
        f'fprintf({test} ? stdout : stderr, "at %ld\\n", {t});',
        f'printf("%*ld\\n", {test} ? 3 : 6, {t});',
        f"printf(\"%c\\n\", {test} ? '+' : '-');",
        f'puts(&"not yet"[4 * ({test})]);',
        f'{{\nconst char *word = "low";\nif ({test})\nword = "high";\nputs(word);\n}}',
        f'{{\nif ({test})\nprintf("high at %ld\\n", {t});\n}}',
    ]
    on_streams = [
        f'std::cout << ({test} ? "high" : "low") << \'\\n\';',
        f"({test} ? std::cout : std::cerr) << {t} << '\\n';",
        f"std::cout << ({test} ? std::showpos : std::noshowpos) << {t} << '\\n';",
        f"std::cout << std::setw({test} ? 3 : 6) << {t} << std::endl;",
    ]
    return c.pick("form", *forms, *on_streams * 3 * w.dialect.streams)


def poke(c: Choices, w: World) -> str:
    cell = aliases.cell(c, w, is_written=True)
    changes = ["= 0.75f", "*= 0.5f", "+= 0.01f"] if is_real(w.cell) else ["= 7", "^= 5"]
    return f"{cell} {c.pick('change', *changes)};"


def remember(c: Choices, w: World) -> str:
    """Keeps a cell's value in a scalar, or in a history."""
    cell = aliases.cell(c, w)
    if c.chance("history", 0.4):
        return f"{storage.table(w, '$steps + 3', '0, 1')}[{w.time}] = {cell};"
    seen = w.scope.result(c, f"seen{c.tag}", w.cell, "1")
    return f"{aliases.scalar(c / 'seen', w, seen, w.cell)} = {cell};"


def chosen_weight(c: Choices, w: World) -> str:
    weight = c.pick("weight", *w.weights)
    return aliases.scalar(c / "weight", w, weight.text, weight.kind)


def retune(c: Choices, w: World) -> str:
    """Makes a weight that sweeps use smaller, by a constant or by a cell's value."""
    if not w.weights:
        return ""
    factor = c.pick("by", "0.96875f", "0.5")
    if w.is_bitwise and c.chance("steered", 0.25):
        w.has_ties = True
        factor = f"1 - fmin(fabs({aliases.cell(c, w)}), 1) / 8"
    return f"{chosen_weight(c, w)} *= {factor};"


def switch_weight(c: Choices, w: World) -> str:
    if not w.weights:
        return ""
    weight, mode = chosen_weight(c, w), w.scope.scalar("setting", "int", "pick(0, 3)")
    arms = [f"{weight} *= {factor};" for factor in (0.96875, 0.9375, 0.875, 0.75)]
    subject = c.pick("subject", mode, mode, f"(int){tight(w.time)} % 4")
    return switches.switch(c, subject, arms[: c.between("arms", 2, 4)])


def clear_result(c: Choices, w: World) -> str:
    if not w.results:
        return ""
    result = c.pick("which", *w.results)
    return f"{aliases.scalar(c, w, result.text, result.kind)} = 1;"


def iterate(c: Choices, w: World) -> str:
    """A scalar from a short recurrence, each of whose terms uses the last one twice."""
    root = w.scope.result(c, f"root{c.tag}", "double", "1")
    start = w.scope.declare("square", "double @", "pick(2, 9)")
    trips = c.weighted("trips", {2: 4, 5: 3, 12: 1, 32: 0.5})
    step = c.pick("step", f"0.5 * (x + {start} / x)", "x / (1 + x * x) + 0.5")
    return (
        f"{{\ndouble x = {start};\nfor (int k = 0; k < {trips}; k++)\nx = {step};\n"
        f'{root} = x;\nprintf("root=%a\\n", x);\n}}'
    )


def tick(c: Choices, w: World) -> str:
    """A counter that a mutable lambda or an object keeps."""
    if not w.dialect.cxx:
        return ""
    scope, name = w.scope, f"ticker{c.tag}"
    ticks = scope.result(c, f"ticks{c.tag}", "long", "0")
    if c.chance("lambda", 0.4):
        scope.pin(scope.declare(name, "auto @", "[n = 0L]() mutable { return n += 2; }", "loop"))
        return f"{ticks} = ${name}();"
    method = c.pick("name", *objects.LIBRARY_NAMES)
    lines = ["long count = 0;", f"@ &{method}() {{\ncount += 2;\nreturn *this;\n}}"]
    kind = objects.define_class(c, w, "Ticker", lines)
    ticker = scope.declare(name, f"class {kind} @", f"{kind}()")
    return f"{{\n{ticker}.{method}();\n{ticks} = {ticker}.count;\n}}"


STATEMENTS: dict[Callable[[Choices, World], str], float] = {
    report: 5,
    verdict: 3.5,
    poke: 2,
    remember: 1.5,
    retune: 2,
    switch_weight: 1,
    clear_result: 0.7,
    iterate: 0.3,
    tick: 1,
}


def statement(c: Choices, w: World) -> str:
    """One of those, in every step or in some, directly or in callees."""
    text = c.weighted("kind", STATEMENTS)(c, w)
    if text and c.chance("in-callee", 0.35):
        text = functions.move_away(c / "callee", w.scope, text)
    if text and c.chance("sometimes", 0.9 if w.linear else 0.8):
        text = f"if ({sometimes(c, w)}) {{\n{text}\n}}"
        if c.chance("test-in-callee", 0.1):
            text = functions.move_away(c / "outer", w.scope, text)
    return text
