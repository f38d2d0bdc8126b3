"""Statements that use a value from every step, read input, or spread a source over cells."""

import itertools
from collections.abc import Callable

from generator import functions, host, stages, storage, values
from generator.choices import Choices
from generator.nests import Nest, choose_spans
from generator.world import Result, Scalar, World, is_real, plus, tight

CHECKSUM = """long end = ftell(file), sum = 0;
rewind(file);
for (long at = 0; at < end; at++)
sum = (sum * 31 + fgetc(file)) % 1000003;
fseek(file, end, SEEK_SET);
return sum;"""

SAMPLES = """FILE *file = tmpfile();
for (long at = 0; at < count; at++) {
float sample = (float)(at * 7 % 11) / 16;
if (as_text)
fprintf(file, "%ld; %.4f\\n", at % 5, sample);
else
fwrite(&sample, sizeof sample, 1, file);
}
rewind(file);
return file;"""


def printed(value: Scalar) -> str:
    if is_real(value.kind):
        return f'printf("{value.label}=%a\\n", (double){value.text});'
    return f'printf("{value.label} %ld\\n", (long){value.text});'


def listed_point(w: World, count: str, margin: int = 0) -> list[str]:
    """Point `r` of a list."""
    ends = (f"0, {w.size(axis)} - {1 + margin}" for axis in w.axes)
    return [f"{storage.table(w, count, each, 'int')}[r]" for each in ends]


def diagnostic(c: Choices, w: World) -> str:
    """A reduction that is printed or stored, perhaps by the function that sweeps."""
    text = stages.measure(c / "measure", w)
    result = w.results[-1]
    use = printed(result)
    if result.is_sum and w.accuracy != "exact":
        w.replayed_sums.append(result.label)
    # A history is compared like the cells, so it cannot hold a sum in another order.
    if (not result.is_sum or w.accuracy == "exact") and c.chance("stored", 0.5):
        entry = f"{storage.table(w, '$steps + 3', '0, 1', result.kind)}[{w.time}]"
        use = f"{entry} = {result.text};"
        if c.chance("read-back", 0.3):
            use += "\n" + printed(Scalar(entry, result.kind, result.label))
    if c.chance("sometimes", 0.25):
        use = f"if ({host.sometimes(c, w)}) {{\n{use}\n}}"
    if c.chance("in-callee", 0.4):
        return functions.move_away(c / "callee", w.scope, f"{text}\n{use}")
    if c.chance("rarely-measured", 0.2):
        return f"if ({tight(w.time)} % 3 == 1) {{\n{text}\n{use}\n}}"
    return f"{text}\n{use}"


def all_within(c: Choices, w: World) -> str:
    """A flag that any point may clear."""
    if not w.is_bitwise:
        return ""
    w.has_ties = True
    field, name = c.pick("field", *w.fields), w.scope.fresh("within")
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    ok = w.scope.result(c, name, "int", "1")
    w.results.append(Result(ok, "int", name))
    test = f"{nest.at(field.new)} < {0.9 if is_real(w.cell) else 250}"
    forms = [f"{ok} = {ok} && {test};", f"{ok} &= {test};", f"if ({ok} && !({test}))\n{ok} = 0;"]
    start = c.pick("start", f"{ok} = 1;", f"{ok} = 1;", f"{ok} = 2;", "")
    return f"{start}\n{nest.around(c.pick('form', *forms))}".strip()


def receivers(c: Choices, w: World) -> str:
    view, count = w.any_view(c), w.scope.scalar("points", "int", "pick(1, 12)")
    cell = storage.element(w, view, listed_point(w, count))
    text = printed(Scalar(cell, w.cell, "cell"))
    if w.is_bitwise and not w.watches_exceptions and c.chance("binary", 0.5):
        file = w.scope.declare("record", "FILE *@", "tmpfile()")
        checksum = w.scope.function("checksum", "long @(FILE *file)", CHECKSUM)
        w.scope.show("record", f"{checksum}({file})", "long")
        w.has_ties = True
        if c.chance("gathered", 0.5):
            row = storage.table(w, count, "0, 1")
            gather = f"for (int r = 0; r < {count}; r++)\n{row}[r] = {cell};"
            return f"{gather}\nfwrite({row}, sizeof *{row}, {count}, {file});"
        text = f"fwrite(&{cell}, sizeof({w.cell}), 1, {file});"
    return f"for (int r = 0; r < {count}; r++)\n{text}"


def probe(c: Choices, w: World) -> str:
    return host.report(c, w)


def wavelet(c: Choices, w: World) -> str:
    """A source that is read from a file, which may be too short."""
    as_text = c.chance("text", 0.5)
    samples = w.scope.function("samples", "FILE *@(long count, int as_text)", SAMPLES)
    length = c.pick("length", "count + 3", "count + 3", "count / 2 + 1")
    file = w.scope.declare(w.scope.fresh("input"), "FILE *@", f"{samples}({length}, {as_text:d})")
    w.scope.show(f"offset{c.tag}", f"ftell({file})", "long")
    read = f"fread(&sample, sizeof sample, 1, {file}) == 1"
    if as_text:
        read = f'fscanf({file}, "%d; %f", &number, &sample) == 2'
    cell = storage.element(w, w.any_view(c), storage.any_point(c, w))
    change = "+= 0.1f * (sample + number)" if is_real(w.cell) else "^= number + (sample > 0.3f)"
    return f"{{\nfloat sample = 0;\nint number = 0;\nif ({read})\n{cell} {change};\n}}"


def spread_source(c: Choices, w: World) -> str:
    """Each source adds to the cells round it, where it may meet others."""
    w.need(2)
    view, count = w.any_view(c), w.scope.scalar("points", "int", "pick(1, 12)")
    point, signal = listed_point(w, count, 1), values.signal(c, w)
    share = storage.table(w, count, "0, 1" if is_real(w.cell) else "0, 9")
    stores = []
    for number, corner in enumerate(itertools.product((0, 1), repeat=w.dimensions)):
        cell = storage.element(w, view, list(map(plus, point, corner)))
        change = f"+= 0.0{number + 1}f * {signal} *" if is_real(w.cell) else f"^= {signal} ^"
        stores.append(f"{cell} {c.weighted(f'change{number}', {change: 8, '=': 1})} {share}[r];")
    return f"for (int r = 0; r < {count}; r++) {{\n" + "\n".join(stores) + "\n}"


EFFECTS: dict[Callable[[Choices, World], str], float] = {
    diagnostic: 5,
    all_within: 1.5,
    receivers: 3,
    probe: 2,
    wavelet: 2,
    spread_source: 2,
}
