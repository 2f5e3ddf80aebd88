"""Row 17 with SciPy's banded LSODA and the exact Jacobian.

Usage: lsoda.py TOLERANCE      Prints the seconds that it took, and the largest error.
"""

import sys
import time

import numpy as np
from scipy.integrate import odeint

CELLS = 100_000
DURATION = 0.1
CONDUCTION = (CELLS + 1.0) ** 2


def rates(u: np.ndarray, _t: float) -> np.ndarray:
    rate = -2 * u
    rate[1:] += u[:-1]
    rate[:-1] += u[1:]
    rate *= CONDUCTION
    return rate


def main(tolerance: float) -> None:
    begun = time.perf_counter()
    start = np.sin(np.pi * np.arange(1, CELLS + 1) / (CELLS + 1))
    bands = np.outer([1, -2, 1], np.full(CELLS, CONDUCTION))
    path = odeint(rates, start, [0, DURATION], Dfun=lambda _u, _t: bands, ml=1, mu=1, rtol=tolerance,
                  atol=tolerance, mxstep=10_000)
    seconds = time.perf_counter() - begun
    left = np.exp(-4 * CONDUCTION * np.sin(np.pi / (2 * (CELLS + 1))) ** 2 * DURATION)
    print(seconds, np.abs(path[-1] - left * start).max())


if __name__ == "__main__":
    main(float(sys.argv[1]))
