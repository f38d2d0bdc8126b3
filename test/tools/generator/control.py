"""The time loop, and the statements between its sweeps."""

from dataclasses import dataclass

from generator import stages, storage
from generator.choices import Choices
from generator.world import World, is_real, tight


@dataclass
class TimeLoop:
    """`?` in the text stands for a further test, and `@` for the body."""

    text: str
    declares_counter: bool = False


def choose_time_loop(c: Choices, w: World) -> TimeLoop:
    kind = c.weighted("type", {"int": 8, "long": 2, "unsigned": 2, "size_t": 2, "short": 0.5})
    w.scope.declare("steps", f"{kind} @", "count")
    first = c.weighted("first", {"0": 6, "1": 2, "pick(0, 2)": 1})
    forms = {"<": 10.0, "<=": 2, "!=": 1, "down": 2, "while": 2, "do": 1, "break": 1, "left": 1}
    form = c.weighted("form", forms | {"twos": 0.5, "clock": 0.7})
    start = w.scope.scalar("start", kind, first) if "pick" in first else first
    heads = {
        "<": f"= {start}; $t < $steps?; $t++",
        "<=": f"= {start}; $t <= $steps?; ++$t",
        "!=": "= 0; $t != $steps?; $t += 1",
        "down": c.pick("down", "= $steps; $t > 0?; $t--", "= $steps; $t-- > 0?;"),
        "twos": f"= {start}; $t < $steps?; $t += 2",
    }
    if form in heads:
        w.may_continue = True
        if form == "down" and c.chance("elapsed", 0.5):
            w.time = "$steps - $t"
        if not c.chance("outlives", 0.4):
            w.scope.declare("t", f"{kind} @", None, local=True)
            return TimeLoop(f"for ({kind} $t {heads[form]}) {{\n@\n}}", True)
        w.scope.scalar("t", kind, "77")
        return TimeLoop(f"for ($t {heads[form]}) {{\n@\n}}")
    w.scope.scalar("t", kind, start)
    if form == "left":
        w.scope.scalar("left", kind, "count")
    if form == "clock":
        w.scope.scalar("now", "double", "0")
    texts = {
        "while": "while ($t < $steps?) {\n@\n$t++;\n}",
        "do": "do {\n@\n} while (++$t < $steps?);",
        "break": "for (;;) {\n@\nif (!(++$t < $steps?))\nbreak;\n}",
        "left": "while ($left-- > 0?) {\n@\n$t += 1;\n}",
        "clock": "while ($now < 0.1 * $steps - 0.05?) {\n@\n$now += 0.1, $t++;\n}",
    }
    return TimeLoop(texts[form])


def sometimes(c: Choices, w: World) -> str:
    t, every = tight(w.time), w.scope.declare("every", "int @", "pick(1, 7)")
    tests = [f"{t} % 4 == 3", f"{t} % {every} == 0", f"{t} == {every}", f"{t} == 0"]
    return c.pick("when", *tests, f"{t} + 1 == $steps", f"{t} > 8", f"({t} & 7) == 2")


def snapshot(c: Choices, w: World) -> str:
    calls = [
        "show_arrays();",
        *(line for line in w.scope.shown if c.chance(line.split('"')[1], 0.7)),
    ]
    if w.may_continue and c.chance("continue", 0.1):
        return f"if ({sometimes(c, w)})\ncontinue;"
    return f"if ({sometimes(c, w)}) {{\n" + "\n".join(calls) + "\n}"


def progress(c: Choices, w: World) -> str:
    text = f'printf("step %ld\\n", (long)({w.time}));'
    if w.exact and c.chance("cell", 0.3):
        cell = storage.element(w, w.any_view(c), stages.any_point(c, w))
        text = f'printf("%a\\n", fabs((double){cell}));'
    return f"if ({sometimes(c, w)})\n{text}" if c.chance("sometimes", 0.5) else text


def leave(c: Choices, w: World) -> str:
    stop = w.scope.declare("stop", "long @", "pick(0, 12)")
    tests = [f"{w.time} == {stop}", f"{w.time} > {stop} + 3"]
    if w.exact and c.chance("on-cell", 0.2):
        cell = storage.element(w, w.any_view(c), stages.any_point(c, w))
        tests = [f"{cell} > {0.7 if is_real(w.cell) else 150}"]
    how = c.pick("how", "break;", "quit();", "return;")
    return f"if ({c.pick('test', *tests)})\n{how}"


def check(c: Choices, w: World) -> str:
    return f"assert({c.pick('test', f'{w.size(0)} > 0', f'{w.time} <= $steps + 2')});"


def retune(c: Choices, w: World) -> str:
    """Changes a weight or a table that sweeps use."""
    names = [name for name in w.scope.variables if name[0] == "w" and name[1:].isdigit()]
    if not names:
        return ""
    text = f"${c.pick('weight', *names)} *= {c.pick('by', '0.96875f', '0.5')};"
    return f"if ({sometimes(c, w)})\n{text}" if c.chance("sometimes", 0.5) else text


def tally(c: Choices, w: World) -> str:
    kind = c.pick("type", "long", "unsigned char", "unsigned", "short", "float")
    r = w.scope.scalar(w.scope.fresh("tally"), kind, "pick(240, 255)")
    forms = [f"{r} += 3;", f"{r}--;", f"{r} += {w.time};", f"{r} = {w.time};", f"{r} = 9 - {r};"]
    text = c.pick("form", *forms, f"{r} = {r} / 2 + 7;")
    return f"if ({sometimes(c, w)})\n{text}" if c.chance("sometimes", 0.3) else text


def wrapping_tally(c: Choices, w: World) -> str:
    """A signed counter that passes its largest value, through a conversion."""
    r, sum_ = w.scope.scalar("turns", "int", "pick(0, 9)"), w.scope.scalar("turned", "long", "0")
    use = c.pick("use", f"{sum_} = {r};", f"{sum_} += {r} < 0;", f"if ({r} < 0)\nshow_arrays();")
    return f"{r} += {c.pick('by', '500000000u', '700000000L')};\n{use}"


def move_margin(c: Choices, w: World) -> str:
    names = [name for name in ("margin", "shift", "mode") if name in w.scope.variables]
    if not names:
        return ""
    name = c.pick("what", *names)
    return f"if ({sometimes(c, w)})\n${name} = (${name} + 1) % 3;"


def occasional_stage(c: Choices, w: World) -> str:
    return f"if ({sometimes(c, w)}) {{\n{c.weighted('kind', stages.STAGES)(c / 'stage', w)}\n}}"


def modes(c: Choices, w: World) -> str:
    mode = w.scope.scalar("mode", "int", "pick(0, 2)")
    a, b = ((c / arm).weighted("kind", stages.STAGES)(c / arm, w) for arm in "ab")
    return c.pick(
        "form",
        f"if ({mode}) {{\n{a}\n}}",
        f"if ({mode} == 1) {{\n{a}\n}} else {{\n{b}\n}}",
        f"switch ({mode}) {{\ncase 0: {{\n{a}\n}} break;\ncase 1: {{\n{b}\n}}\n}}",
    )


CONTROL: dict[stages.Maker, float] = {
    snapshot: 3,
    progress: 1.5,
    leave: 1.5,
    check: 0.5,
    retune: 1,
    tally: 1.5,
    wrapping_tally: 0.4,
    move_margin: 0.5,
    occasional_stage: 0.7,
    modes: 0.5,
}
