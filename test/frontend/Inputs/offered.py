"""Checks that a report offers just the loops whose comments name one of its lists."""

import json
import sys
from pathlib import Path

source, report = Path(sys.argv[1]).read_text(), json.loads(Path(sys.argv[2]).read_text())
ranks = []
for name in ("suggestions", "near_misses"):
    lines = enumerate(source.splitlines(), 1)
    expected = [number for number, line in lines if line.endswith("// " + name)]
    found = sorted(loop["line"] for loop in report[name])
    assert found == expected, (name, found, expected)
    ranks += [loop["rank"] for loop in report[name]]
assert sorted(ranks) == list(range(1, len(ranks) + 1)), ranks
assert all(loop["status"] == "unmarked" and loop["strategies"] for loop in report["suggestions"])
assert all(loop["obstacles"] for loop in report["near_misses"])
