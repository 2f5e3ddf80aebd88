"""Compares digests of results with stored.txt, so that no change of bits goes unseen."""

import argparse
import collections
import difflib
import hashlib
import json
import pathlib
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).parent
EXAMPLES = sorted(path.stem for path in (HERE / "../../scenarios").glob("*.toml"))
JOBS = [f"run {example} -o rows.csv" for example in EXAMPLES] + [
    "run spring --precision float -o rows.csv",
    "run lorenz --method dopri5 --every 0.1 -o rows.csv",
    "run projectile --method rk4 --vary speed=normal(25,2) --members 100 --seed 7 --member 41",
    "sweep projectile --method rk4 --vary speed=normal(25,2) --members 300 --seed 7 -o rows.csv",
    "sweep projectile --method tsit5 --vary angle=20deg..60deg:41 -o rows.csv",
    "sweep projectile --method dop853 --precision float --vary angle=20deg..60deg:41 -o rows.csv",
    "sweep bouncing-ball --method dopri5 --vary g=8..11:9 -o rows.csv",
    "compare spring",
    "compare projectile",
    "converge spring",
    "stability spring",
    "advise spring --within x=0.01",
]


def numbers(value):
    """A JSON value less its wording and timings."""
    if isinstance(value, dict):
        return {k: numbers(v) for k, v in value.items() if "seconds" not in k and not isinstance(v, str)}
    return [numbers(item) for item in value] if isinstance(value, list) else value


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def results(arguments):
    found = collections.defaultdict(str)
    for line in output_of(arguments.library).splitlines():
        found["library " + " ".join(line.split()[:2])] += line
    for line in output_of(arguments.engine, "100").splitlines():
        found[f"every method on {line.split()[0]}"] += line
    for job in JOBS:
        with tempfile.TemporaryDirectory() as folder:
            printed = output_of(arguments.command, *job.split(), "--json", cwd=folder)
            files = "".join(path.read_text() for path in pathlib.Path(folder).glob("*.csv"))
        found[job] = json.dumps(numbers(json.loads(printed)), sort_keys=True) + files
    return [f"{hashlib.sha256(text.encode()).hexdigest()[:12]} {name}\n" for name, text in found.items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for program in ("command", "engine", "library"):
        parser.add_argument(program)
    parser.add_argument("--store", action="store_true")
    arguments = parser.parse_args()
    stored = HERE / "stored.txt"
    lines = results(arguments)
    if arguments.store:
        stored.write_text("".join(lines))
    changes = "".join(difflib.unified_diff(stored.read_text().splitlines(keepends=True), lines, n=0))
    if changes:
        sys.exit(f"{changes}Results have changed. If that is meant, build the target `digests`.")


main()
