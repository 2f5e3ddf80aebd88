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
PROGRAMS = ["command", "engine", "library"]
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


def is_wanted(text: str, arguments: argparse.Namespace) -> bool:
    return not any(words in text for words in arguments.without)


def results(arguments):
    runner = arguments.runner.split()
    found = collections.defaultdict(str)
    for line in output_of(*runner, arguments.library).splitlines() if arguments.library else []:
        found["library " + " ".join(line.split()[:2])] += line
    for line in output_of(*runner, arguments.engine, "100").splitlines() if arguments.engine else []:
        found[f"every method on {line.split()[0]}"] += line
    for job in (job for job in JOBS if arguments.command and is_wanted(job, arguments)):
        with tempfile.TemporaryDirectory() as folder:
            printed = output_of(*runner, arguments.command, *job.split(), "--json", cwd=folder)
            files = "".join(path.read_text() for path in pathlib.Path(folder).glob("*.csv"))
        found[job] = json.dumps(numbers(json.loads(printed)), sort_keys=True) + files
    return [f"{hashlib.sha256(text.encode()).hexdigest()[:12]} {name}\n" for name, text in found.items() if is_wanted(name, arguments)]


def program_of(line: str) -> str:
    return {"library": "library", "every": "engine"}.get(line.split()[1], "command")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for program in PROGRAMS:
        parser.add_argument(f"--{program}", help="without it, that program's digests are left out")
    parser.add_argument("--runner", default="", help="an emulator that starts each program")
    parser.add_argument("--without", nargs="+", default=[], help="words that name digests to leave out")
    parser.add_argument("--store", action="store_true")
    arguments = parser.parse_args()
    given = [program for program in PROGRAMS if getattr(arguments, program)]
    if not given or (arguments.store and (given != PROGRAMS or arguments.without)):
        parser.error("name a program; to store, name all three and leave nothing out")
    stored = HERE / "stored.txt"
    lines = results(arguments)
    if arguments.store:
        stored.write_text("".join(lines))
    wanted = [line for line in stored.read_text().splitlines(keepends=True) if program_of(line) in given]
    wanted = [line for line in wanted if is_wanted(line, arguments)]
    changes = "".join(difflib.unified_diff(wanted, lines, n=0))
    if changes:
        sys.exit(f"{changes}Results have changed. If that is meant, build the target `digests`.")
    print(f"{len(lines)} digests are as stored")


main()
