"""Makes a failing program small, by undoing the decisions that it does not need."""

from collections.abc import Callable

from generator.program import Program, files


def shrink(
    generate: Callable[[frozenset[str]], Program],
    fails: Callable[[Program], bool],
    most_trials: int = 150,
) -> Program:
    """Tries the groups of decisions from the top down, so each candidate is a valid program."""
    plain: frozenset[str] = frozenset()
    best, trials = generate(plain), 0

    def children(path: str) -> list[str]:
        depth = path.count("/") + 2
        below = (each for each in best.decisions if each.startswith(path + "/"))
        return list(dict.fromkeys("/".join(each.split("/")[:depth]) for each in below))

    def undo(paths: list[str]) -> list[str]:
        """Undoes as many as it can, by halves, and returns the others."""
        nonlocal plain, best, trials
        if not paths or trials >= most_trials:
            return []
        candidate = generate(plain | set(paths))
        is_same = (files([candidate]), candidate.cases) == (files([best]), best.cases)
        trials += not is_same
        if is_same or fails(candidate):
            plain, best = plain | set(paths), candidate
            return []
        if len(paths) == 1:
            return paths
        return undo(paths[: len(paths) // 2]) + undo(paths[len(paths) // 2 :])

    needed = [""]
    while needed:
        path = needed.pop(0)
        # Sizes go last: on a smaller grid fewer of the other candidates would fail.
        needed += undo([child for child in children(path) if child != "/cases"])
    undo(children("/cases"))
    return best
