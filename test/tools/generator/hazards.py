"""Arithmetic that must be guarded, that raises exceptions, or whose last bit matters."""

from generator import storage, values
from generator.choices import Choices
from generator.nests import Nest, choose_spans, inside
from generator.world import World, is_real


def quotient(c: Choices, w: World) -> str:
    """Divides by an invariant, and then tests the quotient in this sweep or in the next."""
    if not (is_real(w.cell) and w.is_bitwise):
        return ""
    w.has_ties = True
    view = w.any_view(c)
    spans = [inside(w, axis, w.radius, w.radius) for axis in w.axes]
    nest = Nest(c / "nest", w, spans)
    # The reciprocal of each of these, times the number itself, is not 1 in one of the types.
    count = c.pick("count", 49, 41, 3, 98, 47, 107)
    divisor = str(count)
    if c.chance("variable", 0.5):
        extremes = ["1e-310", "1e-40", "1e308", "3e38", "-7", "0", "INFINITY"]
        is_extreme = not w.watches_exceptions and c.chance("extreme", 0.3)
        initial = c.pick("value", *extremes) if is_extreme else divisor
        divisor = w.scope.declare(f"count{c.tag}", f"{w.cell} @", initial)
    total = f"{count - 1} * {nest.at(view)} + {values.read(c, nest, [view])}"
    mean = storage.coefficient(c / "mean", w, is_written=True)
    text = f"{nest.at(mean)} = ({total}) / {divisor};"
    test = c.pick("test", "@ >= 1", "@ < 1 ? 0.25f : 1", "floor(@)")
    if c.chance("same-sweep", 0.3):
        return nest.around(f"{text}\n{nest.at(view)} = {test.replace('@', nest.at(mean))};")
    second = Nest(c / "second", w, spans)
    decide = f"{second.at(view)} = {test.replace('@', second.at(mean))};"
    return f"{nest.around(text)}\n{second.around(decide)}"


def raising(c: Choices, w: World) -> str:
    """A side array in which a few cells raise an exception, or set errno.

    Nothing reads the array, so that its infinities and NaNs raise nothing further.
    """
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w))
    mask = nest.at(storage.coefficient(c / "mask", w, c.pick("share", "0, 40", "0, 400"), "int"))
    x = f"(1 + fabs({nest.at(w.any_view(c))}))"
    forms = [f"{x} / {mask}", f"sqrt({mask} - 0.5) * {x}", f"log({mask} * {x})"]
    forms += [f"exp(({mask} ? 0.001 : 800) * {x} / {x})", f"{x} * ({mask} ? 1 : 1e200) * 1e200"]
    out = nest.at(storage.coefficient(c / "out", w, cell="double", is_written=True))
    return nest.around(f"{out} = {c.pick('form', *forms)};")
