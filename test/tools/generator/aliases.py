"""Second names for scalars, cells and grids."""

import re
from dataclasses import replace

from generator import storage
from generator.choices import Choices
from generator.scope import OBJECTS
from generator.world import World


def choose_home(c: Choices) -> str:
    return c.weighted("alias-home", {"local": 2, "global": 2, "state": 1})


def global_pointer(w: World, target: str, kind: str) -> str:
    return f"(*{w.scope.declare(w.scope.fresh('alias'), f'{kind} *@', f'&{target}', 'global')})"


def second_name(c: Choices, w: World, target: str, kind: str) -> str:
    """A pointer or a reference to an object that stays where it is. It may be its sibling."""
    scope, name = w.scope, w.scope.fresh("alias")
    is_reference = w.dialect.cxx and c.chance("reference", 0.5)
    variable = scope.variables.get(target[1:])
    owner = variable.home if variable and variable.home in OBJECTS else None
    is_sibling = owner and not c.chance("apart", 0.3)
    home = owner if is_sibling else "local" if is_reference else choose_home(c)
    if is_reference:
        scope.declare(name, f"{kind} &@", target, home)
    else:
        scope.declare(name, f"{kind} *@", f"&{target}", home)
    scope.variables[name].is_default_initialized = bool(is_sibling and w.dialect.cxx)
    return f"${name}" if is_reference else f"(*${name})"


def scalar(c: Choices, w: World, target: str, kind: str, share: float = 0.12) -> str:
    """The scalar, by its own name or by another.

    A guard leaves many loops with both names as written, so the share is kept small.
    """
    return second_name(c / "alias", w, target, kind) if c.chance("aliased", share) else target


def fixed_cell(c: Choices, w: World) -> str:
    """A cell whose address can be taken before the loop."""
    return re.sub(r"\$t\b", "0", storage.element(w, w.any_view(c), storage.any_point(c, w)))


def cell(c: Choices, w: World, is_written: bool = False) -> str:
    """A cell of a field, by any name. A write by another name leaves the loop as written."""
    ways = {"direct": 18 if is_written else 2, "cell": 3, "grid": 2, "variable": 1}
    way = c.weighted("way", ways)
    if way == "cell":
        return second_name(c, w, fixed_cell(c, w), w.cell)
    view = w.any_view(c)
    variable = w.scope.variables.get(view.base[1:])
    if way != "direct" and variable and not variable.declarator.startswith("static"):
        name, declarator = w.scope.fresh("alias"), variable.declarator
        if way == "grid" and view.shape.holder == "pointer":
            base = w.scope.declare(name, declarator, view.base, choose_home(c))
        else:
            # This one follows the variable when the levels are swapped.
            handle = declarator.replace("@", "*@")
            base = f"(*{w.scope.declare(name, handle, f'&{view.base}', choose_home(c))})"
        view = replace(view, base=base)
    return storage.element(w, view, storage.any_point(c, w))
