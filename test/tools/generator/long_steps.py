"""Steps of many stages, whose tiles the runtime finds from the table of accesses."""

from generator import stages
from generator.choices import Choices
from generator.world import World


def rounds(c: Choices, w: World) -> str:
    """Ghost cells and sweeps in turn, as in the stages of a Runge-Kutta method."""
    between = {stages.walls: 6.0, stages.points: 1, stages.measure: 1, stages.sponge: 0.5}
    statements = []
    for number in range(c.weighted("rounds", {2: 4, 4: 3, 7: 1, 24: 0.5})):
        r = c / number
        statements.append(r.weighted("between", between)(r / "between", w))
        field = r.pick("field", *w.fields)
        statements.append(stages.sweep(r / "sweep", w, [field], backwards=number % 2 == 1))
    return "\n".join(statements)
