"""`switch` statements with labels in any order and place."""

from generator.choices import Choices


def switch(c: Choices, subject: str, arms: list[str]) -> str:
    """Labels the statements `arms`, at most four. The subject is from 0 to 3."""
    labels = c.pick(
        "labels",
        ["case 0:", "case 2:", "case 1:", "case 3:"],
        ["case 1:", "default:", "case 0:", "case 3:"],
        ["default:", "case 2:\ncase -1:", "case 0:", "case 1:"],
        ["case 1 ... 2:", "case 0:", "default:", "case 7:"],
        ["case 4 - 1:", "case 'b' - 'a':", "case 0:\ndefault:", "case 2:"],
    )
    parts = [
        f"{label}\n{arm}" + "\nbreak;" * (not c.chance(f"falls{place}", 0.3))
        for place, (label, arm) in enumerate(zip(labels, arms, strict=False))
    ]
    if c.chance("nested", 0.2):
        # The second label stands inside the first one's statement.
        opening = c.pick("opening", "{", "if (0) {")
        parts[:2] = [f"{labels[0]}\n{opening}\n{arms[0]}\n{parts[1]}\n}}\nbreak;"]
    return "\n".join([f"switch ({subject}) {{", *parts, "}"])
