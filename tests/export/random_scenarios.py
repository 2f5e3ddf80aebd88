"""Writes seeded random scenarios into a folder, for their exports to be compared with `stepwell run`."""

import random
import sys
from pathlib import Path


def forcing(dice: random.Random, other: str) -> str:
    """A term of order 1 or of area 1, with a switch or a narrow feature in the time or in `other`."""
    centre = round(dice.uniform(0.5, 4.5), 3)
    width = float(f"{10 ** dice.uniform(-6, -2):.2g}")
    z = f"((t - {centre}) / {width})"
    level = round(dice.uniform(-0.5, 0.5), 2)
    return dice.choice(
        [
            f"exp(-{z}^2) / {width}",
            f"1 / (1 + {z}^2) / {width}",
            f"(tanh({z}) - tanh({z} - 1)) / {width}",
            f"if(mod(t, {centre}) < {width}, 1 / {width}, 0)",
            f"abs({other} - {level})",
            f"max({other}, {level})",
            f"sign(sin({centre} * t))",
            f"floor(t / {centre})",
            f"if({other} > {level} and t > {centre}, 1, 0)",
        ]
    )


def scenario(dice: random.Random) -> str:
    """A damped spring and a lag that it drives, each in a unit of its own."""
    spring, lag = (f"1e{dice.randint(-30, 30)}" for _ in range(2))
    method = dice.choice(["", "", "method = 'dopri5'", "method = 'tsit5'", "method = 'rodas5p'"])
    return f"""
parameters = {{ X = {spring}, Y = {lag} }}
[state.x]
start = "{dice.choice([0, 1])} * X"
acceleration = "-{dice.randint(1, 30)} * x - 0.3 * x' + X * ({forcing(dice, "(t / 5)")})"
[state.y]
start = 0
rate = "-{dice.randint(0, 3)} * y + Y * ({forcing(dice, "(x / X)")} + {forcing(dice, "(x / X)")})"
[run]
duration = 5
{method}
"""


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for seed in range(int(sys.argv[2])):
        path, text = folder / f"random-{seed}.toml", scenario(random.Random(seed))
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


if __name__ == "__main__":
    main()
